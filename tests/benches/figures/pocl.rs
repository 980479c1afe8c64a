//! The same core calls on PoCL, through clbind and through cl3.

use crate::measure::{Row, medians};
use clbind::{
    Library,
    core_api::{Functions, info},
    sys::*,
};
use std::{hint::black_box, ptr, time::Instant};

fn compare<A, B>(figure: &str, calls: u32, ours: impl Fn() -> A, cl3: impl Fn() -> B) {
    fn nanoseconds<T>(calls: u32, call: impl Fn() -> T) -> f64 {
        let start = Instant::now();
        (0..calls).for_each(|_| _ = black_box(call()));
        start.elapsed().as_secs_f64() * 1e9 / f64::from(calls)
    }
    let [ours, cl3] =
        medians(201, [&|| nanoseconds(calls, &ours), &|| nanoseconds(calls, &cl3)], |time| *time);
    Row::ratio(&format!("PoCL, {figure}"), "ns", ours, ("cl3", cl3)).print();
}

pub fn report() {
    let cl = Functions::new(&Library::open().unwrap());
    unsafe {
        let is_pocl = |platform: &cl_platform_id| {
            cl.get_platform_info(*platform, info::PlatformVersion).unwrap().contains("PoCL")
        };
        let platform =
            cl.get_platform_ids().unwrap().into_iter().find(is_pocl).expect("PoCL is installed");
        let device = cl.get_device_ids(platform, CL_DEVICE_TYPE_ALL).unwrap()[0];
        let context = cl.create_context(&[], &[device], None, ptr::null_mut()).unwrap();
        let program =
            cl.create_program_with_source(context, &["kernel void idle(int value) {}"]).unwrap();
        cl.build_program(program, &[], None, None, ptr::null_mut()).unwrap();
        let kernel = cl.create_kernel(program, c"idle").unwrap();
        let (raw_device, raw_context, raw_kernel) =
            (device.as_raw(), context.as_raw(), kernel.as_raw());

        compare(
            "scalar query",
            10_000,
            || cl.get_device_info(device, info::DeviceMaxComputeUnits).unwrap(),
            || {
                cl3::device::get_device_info(raw_device, CL_DEVICE_MAX_COMPUTE_UNITS)
                    .unwrap()
                    .to_uint()
            },
        );
        compare(
            "text query",
            10_000,
            || cl.get_device_info(device, info::DeviceName).unwrap(),
            || String::from(cl3::device::get_device_info(raw_device, CL_DEVICE_NAME).unwrap()),
        );
        compare(
            "set kernel argument",
            10_000,
            || cl.set_kernel_arg(kernel, 0, &7).unwrap(),
            || cl3::kernel::set_kernel_arg(raw_kernel, 0, 4, ptr::from_ref(&7).cast()).unwrap(),
        );
        compare(
            "create and release a buffer",
            1000,
            || cl.release_mem_object(cl.create_buffer(context, 0, 64).unwrap()).unwrap(),
            || {
                cl3::memory::release_mem_object(
                    cl3::memory::create_buffer(raw_context, 0, 64, ptr::null_mut()).unwrap(),
                )
                .unwrap()
            },
        );
    }
}
