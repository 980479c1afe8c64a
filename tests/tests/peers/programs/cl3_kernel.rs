//! Runs a kernel with cl3 0.9 to 0.13.

use cl3::{
    command_queue::*, context::create_context, device::*, kernel::*, memory::*,
    platform::get_platform_ids, program::*,
};
use std::ptr::{null, null_mut};

const SOURCE: &str =
    "kernel void squares(global int *out) { int i = get_global_id(0); out[i] = i * i; }";

#[allow(deprecated)]
fn main() -> Result<(), i32> {
    let devices = get_device_ids(get_platform_ids()?[0], CL_DEVICE_TYPE_ALL)?;
    let context = create_context(&devices, null(), None, null_mut())?;
    let program = create_program_with_source(context, &[SOURCE])?;
    build_program(program, &devices, c"", None, null_mut())?;
    let (kernel, mut squares) = (create_kernel(program, c"squares")?, [0i32; 4]);
    unsafe {
        let queue = create_command_queue(context, devices[0], 0)?;
        let buffer = create_buffer(context, CL_MEM_READ_WRITE, 16, null_mut())?;
        set_kernel_arg(kernel, 0, size_of_val(&buffer), (&raw const buffer).cast())?;
        enqueue_nd_range_kernel(queue, kernel, 1, null(), &4, null(), 0, null())?;
        enqueue_read_buffer(queue, buffer, 1, 0, 16, squares.as_mut_ptr().cast(), 0, null())?;
    }
    println!("{squares:?}");
    Ok(())
}
