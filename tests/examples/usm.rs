//! Squares numbers in memory that the host and the device share: `cl_intel_unified_shared_memory`.

mod common;

use clbind::intel_unified_shared_memory::{CL_MEM_TYPE_SHARED_INTEL, EXTENSION, Functions, info};
use common::{Result, Session};

const LENGTH: usize = 1024;
const SOURCE: &str = "kernel void square(global uint *values) { values[get_global_id(0)] *= values[get_global_id(0)]; }";

fn main() -> std::process::ExitCode {
    common::report(square())
}

fn square() -> Result<()> {
    let session =
        Session::open(|library, device| unsafe { EXTENSION.check_device(library, device) })?;
    let Session { library, cl, device, context, queue } = &session;
    let kernel = session.build(SOURCE)?;
    unsafe {
        let usm = Functions::for_device(library, *device)?;
        let memory =
            usm.shared_mem_alloc(*context, Some(*device), &[], LENGTH * size_of::<u32>(), 0)?;
        assert_eq!(
            usm.get_mem_alloc_info(*context, memory, info::MemAllocType)?,
            CL_MEM_TYPE_SHARED_INTEL
        );
        (0..LENGTH).for_each(|index| memory.cast::<u32>().add(index).write(index as u32));

        usm.set_kernel_arg_mem_pointer(kernel, 0, memory)?;
        cl.enqueue_nd_range_kernel(*queue, kernel, None, &[LENGTH], None, &[], None)?;
        cl.finish(*queue)?;

        let squares = std::slice::from_raw_parts(memory.cast::<u32>(), LENGTH);
        assert!(
            (0..).zip(squares).all(|(index, square)| *square == index * index),
            "the squares are wrong"
        );
        usm.mem_free(*context, memory)?;
        cl.release_kernel(kernel)?;
    }
    println!("{LENGTH} squares are right");
    Ok(())
}
