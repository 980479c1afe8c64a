//! Adds the cause and the actual values to the error of a call that the driver has failed.
//!
//! A method calls its function here only after the failure, with sizes in bytes.

// Calls: Context::info, Device::info, Event::info, Kernel::info, Kernel::work_group_info, Program::build_info
// Calls: Program::info

extern crate alloc;

use super::{
    diagnosis::{self, LaunchLimits},
    error::Error,
    parameter::Parameter,
    queue::QueueState,
};
use crate::{
    owned::{Context, Event, Kernel, Memory, Program, Queue, info},
    sys,
};
use alloc::{format, string::String, vec::Vec};
use core::ffi::CStr;

/// `error` with the cause that `find` gives, unless the call has not reached the driver.
fn explained(error: crate::Error, find: impl FnOnce() -> Option<String>) -> Error {
    let is_of_driver =
        matches!(error, crate::Error::Driver { .. } | crate::Error::NullResult { .. });
    let cause = if is_of_driver { find() } else { None };
    cause.map_or(Error::Call(error), |cause| Error::Explained { error, cause })
}

// Called by: Queue::enqueue_nd_range_kernel
#[cold]
#[inline]
pub fn launch(
    error: crate::Error,
    queue: &Queue,
    kernel: &Kernel,
    offset: Option<&[usize]>,
    global: &[usize],
    local: Option<&[usize]>,
) -> Error {
    explained(error, || {
        let name = kernel.info(info::KernelFunctionName).ok()?;
        let sizes = [offset, Some(global), local]
            .map(|sizes| Vec::from_iter(sizes.into_iter().flatten().map(|size| *size as u64)));
        let cause = match error.status()? {
            sys::CL_INVALID_KERNEL_ARGS => unset_arguments(kernel),
            _ => exceeded_limit(queue, kernel, sizes.each_ref().map(Vec::as_slice)),
        };
        let cause = cause.or_else(|| {
            let local =
                local.map_or(String::new(), |local| format!(" and the local size {local:?}"));
            let causes = crate::support::error::causes("clEnqueueNDRangeKernel", error.status()?)?;
            Some(format!("with the global size {global:?}{local}, this can mean: {causes}"))
        });
        Some(format!("kernel \"{name}\": {}", cause?))
    })
}

#[inline]
fn unset_arguments(kernel: &Kernel) -> Option<String> {
    let count = kernel.info(info::KernelNumArgs).ok().filter(|_| !kernel.0.is_foreign)?;
    let unset =
        (0..count.min(u64::BITS)).filter(|index| kernel.0.kept.set_arguments >> index & 1 == 0);
    let describe = |index| match Parameter::of(kernel, index) {
        Some(parameter) => {
            format!("argument {index}, `{}`, was never set", parameter.declaration())
        }
        None => format!("argument {index} was never set"),
    };
    Some(Vec::from_iter(unset.map(describe)).join("; ")).filter(|text| !text.is_empty())
}

#[inline]
fn exceeded_limit(queue: &Queue, kernel: &Kernel, sizes: [&[u64]; 3]) -> Option<String> {
    let (device, program) = (queue.device().ok()?, kernel.info(info::KernelProgram).ok()?);
    let options = program.source_and_options(&device).ok().filter(|(source, _)| !source.is_empty());
    let options = options.as_ref().map(|(_, options)| &**options);
    // SAFETY: the kernel and the device are alive, and the method has checked that they belong together.
    let limits =
        unsafe { LaunchLimits::ask(kernel.0.core(), kernel.as_raw(), device.as_raw(), options) };
    let mistake = limits.sizes(&"it", sizes[1].len() as u64, sizes).or_else(|| {
        let total = kernel.work_group_info(Some(&device), info::KernelLocalMemSize).ok()?;
        limits.local_memory(&"it", total, "")
    });
    let lacks_local_size = sizes[2].is_empty() && !limits.required.is_empty();
    let required = lacks_local_size
        .then(|| format!("no local size is given, and it requires {:?}", limits.required));
    mistake.map(|mistake| mistake.message).or(required)
}

// Called by: Kernel::create
#[cold]
#[inline]
pub fn kernel(error: crate::Error, program: &Program, name: &CStr) -> Error {
    explained(error, || {
        error.status().filter(|status| *status == sys::CL_INVALID_KERNEL_NAME)?;
        let (core, raw) = (program.0.core(), program.as_raw());
        // SAFETY: the program is alive.
        let mistake = unsafe { diagnosis::kernel_name(core, raw, &"the program", name.to_bytes()) };
        mistake.map(|mistake| mistake.message)
    })
}

