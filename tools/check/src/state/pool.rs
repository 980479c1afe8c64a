//! Keeps the larger buffers of `--kernels` for later ones of the same size.
//!
//! Programs such as OpenCV make a buffer for each result. On a GPU, allocating and freeing that takes longer than all
//! the copies of its red zones.

use super::{locks::locked, zone_bytes::ZoneBytes};
use clbind::{core_api::Functions, sys::*};
use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, atomic::Ordering::Acquire},
};

const MOST_BUFFERS: usize = 32;
/// A pool holds at most one byte in this many of its device's memory.
const SHARE_OF_DEVICE: u64 = 256;

/// A buffer to which we hold a reference, with the flags and the size that it was made with.
#[derive(Clone)]
pub struct LargerBuffer {
    pub handle: cl_mem,
    pub flags: u64,
    /// What `CL_MEM_FLAGS` gives for a buffer that the program makes with those.
    pub reported_flags: u64,
    pub size: u64,
    pub zones: Arc<ZoneBytes>,
}

/// The larger buffers of one context that nothing uses.
pub struct Pool {
    cl: Functions,
    most_bytes: u64,
    /// The oldest comes first. None once the program has released the context, which they would keep alive.
    unused: Mutex<Option<VecDeque<LargerBuffer>>>,
}

/// A larger buffer that is in use. Dropping this puts it into its pool.
pub struct Lease {
    pub buffer: LargerBuffer,
    pub pool: Arc<Pool>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.pool.put(self.buffer.clone());
    }
}

impl Pool {
    pub fn new(cl: &Functions, device_bytes: u64) -> Self {
        let most_bytes = device_bytes / SHARE_OF_DEVICE;
        Self { cl: cl.clone(), most_bytes, unused: Mutex::new(Some(VecDeque::new())) }
    }

    /// The newest buffer with these flags and this size. One whose last launch has yet to be judged is passed over.
    pub fn take(&self, flags: u64, size: u64) -> Option<LargerBuffer> {
        let mut unused = locked(&self.unused);
        let unused = unused.as_mut()?;
        let fits = |own: &LargerBuffer| {
            own.flags == flags && own.size == size && own.zones.launches.load(Acquire) == 0
        };
        unused.remove(unused.iter().rposition(fits)?)
    }

    /// Keeps `buffer` if it can be used again, and releases the oldest ones that no longer fit.
    fn put(&self, buffer: LargerBuffer) {
        let has_contents = buffer.flags & CL_MEM_COPY_HOST_PTR != 0;
        let mut surplus = Vec::new();
        match &mut *locked(&self.unused) {
            Some(unused) if !has_contents && buffer.size <= self.most_bytes => {
                unused.push_back(buffer);
                while unused.len() > MOST_BUFFERS || total_size(unused) > self.most_bytes {
                    surplus.extend(unused.pop_front());
                }
            }
            _ => surplus.push(buffer),
        }
        self.release(surplus);
    }

    /// Releases all its buffers, and takes no more.
    pub fn close(&self) {
        let unused = locked(&self.unused).take();
        self.release(unused.unwrap_or_default().into());
    }

    /// The lock must not be held, since the driver may call back into the pool.
    fn release(&self, buffers: Vec<LargerBuffer>) {
        for buffer in buffers {
            // SAFETY: the reference is ours, and nothing else has the buffer.
            _ = unsafe { self.cl.release_mem_object(buffer.handle) };
        }
    }
}

fn total_size(buffers: &VecDeque<LargerBuffer>) -> u64 {
    buffers.iter().map(|buffer| buffer.size).sum()
}
