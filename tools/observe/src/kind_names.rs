//! What people call an object.

use clbind::{layer::Next, sys::*};
use std::ptr::null_mut;

pub const MEMORY: &str = "cl_mem";

/// A handle's type without its prefix and its vendor.
pub fn of_type(ty: &'static str) -> &'static str {
    match ty {
        "cl_command_queue" => "queue",
        MEMORY => "memory",
        _ => {
            let name = ty.trim_start_matches("cl_");
            name.rsplit_once('_').map_or(name, |(name, _suffix)| name)
        }
    }
}

/// Only the driver knows which kind of memory object it has made.
pub unsafe fn of_memory(next: &Next, handle: u64) -> Option<&'static str> {
    let (memory, mut ty) = (cl_mem::from_raw(crate::memory::pointer(handle).cast()), 0u32);
    let status = unsafe {
        next.get_mem_object_info(memory, CL_MEM_TYPE, 4, (&raw mut ty).cast(), null_mut())
    };
    (status == CL_SUCCESS).then_some(match ty {
        CL_MEM_OBJECT_BUFFER => "buffer",
        CL_MEM_OBJECT_PIPE => "pipe",
        _ => "image",
    })
}