// Called by: Memory::create_sub_buffer
#[cold]
#[inline]
pub fn sub_buffer(error: crate::Error, parent: &Memory, region: &sys::cl_buffer_region) -> Error {
    let (core, devices) = (parent.0.core(), &parent.0.shared.devices);
    // SAFETY: the buffer keeps its context alive, and the context its devices.
    let find = || unsafe { diagnosis::sub_buffer_origin(core, devices, region.origin as u64) };
    explained(error, || find().map(|mistake| mistake.message))
}

// Called by: Buffer::create, Buffer::create_with_properties
#[cold]
#[inline]
pub fn buffer(error: crate::Error, context: &Context, size: usize) -> Error {
    const OF_SIZE: [i32; 4] = [
        sys::CL_INVALID_BUFFER_SIZE,
        sys::CL_MEM_OBJECT_ALLOCATION_FAILURE,
        sys::CL_OUT_OF_HOST_MEMORY,
        sys::CL_OUT_OF_RESOURCES,
    ];
    explained(error, || {
        let devices = context.info(info::ContextDevices).ok()?;
        let most = |key| devices.iter().filter_map(|device| device.info::<u64>(key).ok()).max();
        let largest = most(info::DeviceMaxMemAllocSize)?;
        let total = most(info::DeviceGlobalMemSize)?;
        let is_of_size = match error.status() {
            Some(status) => OF_SIZE.contains(&status),
            None => size == 0 || size as u64 > largest,
        };
        is_of_size.then(|| format!("{size} bytes were asked for; the device allows 1 to {largest} at once, and has {total} in all"))
    })
}

// Called by: Buffer::create_from_slice, Buffer::create_with_properties_from_slice
#[cold]
pub fn buffer_of_slice<T>(error: crate::Error, context: &Context, elements: &[T]) -> Error {
    buffer(error, context, size_of_val(elements))
}

// Called by: Context::svm_alloc
#[cold]
#[inline]
pub fn allocation(error: crate::Error, context: &Context, size: usize, _alignment: u32) -> Error {
    buffer(error, context, size)
}

/// Explains the failure of the first command on a new buffer, since a driver may allocate only then.
#[cold]
#[inline]
pub fn first_use(error: Error, context: &Context, size: usize) -> Error {
    if let Error::Call(error) = error { buffer(error, context, size) } else { error }
}

// Called by: Image::create, Image::create_from_slice
#[cold]
#[inline]
pub fn image(error: crate::Error, context: &Context, shape: &sys::cl_image_desc) -> Error {
    explained(error, || excess_of_image(context, shape))
}

/// Says how an image of `shape` is too large for all devices of `context`, if it is.
#[inline]
pub fn excess_of_image(context: &Context, shape: &sys::cl_image_desc) -> Option<String> {
    let devices = context.info(info::ContextDevices).ok()?;
    let most =
        |key| devices.iter().filter_map(|device| device.info::<usize>(key).ok()).max().unwrap_or(0);
    let limits = match shape.image_type {
        sys::CL_MEM_OBJECT_IMAGE3D => {
            [info::DeviceImage3dMaxWidth, info::DeviceImage3dMaxHeight, info::DeviceImage3dMaxDepth]
        }
        _ => [
            info::DeviceImage2dMaxWidth,
            info::DeviceImage2dMaxHeight,
            info::DeviceImageMaxArraySize,
        ],
    };
    let asked =
        [shape.image_width, shape.image_height, shape.image_depth.max(shape.image_array_size)];
    let limits = limits.map(most);
    let is_too_large = limits[0] > 0 && asked.iter().zip(limits).any(|(asked, most)| *asked > most);
    (is_too_large && shape.image_type != sys::CL_MEM_OBJECT_IMAGE1D_BUFFER).then(|| {
        format!(
            "the width, the height and the layers are {asked:?}, and the device allows {limits:?}"
        )
    })
}

// Called by: Event::profiling_info
#[cold]
#[inline]
pub fn profiling(error: crate::Error, event: &Event) -> Error {
    explained(error, || {
        error.status().filter(|status| *status == sys::CL_PROFILING_INFO_NOT_AVAILABLE)?;
        Some(String::from(match event.info(info::EventCommandQueue).ok()? {
            None => "a user event has no times",
            Some(queue) if QueueState::of(&queue.0).flags & sys::CL_QUEUE_PROFILING_ENABLE == 0 => {
                "its queue was made without `CommandQueueProperties::PROFILING_ENABLE` (CL_QUEUE_PROFILING_ENABLE)"
            }
            Some(_) => "its command has not completed",
        }))
    })
}
