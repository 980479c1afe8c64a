//! The part of an example that belongs to another binding, opencl3: platform, context and kernel.

use opencl3::{
    command_queue::CommandQueue,
    context::Context,
    device::{CL_DEVICE_TYPE_ALL, Device},
    event::Event,
    kernel::{ExecuteKernel, Kernel},
    memory::Buffer,
    platform::{Platform, get_platforms},
    program::Program,
};
use std::{
    error::Error,
    ffi::{CStr, c_void},
    process::exit,
    ptr,
};

/// A result with any error, for `main` to print.
pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub const LENGTH: usize = 1 << 16;

const SOURCE: &str = "
kernel void scale_add(global int *values, int factor, int addend) {
    size_t i = get_global_id(0);
    values[i] = values[i] * factor + addend;
}";

/// The objects that opencl3 makes and owns for an example.
pub struct Host {
    pub platform: Platform,
    pub device: Device,
    pub context: Context,
    kernel: Kernel,
}

/// The resolver that fills clbind's tables.
pub fn address_for_platform(platform: &Platform, name: &CStr) -> *mut c_void {
    let runtime = cl3::load_library().as_ref().ok();
    runtime
        .and_then(|runtime| {
            runtime.clGetExtensionFunctionAddressForPlatform(platform.id(), name.as_ptr())
        })
        .unwrap_or(ptr::null_mut())
}

impl Host {
    /// Takes the first device that lists `extension`, or whose platform `serves` it all the same.
    /// If there is none, it says what there is and exits with status 2.
    pub fn with(extension: &str, serves: impl Fn(&Platform) -> bool) -> Result<Self> {
        let mut found = Vec::new();
        for platform in get_platforms().unwrap_or_default() {
            for device in platform.get_devices(CL_DEVICE_TYPE_ALL)?.into_iter().map(Device::new) {
                let title = format!(
                    "{}: {}, driver {}",
                    platform.name()?,
                    device.name()?,
                    device.driver_version()?
                );
                let listed = format!("{} {}", platform.extensions()?, device.extensions()?);
                if listed.split_whitespace().any(|name| name == extension) || serves(&platform) {
                    println!("{title}");
                    let context = Context::from_device(&device)?;
                    let program = Program::create_and_build_from_source(&context, SOURCE, "")?;
                    return Ok(Self {
                        platform,
                        device,
                        context,
                        kernel: Kernel::create(&program, "scale_add")?,
                    });
                }
                found.push(title);
            }
        }
        eprintln!("No platform has {extension}. Devices found: {}", found.len());
        found.iter().for_each(|title| eprintln!("  {title}"));
        exit(2)
    }

    /// Enqueues `values[i] = values[i] * factor + addend`.
    pub fn scale_add(
        &self,
        queue: &CommandQueue,
        values: &Buffer<i32>,
        factor: i32,
        addend: i32,
    ) -> Result<Event> {
        let mut run = ExecuteKernel::new(&self.kernel);
        Ok(unsafe {
            run.set_arg(values)
                .set_arg(&factor)
                .set_arg(&addend)
                .set_global_work_size(LENGTH)
                .enqueue_nd_range(queue)
        }?)
    }
}

/// Reads `buffer` and compares each value with what `expected` gives for its index.
pub fn check(
    queue: &CommandQueue,
    buffer: &Buffer<i32>,
    expected: impl Fn(i32) -> i32,
) -> Result<()> {
    let mut values = vec![0; LENGTH];
    unsafe { queue.enqueue_read_buffer(buffer, opencl3::types::CL_BLOCKING, 0, &mut values, &[]) }?;
    match (0..).zip(values).find(|(index, value)| *value != expected(*index)) {
        Some((index, value)) => {
            Err(format!("value {index} is {value}, not {}", expected(index)).into())
        }
        None => Ok(()),
    }
}

pub fn indices() -> Vec<i32> {
    (0..).take(LENGTH).collect()
}
