//! Mapping a buffer.

// Calls: Queue::enqueue_read_buffer, unsafe Queue::enqueue_map_buffer, unsafe Queue::enqueue_unmap_mem_object

extern crate alloc;

use super::{
    buffer::Buffer,
    checked::Checked,
    error::Result,
    event_lists::Events,
    mapped::{Mapped, MappedMut, Mapping},
    new_memory::zeros,
    usage::{self, Access, HostBorrow, InCall},
};
use crate::owned::{Event, Memory, Queue};
use alloc::boxed::Box;
use bytemuck::Pod;
use core::{ffi::c_void, ops::RangeBounds, ptr};

/// # Mapping buffers
impl Queue {
    /// Maps a range of `buffer` for reading. It first waits for the transfers, copies and fills of the buffer on
    /// any queue. If another guard starts at the same element, this one gets a copy.
    pub fn map<T: Pod>(
        &self,
        buffer: &Buffer<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<Mapped<T>> {
        self.map_after(buffer, range, &[])
    }

    /// The same for writing, and for reading too unless the buffer has `MemFlags::HOST_WRITE_ONLY`. No other guard may
    /// have any of these elements.
    pub fn map_mut<T: Pod>(
        &self,
        buffer: &Buffer<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<MappedMut<T>> {
        self.map_mut_after(buffer, range, &[])
    }

    /// As [`map`](Self::map), once `events` have ended.
    pub fn map_after<T: Pod>(
        &self,
        buffer: &Buffer<T>,
        range: impl RangeBounds<usize>,
        events: &(impl Events + ?Sized),
    ) -> Result<Mapped<T>> {
        Event::wait_for_all(events)?;
        self.map_for(Access::Read, buffer, range)
    }

    /// As [`map_mut`](Self::map_mut), once `events` have ended.
    pub fn map_mut_after<T: Pod>(
        &self,
        buffer: &Buffer<T>,
        range: impl RangeBounds<usize>,
        events: &(impl Events + ?Sized),
    ) -> Result<MappedMut<T>> {
        Event::wait_for_all(events)?;
        self.map_for(Access::Write, buffer, range).map(MappedMut)
    }

    fn map_for<T: Pod>(
        &self,
        access: Access,
        buffer: &Buffer<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<Mapped<T>> {
        let call = Checked::new("clEnqueueMapBuffer", &self.0);
        call.admit("buffer", &buffer.0)?;
        let bytes = buffer.bytes(call.command, range)?;
        let [offset, length] = [bytes.start, bytes.len()].map(|bytes| bytes / size_of::<T>());
        let borrow = HostBorrow::new(&call, "buffer", &buffer.0, bytes, access)?;
        // SAFETY: the borrow keeps commands away, and the guard keeps the host within the mapping.
        unsafe {
            // Drivers differ on a mapping of nothing: NVIDIA's succeeds, and gives null.
            if length == 0 {
                let mapping = Mapping::direct(borrow, ptr::dangling_mut::<T>().cast());
                return Mapped::new(call.command, mapping, 0);
            }
            if borrow.needs_copy {
                let mut copy = zeros(call.command, length)?;
                self.enqueue_read_buffer(buffer, offset, &mut copy, &[])?;
                return Mapped::new(call.command, Mapping::of_copy(borrow, copy), length);
            }
            let flags = access.flags_for(buffer)?;
            let map = || self.enqueue_map_buffer(buffer, false, flags, offset, length, &[]);
            let _call = InCall::new(&buffer.0);
            let (address, event) = usage::with_frees_locked_out(&buffer.0, map)?;
            Mapped::new(call.command, self.mapping(buffer, borrow, address, &event)?, length)
        }
    }

    /// Waits for the map command `mapped`, and returns a `Mapping` that unmaps on this queue.
    ///
    /// The caller must ensure that `address` is what that command has returned for `memory`, and that nothing else
    /// unmaps it.
    #[inline]
    pub(crate) unsafe fn mapping(
        &self,
        memory: &Memory,
        borrow: HostBorrow,
        address: *mut c_void,
        mapped: &Event,
    ) -> Result<Mapping> {
        let (queue, memory) = (self.clone(), memory.clone());
        let unmap = move |address| {
            // SAFETY: `Mapping` calls this once, with its own address, when no slice of the memory is left.
            usage::with_frees_locked_out(&memory.0, || unsafe {
                queue.enqueue_unmap_mem_object(&memory, address, &[])
            })
        };
        Mapping::after(borrow, address, mapped, Box::new(unmap))
    }
}
