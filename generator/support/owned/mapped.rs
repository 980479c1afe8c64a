//! Guards that give the host a slice of a device's memory.

// Calls: Memory::info

extern crate alloc;

use super::{
    error::{Reason, Result},
    usage::{Access, HostBorrow},
};
use crate::owned::{Event, MapFlags, MemFlags, Memory, info};
use alloc::{boxed::Box, vec::Vec};
use bytemuck::Pod;
use core::{
    any::Any,
    ffi::c_void,
    fmt,
    marker::PhantomData,
    mem,
    ops::{Deref, DerefMut},
    slice,
};

/// A closure that enqueues the command which unmaps an address.
type Unmap = Box<dyn FnOnce(*mut c_void) -> Result<Event> + Send + Sync>;

/// Memory that is mapped for the host. It keeps commands away from the memory, and unmaps it when it is dropped.
pub(crate) struct Mapping {
    pub address: *mut c_void,
    borrow: Option<HostBorrow>,
    unmap: Option<Unmap>,
    /// The elements at `address`, if they are only a copy of the memory.
    _copy: Option<Box<dyn Any>>,
}

// SAFETY: any thread may use mapped memory and unmap it. A copy has only `Pod` elements, and the other fields are `Send`.
unsafe impl Send for Mapping {}
// SAFETY: a shared reference gives only the address. Nothing changes a copy, and the other fields are `Sync`.
unsafe impl Sync for Mapping {}

impl Access {
    /// The flags for a map command. A mapping for writing is read too, so that it never has undefined contents.
    #[inline]
    pub fn flags(self) -> MapFlags {
        if self == Self::Read { MapFlags::READ } else { MapFlags::READ | MapFlags::WRITE }
    }

    /// The same for a memory object, which the host may not be allowed to read.
    #[inline]
    pub fn flags_for(self, memory: &Memory) -> Result<MapFlags> {
        let is_write_only =
            self == Self::Write && memory.info(info::MemFlags)?.contains(MemFlags::HOST_WRITE_ONLY);
        Ok(if is_write_only { MapFlags::WRITE } else { self.flags() })
    }
}

impl Mapping {
    /// Memory that needs no command to be mapped.
    #[inline]
    pub fn direct(borrow: HostBorrow, address: *mut c_void) -> Self {
        Self { address, borrow: Some(borrow), unmap: None, _copy: None }
    }

    /// A copy that stands in for a mapping which is only read.
    pub fn of_copy<T: Pod>(borrow: HostBorrow, mut copy: Vec<T>) -> Self {
        let address = copy.as_mut_ptr().cast();
        Self { address, borrow: Some(borrow), unmap: None, _copy: Some(Box::new(copy)) }
    }

    /// Waits for the command that maps. If that fails, the mapping is ended all the same.
    #[inline]
    pub fn after(
        borrow: HostBorrow,
        address: *mut c_void,
        mapped: &Event,
        unmap: Unmap,
    ) -> Result<Self> {
        let mapping = Self { address, borrow: Some(borrow), unmap: Some(unmap), _copy: None };
        mapped.wait().map(|()| mapping)
    }

    #[inline]
    fn end(&mut self) -> Result<Option<Event>> {
        let (Some(borrow), Some(unmap)) = (self.borrow.take(), self.unmap.take()) else {
            return Ok(None);
        };
        match borrow.end_with(|| unmap(self.address)) {
            Ok(event) => Ok(Some(event)),
            Err(error) => {
                // It is still mapped, so commands must stay away.
                mem::forget(borrow);
                Err(error)
            }
        }
    }

    #[inline]
    pub fn end_and_wait(mut self) -> Result<()> {
        self.end()?.map_or(Ok(()), |event| event.wait())
    }
}

impl Drop for Mapping {
    #[inline]
    fn drop(&mut self) {
        _ = self.end();
    }
}

/// A guard that derefs to a slice of a buffer or an allocation. Commands that write that memory are refused while
/// it lives.
///
/// Dropping it enqueues the command that unmaps, and does not wait for that.
pub struct Mapped<T> {
    mapping: Mapping,
    length: usize,
    elements: PhantomData<T>,
}

/// A [`Mapped`] that can be written. All commands that use its memory are refused while it lives.
pub struct MappedMut<T>(pub(crate) Mapped<T>);

impl<T: Pod> Mapped<T> {
    /// The caller must ensure that `mapping` has `length` elements. `command` is the one that has mapped them.
    pub(crate) unsafe fn new(
        command: &'static str,
        mapping: Mapping,
        length: usize,
    ) -> Result<Self> {
        if mapping.address.is_null() || !mapping.address.cast::<T>().is_aligned() {
            return Reason::Misaligned.refuse(command, "result");
        }
        Ok(Self { mapping, length, elements: PhantomData })
    }

    /// Unmaps, and waits until that is done.
    pub fn unmap(self) -> Result<()> {
        self.mapping.end_and_wait()
    }
}

impl<T: Pod> MappedMut<T> {
    /// Unmaps, and waits until that is done, so that commands on any queue see what was written.
    pub fn unmap(self) -> Result<()> {
        self.0.unmap()
    }
}

impl<T: Pod> Deref for Mapped<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: `new` has checked the alignment, and the borrow keeps commands and other guards from writing.
        unsafe { slice::from_raw_parts(self.mapping.address.cast(), self.length) }
    }
}

impl<T: Pod> Deref for MappedMut<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: Pod> DerefMut for MappedMut<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: `new` has checked the alignment, and a borrow for writing keeps commands and other guards away.
        unsafe { slice::from_raw_parts_mut(self.0.mapping.address.cast(), self.0.length) }
    }
}

impl<T: Pod + fmt::Debug> fmt::Debug for Mapped<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: Pod + fmt::Debug> fmt::Debug for MappedMut<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
