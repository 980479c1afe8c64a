//! Host memory that a device reaches without a further copy.

// Calls: unsafe Buffer::create

extern crate std;

use super::{
    buffer::Buffer, context_state::ContextState, error::Result, internal_queue, locks::lock,
    mapped::MappedMut,
};
use crate::owned::{Context, MemFlags, Queue};
use bytemuck::Pod;
use core::{
    fmt,
    ops::{Deref, DerefMut},
};
use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

/// Elements in host memory that the system does not page out, so that a GPU transfers them at the full speed of its
/// link, and beside the host's own work. It derefs to a slice.
///
/// Making it is slow, so keep it for many transfers. The default one is empty.
pub struct Pinned<T: Pod>(Option<(MappedMut<T>, Arc<PinnedRanges>)>);

/// The first and the last address of each `Pinned` of a context.
#[derive(Default)]
struct PinnedRanges(Mutex<BTreeMap<usize, usize>>);

/// Whether `address` is in a `Pinned` of this context.
#[inline]
pub fn contains(context: &ContextState, address: usize) -> bool {
    let attached = context.attached::<PinnedRanges>();
    let ranges = lock(&attached.0);
    ranges.range(..=address).next_back().is_some_and(|(_, last)| address <= *last)
}

impl<T: Pod> Pinned<T> {
    /// `length` zeros, for transfers on any queue in the context of `queue`. It does not wait for that queue.
    pub fn zeroed(queue: &Queue, length: usize) -> Result<Self> {
        let context = queue.context();
        let mut pinned = Self::unwritten(&context, &internal_queue::of(&context)?, length)?;
        pinned.fill(T::zeroed());
        Ok(pinned)
    }

    /// A buffer in host memory that stays mapped. The caller must write each element before it is read.
    pub(crate) fn unwritten(context: &Context, queue: &Queue, length: usize) -> Result<Self> {
        if length == 0 {
            return Ok(Self(None));
        }
        // SAFETY: no command reads the buffer, and the callers write what they read of its mapping.
        let buffer = unsafe {
            Buffer::<T>::create(context, MemFlags::READ_WRITE | MemFlags::ALLOC_HOST_PTR, length)
        }?;
        let elements = queue.map_mut(&buffer, ..)?;
        let ranges = context.0.shared.attached::<PinnedRanges>();
        let addresses = elements.as_ptr_range();
        lock(&ranges.0).insert(addresses.start.addr(), addresses.end.addr() - 1);
        Ok(Self(Some((elements, ranges))))
    }
}

impl<T: Pod> Drop for Pinned<T> {
    fn drop(&mut self) {
        if let Some((elements, ranges)) = self.0.take() {
            lock(&ranges.0).remove(&elements.as_ptr().addr());
            _ = elements.unmap();
        }
    }
}

impl<T: Pod> Default for Pinned<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Pod> Deref for Pinned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.as_ref().map_or(&[], |(elements, _)| elements)
    }
}

impl<T: Pod> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.0.as_mut().map_or(&mut [], |(elements, _)| elements)
    }
}

impl<T: Pod> AsRef<[T]> for Pinned<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T: Pod> AsMut<[T]> for Pinned<T> {
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T: Pod + fmt::Debug> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
