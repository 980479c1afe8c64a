//! Multiplies matrices in tiles of local memory on every device, in half precision too where it has that, and
//! prints how long each kernel took. With `--broken` the kernel has a mistake, and the build log is shown.

use clbind::{Capabilities, Library, bytemuck::Pod, core_api::info, half::f16, names, sys::*};
use std::{error::Error, ffi::CStr, sync::mpsc};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SIZE: usize = 64;
const TILE: usize = 8;
const SOURCE: &str = "
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
kernel void multiply(REAL scale, global const REAL *a, global const REAL *b, global REAL *product,
                     local REAL *a_tile, local REAL *b_tile) {
    size_t size = get_global_size(0), tile = get_local_size(0);
    size_t column = get_global_id(0), row = get_global_id(1), x = get_local_id(0), y = get_local_id(1);
    REAL sum = 0;
    for (size_t start = 0; start < size; start += tile) {
        a_tile[y * tile + x] = a[row * size + start + x];
        b_tile[y * tile + x] = b[(start + y) * size + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t k = 0; k < tile; k++) sum += a_tile[y * tile + k] * b_tile[k * tile + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    product[row * size + column] = scale * sum;
}";

fn main() {
    let is_broken = std::env::args().any(|argument| argument == "--broken");
    if let Err(error) = on_every_device(&if is_broken {
        SOURCE.replace("* sum", "* undeclared")
    } else {
        SOURCE.into()
    }) {
        eprintln!("error: {error}");
        std::process::exit(1);
    }
}

fn on_every_device(source: &str) -> Result<()> {
    let library = Library::open()?;
    let cl = clbind::core_api::Functions::new(&library);
    for platform in cl.get_platform_ids()? {
        for device in unsafe { cl.get_device_ids(platform, CL_DEVICE_TYPE_ALL) }.unwrap_or_default()
        {
            unsafe {
                let (all, kind) = (
                    Capabilities::for_device(&library, device)?,
                    cl.get_device_info(device, info::DeviceType)?,
                );
                println!(
                    "{}: {}",
                    cl.get_platform_info(platform, info::PlatformName)?,
                    names::cl_device_type(kind)
                );
                multiply(&all, device, source, c"-DREAL=float", f32::from)?;
                match all.has("cl_khr_fp16") {
                    true => multiply(&all, device, source, c"-DREAL=half", f16::from)?,
                    false => println!("  it has no half precision"),
                }
            }
        }
    }
    Ok(())
}

/// The numbers are small integers, so that the product is exact in either precision.
unsafe fn multiply<Real: Pod + Into<f32>>(
    all: &Capabilities,
    device: cl_device_id,
    source: &str,
    options: &CStr,
    real: fn(i8) -> Real,
) -> Result<()> {
    let cl = &all.core_api;
    let [a, b] = [5, 3]
        .map(|period| (0..SIZE * SIZE).map(|at| real((at % period) as i8 - 1)).collect::<Vec<_>>());
    let (mut product, (sender, receiver)) = (vec![real(0); SIZE * SIZE], mpsc::channel());
    unsafe {
        let context = cl.create_context_closure(&[], &[device], |report, _| {
            eprintln!("the driver reports {report:?}")
        })?;
        let queue = cl.create_command_queue(context, device, CL_QUEUE_PROFILING_ENABLE)?;
        let program = cl.create_program_with_source(context, &[source])?;
        if let Err(error) =
            cl.build_program(program, &[device], Some(options), None, std::ptr::null_mut())
        {
            return Err(format!(
                "{error}\n{}",
                cl.get_program_build_info(program, device, info::ProgramBuildLog)?
            )
            .into());
        }
        let kernel = cl.create_kernel(program, c"multiply")?;
        let buffers = [
            cl.create_buffer_from_slice(context, CL_MEM_READ_ONLY, &a)?,
            cl.create_buffer_from_slice(context, CL_MEM_READ_ONLY, &b)?,
            cl.create_buffer(context, CL_MEM_WRITE_ONLY, size_of_val(&product[..]))?,
        ];
        cl.set_kernel_arg(kernel, 0, &real(2))?;
        (1..)
            .zip(&buffers)
            .try_for_each(|(index, buffer)| cl.set_kernel_arg(kernel, index, buffer))?;
        (4..6).try_for_each(|index| {
            cl.set_kernel_arg_local(kernel, index, TILE * TILE * size_of::<Real>())
        })?;

        let mut event = cl_event::NULL;
        cl.enqueue_nd_range_kernel(
            queue,
            kernel,
            None,
            &[SIZE; 2],
            Some(&[TILE; 2]),
            &[],
            Some(&mut event),
        )?;
        cl.set_event_callback_closure(event, CL_COMPLETE, move |_, status| {
            _ = sender.send(status)
        })?;
        cl.enqueue_read_buffer(queue, buffers[2], 0, &mut product, &[], None)?;
        let status = names::cl_int_execution_status(receiver.recv()?);
        let [start, end] = [info::ProfilingCommandStart, info::ProfilingCommandEnd]
            .map(|key| cl.get_event_profiling_info(event, key));
        println!("  {}: {status} after {} ns", options.to_string_lossy(), end? - start?);

        cl.release_event(event)?;
        buffers.into_iter().try_for_each(|buffer| cl.release_mem_object(buffer))?;
        cl.release_kernel(kernel)?;
        cl.release_program(program)?;
        cl.release_command_queue(queue)?;
        cl.release_context(context)?;
    }
    for (at, found) in product.into_iter().enumerate() {
        let sum: f32 = (0..SIZE)
            .map(|k| a[at / SIZE * SIZE + k].into() * b[k * SIZE + at % SIZE].into())
            .sum();
        assert_eq!(found.into(), 2.0 * sum, "at {at}");
    }
    println!("  {} products are right", SIZE * SIZE);
    Ok(())
}
