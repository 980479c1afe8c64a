//! Runs a kernel with rust-gpu-tools.

use rust_gpu_tools::{Device, GPUError, opencl::Program};

const SOURCE: &str =
    "kernel void squares(global int *out) { int i = get_global_id(0); out[i] = i * i; }";

fn main() -> Result<(), GPUError> {
    let device = Device::all()[0].opencl_device().unwrap();
    let run = |program: &Program, ()| {
        let (buffer, mut squares) = (program.create_buffer_from_slice(&[0i32; 4])?, [0; 4]);
        program.create_kernel("squares", 4, 1)?.arg(&buffer).run()?;
        program.read_into_buffer(&buffer, &mut squares).map(|()| squares)
    };
    println!("{:?}", Program::from_opencl(device, SOURCE)?.run(run, ())?);
    Ok(())
}
