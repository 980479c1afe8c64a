//! Runs a kernel with ocl.

use ocl::{ProQue, core::get_platform_ids};
use std::error::Error;

const SOURCE: &str =
    "kernel void squares(global int *out) { int i = get_global_id(0); out[i] = i * i; }";

fn main() -> Result<(), Box<dyn Error>> {
    let platform = get_platform_ids()?[0].into();
    let queue = ProQue::builder().platform(platform).src(SOURCE).dims(4).build()?;
    let (buffer, mut squares) = (queue.create_buffer::<i32>()?, vec![0; 4]);
    unsafe { queue.kernel_builder("squares").arg(&buffer).build()?.enq()? };
    buffer.read(&mut squares).enq()?;
    println!("{squares:?}");
    Ok(())
}
