//! The short names by which reports call objects, such as `queue` and `buffer`.

use clbind::{layer::Next, sys::*};
use std::ptr::null_mut;

pub const MEMORY: &str = "cl_mem";

/// The short name for a handle type. Most are the type's name without its prefix and its vendor suffix.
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

/// Asks the driver whether a memory object is a buffer, a pipe or an image.
///
/// # Safety
///
/// `handle` must be a live memory object.
pub unsafe fn of_memory(next: &Next, handle: u64) -> Option<&'static str> {
    let (memory, mut ty) = (cl_mem::from_raw(crate::memory::pointer(handle).cast()), 0u32);
    // SAFETY: the object is alive, and `ty` has the 4 bytes of room that are stated.
    let status = unsafe {
        next.get_mem_object_info(memory, CL_MEM_TYPE, 4, (&raw mut ty).cast(), null_mut())
    };
    (status == CL_SUCCESS).then_some(match ty {
        CL_MEM_OBJECT_BUFFER => "buffer",
        CL_MEM_OBJECT_PIPE => "pipe",
        _ => "image",
    })
}
