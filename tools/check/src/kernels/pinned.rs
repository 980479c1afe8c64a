//! The host's side of the checker's copies. A GPU's driver reads a red zone into pinned memory several times faster than
//! into any other.

use crate::state::driver::Driver;
use clbind::sys::*;
use std::ffi::c_void;

/// Enough for the zones of most launches.
const LEAST_BYTES: usize = 128 << 10;

/// A buffer in host memory that stays mapped. We hold a reference to it.
pub struct Pinned {
    buffer: cl_mem,
    pub address: *mut c_void,
    pub length: usize,
}

// SAFETY: a mapping is not bound to a thread.
unsafe impl Send for Pinned {}

impl Pinned {
    /// Starts to map at least `length` bytes. They can be used once the commands of `queue` have ended.
    ///
    /// # Safety
    ///
    /// `queue` must be a live queue of `context`.
    pub unsafe fn start(
        driver: &Driver,
        context: cl_context,
        queue: cl_command_queue,
        length: usize,
    ) -> Option<Self> {
        let (cl, length) = (&driver.cl, length.next_power_of_two().max(LEAST_BYTES));
        let access = CL_MAP_READ | CL_MAP_WRITE;
        // SAFETY: the caller ensures that the handles are alive, and the buffer is new.
        unsafe {
            let buffer = cl.create_buffer(context, CL_MEM_ALLOC_HOST_PTR, length).ok()?;
            let mapped = cl.enqueue_map_buffer(queue, buffer, false, access, 0, length, &[], None);
            let address = mapped.inspect_err(|_| _ = cl.release_mem_object(buffer)).ok()?;
            Some(Self { buffer, address, length })
        }
    }

    /// Starts to unmap the memory, after the copies that use it.
    ///
    /// # Safety
    ///
    /// `queue` must be the live in-order queue of those copies, and the address must not be used again.
    pub unsafe fn unmap(&self, driver: &Driver, queue: cl_command_queue) {
        // SAFETY: the mapping is ours, and the caller ensures the rest.
        _ = unsafe {
            driver.cl.enqueue_unmap_mem_object(queue, self.buffer, self.address, &[], None)
        };
    }

    pub fn release(self, driver: &Driver) {
        // SAFETY: the reference is ours, and `self` is dropped here.
        _ = unsafe { driver.cl.release_mem_object(self.buffer) };
    }
}
