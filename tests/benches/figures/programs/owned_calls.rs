//! Prints, for each figure, the median nanoseconds on `owned`, on ocl and on opencl3.

mod turns;

use clbind::owned::{Buffer, Context, MemFlags, Program, Queue};
use opencl3::{command_queue::CommandQueue, memory::ClMem};
use std::{error::Error, hint::black_box, ptr};
use turns::compare;

const SOURCE: &str = "kernel void idle(float a, global float *x, global float *y) {}";

fn main() -> Result<(), Box<dyn Error>> {
    let device = turns::pocl();
    let context = Context::new(&[&device])?;
    let queue = Queue::new(&context, &device)?;
    let program = Program::from_source(&context, SOURCE, "")?;
    let (mut kernel, x, y) = (
        program.kernel("idle")?,
        Buffer::<f32>::zeroed(&context, 16)?,
        Buffer::<f32>::zeroed(&context, 16)?,
    );

    let ocl_device =
        ocl::Device::from(unsafe { ocl::core::DeviceId::from_raw(device.as_raw().as_raw()) });
    let ocl_platform =
        unsafe { ocl::core::PlatformId::from_raw(device.capabilities().platform().as_raw()) };
    let all = ocl::ProQue::builder()
        .platform(ocl_platform.into())
        .device(ocl_device)
        .src(SOURCE)
        .dims(16)
        .build()?;
    let (ocl_x, ocl_y) = (all.create_buffer::<f32>()?, all.create_buffer::<f32>()?);
    let ocl_kernel =
        all.kernel_builder("idle").global_work_size(1).arg(0f32).arg(&ocl_x).arg(&ocl_y).build()?;

    let context3 = opencl3::context::Context::from_device(&opencl3::device::Device::new(
        device.as_raw().as_raw(),
    ))?;
    let queue3 = CommandQueue::create_default(&context3, 0)?;
    let program3 = opencl3::program::Program::create_and_build_from_source(&context3, SOURCE, "")?;
    let kernel3 = opencl3::kernel::Kernel::create(&program3, "idle")?;
    let buffer3 = || {
        unsafe { opencl3::memory::Buffer::<f32>::create(&context3, 0, 16, ptr::null_mut()) }
            .unwrap()
    };
    let (x3, y3) = (buffer3(), buffer3());
    let finish = || {
        queue.finish().unwrap();
        all.finish().unwrap();
        queue3.finish().unwrap();
    };

    compare(
        "three arguments and a launch",
        200,
        [
            &mut || {
                kernel.set_arg(0, 2f32).unwrap().set_arg(1, &x).unwrap().set_arg(2, &y).unwrap();
                unsafe { kernel.launch(&queue, [1]) }.unwrap();
            },
            &mut || {
                ocl_kernel.set_arg(0, 2f32).unwrap();
                ocl_kernel.set_arg(1, &ocl_x).unwrap();
                ocl_kernel.set_arg(2, &ocl_y).unwrap();
                unsafe { ocl_kernel.enq() }.unwrap();
            },
            &mut || unsafe {
                kernel3.set_arg(0, &2f32).unwrap();
                kernel3.set_arg(1, &x3.get()).unwrap();
                kernel3.set_arg(2, &y3.get()).unwrap();
                queue3
                    .enqueue_nd_range_kernel(kernel3.get(), 1, ptr::null(), &1, ptr::null(), &[])
                    .unwrap();
            },
        ],
        finish,
    );
    compare(
        "a read of 64 bytes",
        100,
        [
            &mut || _ = queue.enqueue_read_buffer(&x, 0, &mut [0.; 16], &[]).unwrap(),
            &mut || ocl_x.read(&mut [0.; 16][..]).enq().unwrap(),
            &mut || {
                _ = unsafe { queue3.enqueue_read_buffer(&x3, 1, 0, &mut [0.; 16], &[]) }.unwrap()
            },
        ],
        || {},
    );
    compare(
        "creating and dropping a buffer",
        1000,
        [
            &mut || {
                _ = black_box(
                    unsafe { Buffer::<f32>::create(&context, MemFlags::empty(), 16) }.unwrap(),
                )
            },
            &mut || {
                _ = black_box(
                    ocl::Buffer::<f32>::builder().context(all.context()).len(16).build().unwrap(),
                )
            },
            &mut || _ = black_box(buffer3()),
        ],
        || {},
    );
    Ok(())
}
