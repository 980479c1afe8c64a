//! Runs a kernel with opencl3 0.9 to 0.12.

use opencl3::{
    command_queue::CommandQueue,
    context::Context,
    device::{CL_DEVICE_TYPE_ALL, Device},
    kernel::{ExecuteKernel, Kernel},
    memory::{Buffer, CL_MEM_READ_WRITE},
    platform::get_platforms,
    program::Program,
    types::CL_BLOCKING,
};
use std::{error::Error, ptr};

const SOURCE: &str =
    "kernel void squares(global int *out) { int i = get_global_id(0); out[i] = i * i; }";

#[allow(deprecated)]
fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::new(get_platforms()?[0].get_devices(CL_DEVICE_TYPE_ALL)?[0]);
    let context = Context::from_device(&device)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let program = Program::create_and_build_from_source(&context, SOURCE, "")?;
    let (kernel, mut squares) = (Kernel::create(&program, "squares")?, [0; 4]);
    unsafe {
        let buffer = Buffer::<i32>::create(&context, CL_MEM_READ_WRITE, 4, ptr::null_mut())?;
        ExecuteKernel::new(&kernel)
            .set_arg(&buffer)
            .set_global_work_size(4)
            .enqueue_nd_range(&queue)?;
        queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut squares, &[])?;
    }
    println!("{squares:?}");
    Ok(())
}
