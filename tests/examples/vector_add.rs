//! Adds two vectors. With `--broken` the kernel has a mistake, and the build log is shown.

#[allow(dead_code, reason = "this example needs no extension")]
mod common;

use clbind::sys::{CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY};
use common::{Result, Session};

const LENGTH: usize = 4096;
const SOURCE: &str = "
kernel void add(global const float *a, global const float *b, global float *sum) {
    size_t i = get_global_id(0);
    sum[i] = a[i] + b[i];
}";

fn main() -> std::process::ExitCode {
    let is_broken = std::env::args().any(|argument| argument == "--broken");
    common::report(add(&if is_broken {
        SOURCE.replace("b[i]", "undeclared[i]")
    } else {
        SOURCE.into()
    }))
}

fn add(source: &str) -> Result<()> {
    let session = Session::open(|_, _| Ok(()))?;
    let Session { cl, context, queue, .. } = &session;
    let kernel = session.build(source)?;
    let a: Vec<f32> = (0..LENGTH).map(|index| index as f32).collect();
    let b: Vec<f32> = a.iter().map(|value| value * 0.5).collect();
    let mut sum = vec![0f32; LENGTH];
    unsafe {
        let buffers = [
            cl.create_buffer_from_slice(*context, CL_MEM_READ_ONLY, &a)?,
            cl.create_buffer_from_slice(*context, CL_MEM_READ_ONLY, &b)?,
            cl.create_buffer(*context, CL_MEM_WRITE_ONLY, size_of_val(&sum[..]))?,
        ];
        for (index, buffer) in (0..).zip(&buffers) {
            cl.set_kernel_arg(kernel, index, buffer)?;
        }
        cl.enqueue_nd_range_kernel(*queue, kernel, None, &[LENGTH], None, &[], None)?;
        cl.enqueue_read_buffer(*queue, buffers[2], 0, &mut sum, &[], None)?;
        buffers.into_iter().try_for_each(|buffer| cl.release_mem_object(buffer))?;
        cl.release_kernel(kernel)?;
    }
    assert!(sum.iter().zip(&a).all(|(sum, a)| *sum == a * 1.5), "the sums are wrong");
    println!("{LENGTH} sums are right");
    Ok(())
}
