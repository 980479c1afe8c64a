//! Buffers with a type of element.

// Calls: Buffer::create_from_slice, Memory::info, Queue::enqueue_read_buffer, unsafe Queue::enqueue_map_buffer
// Calls: unsafe Queue::enqueue_unmap_mem_object

extern crate alloc;

use super::{
    checked::Checked,
    error::{Error, Reason, Result},
    mapped::{Mapped, MappedMut, Mapping},
    sub_buffers,
    usage::{self, Access, HostBorrow},
};
use crate::{
    owned::{Context, Event, MemFlags, MemObjectType, Memory, Queue, info},
    support::{call::Call, extent::Extent},
};
use alloc::{boxed::Box, vec::Vec};
use bytemuck::Pod;
use core::{
    ffi::c_void,
    fmt,
    marker::PhantomData,
    ops::{Bound, Deref, Range, RangeBounds},
    ptr,
};

/// A buffer of elements of the type `T`. All offsets and sizes in it count elements.
///
/// A clone is the same buffer. It derefs to [`Memory`], which has its queries.
pub struct Buffer<T> {
    memory: Memory,
    length: usize,
    elements: PhantomData<fn() -> T>,
}

/// `length` zeros. An absurd length is an error, not an abort.
pub fn zeros<T: Pod>(command: &'static str, length: usize) -> Result<Vec<T>> {
    let mut zeros = Vec::new();
    zeros.try_reserve_exact(length).or_else(|_| Reason::TooLarge.refuse(command, "size"))?;
    zeros.resize(length, T::zeroed());
    Ok(zeros)
}

impl<T: Pod> Buffer<T> {
    /// The caller must ensure that `memory` is a buffer of `size` bytes.
    pub(crate) unsafe fn of(memory: Memory, size: usize) -> Self {
        const { assert!(size_of::<T>() > 0, "an element must have a size") };
        Self { memory, length: size / size_of::<T>(), elements: PhantomData }
    }

    /// A buffer with a copy of `elements`, which kernels may read and write.
    pub fn from_slice(context: &Context, elements: &[T]) -> Result<Self> {
        Self::create_from_slice(context, MemFlags::READ_WRITE, elements)
    }

    /// A buffer of `length` zeros, which kernels may read and write.
    pub fn zeroed(context: &Context, length: usize) -> Result<Self> {
        Self::from_slice(context, &zeros("clCreateBuffer", length)?)
    }

    /// The number of its elements.
    #[allow(clippy::len_without_is_empty, reason = "no buffer is empty")]
    pub fn len(&self) -> usize {
        self.length
    }

    /// A buffer that shares a range of this one's elements, and keeps it alive. Empty `flags` stand for this one's.
    ///
    /// The range must start at a multiple of the device's `DeviceMemBaseAddrAlign`, which counts bits.
    pub fn sub_buffer(&self, flags: MemFlags, range: impl RangeBounds<usize>) -> Result<Self> {
        let bytes = self.bytes("clCreateSubBuffer", range)?;
        // A sub-buffer of a sub-buffer is made from their parent, since the driver takes no other.
        let (parent, offset) = match (usage::underlying(&self.0), &self.0.kept.origin) {
            ((whole, offset), Some(parent)) if *whole == **parent => {
                (Memory(parent.clone()), offset)
            }
            _ => (self.memory.clone(), 0),
        };
        Checked::new("clCreateSubBuffer", &self.0).known_flags("flags", flags)?;
        let in_parent = offset + bytes.start..offset + bytes.end;
        // SAFETY: the bytes lie in the parent, and are the size of the result.
        Ok(unsafe { Self::of(sub_buffers::create(&parent, flags, in_parent)?, bytes.len()) })
    }

    /// The same buffer with another type of element, whose size must divide the buffer's.
    pub fn cast<U: Pod>(&self) -> Result<Buffer<U>> {
        Buffer::exactly(self.memory.clone(), self.length * size_of::<T>())
    }

    /// A buffer of all of `memory`, which has `size` bytes. It is an error if those are no whole number of elements.
    fn exactly(memory: Memory, size: usize) -> Result<Self> {
        // SAFETY: both callers know that `memory` is a buffer, and pass its size.
        let buffer = unsafe { Self::of(memory, size) };
        match buffer.length * size_of::<T>() == size {
            true => Ok(buffer),
            false => Reason::Misaligned.refuse("Buffer::cast", "buffer"),
        }
    }

    fn bytes(&self, command: &'static str, range: impl RangeBounds<usize>) -> Result<Range<usize>> {
        let start = match range.start_bound() {
            Bound::Included(start) => Some(*start),
            Bound::Excluded(start) => start.checked_add(1),
            Bound::Unbounded => Some(0),
        };
        let end = match range.end_bound() {
            Bound::Included(end) => end.checked_add(1),
            Bound::Excluded(end) => Some(*end),
            Bound::Unbounded => Some(self.length),
        };
        match start.zip(end).filter(|&(start, end)| start <= end && end <= self.length) {
            Some((start, end)) => Ok(start * size_of::<T>()..end * size_of::<T>()),
            None => Reason::OutOfRange.refuse(command, "buffer"),
        }
    }
}

impl Queue {
    /// Reads all of `buffer`, and waits for that.
    pub fn read_to_vec<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let mut elements = zeros("clEnqueueReadBuffer", buffer.length)?;
        self.enqueue_read_buffer(buffer, 0, &mut elements, &[])?;
        Ok(elements)
    }

    /// Maps a range of `buffer` for reading. It first waits for the transfers, copies and fills of the buffer on
    /// any queue.
    pub fn map<T: Pod>(
        &self,
        buffer: &Buffer<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<Mapped<T>> {
        self.map_for(Access::Read, buffer, range)
    }

    /// The same for reading and writing. No other guard may have any of these elements.
    pub fn map_mut<T: Pod>(
        &self,
        buffer: &Buffer<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<MappedMut<T>> {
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
                return Mapped::new(
                    call.command,
                    Mapping::direct(borrow, ptr::dangling_mut::<T>().cast()),
                    0,
                );
            }
            let map =
                || self.enqueue_map_buffer(buffer, false, access.flags(), offset, length, &[]);
            let (address, event) = usage::in_call(&buffer.0, map)?;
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
            usage::in_call(&memory.0, || unsafe {
                queue.enqueue_unmap_mem_object(&memory, address, &[])
            })
        };
        Mapping::after(borrow, address, mapped, Box::new(unmap))
    }
}

/// Checks of ranges in buffers. Drivers check those too, but the sums in some of them wrap around.
impl Checked<'_> {
    /// The bytes of `count` elements.
    pub fn bytes<T>(&self, argument: &'static str, count: usize) -> Result<usize> {
        let bytes = count.checked_mul(size_of::<T>());
        bytes.map_or_else(|| Reason::TooLarge.refuse(self.command, argument), Ok)
    }

    /// Converts the first number of an origin or a region from elements to bytes.
    pub fn row_in_bytes<T>(
        &self,
        argument: &'static str,
        numbers: &[usize; 3],
    ) -> Result<[usize; 3]> {
        Ok([self.bytes::<T>(argument, numbers[0])?, numbers[1], numbers[2]])
    }

    /// Checks that `buffer` has the bytes up to `end`, whose sum may have overflowed.
    pub fn within<T>(
        &self,
        argument: &'static str,
        buffer: &Buffer<T>,
        end: Option<usize>,
    ) -> Result<()> {
        let fits = end.is_some_and(|end| end <= buffer.length * size_of::<T>());
        self.require(fits, argument, Reason::OutOfRange)
    }

    /// The offset after the last byte of a rectangle, or `None` on overflow. Each pitch comes with the name of its
    /// parameter. An empty rectangle is refused, since drivers divide by its sizes.
    #[inline]
    pub fn end(
        &self,
        origin: &[usize; 3],
        region: &[usize; 3],
        [row, slice]: [(&'static str, usize); 2],
    ) -> Result<Option<usize>> {
        self.require(!region.contains(&0), "region", Reason::Empty)?;
        let extent = Extent { region: *region, row_pitch: row.1, slice_pitch: slice.1 };
        Call(self.command).spans([row.0, slice.0], extent)?;
        Ok(extent.end(origin))
    }

    /// Refuses a copy between two objects that share memory. Within one object, the driver looks for an overlap.
    #[inline]
    pub fn disjoint(&self, source: &Memory, argument: &'static str, target: &Memory) -> Result<()> {
        let ((whole, start), (other, other_start)) =
            (usage::underlying(&source.0), usage::underlying(&target.0));
        if source == target || whole != other {
            return Ok(());
        }
        let is_apart = start + source.info(info::MemSize)? <= other_start
            || other_start + target.info(info::MemSize)? <= start;
        self.require(is_apart, argument, Reason::Overlaps)
    }
}

/// It is an error if the object is no buffer, or its size is no multiple of an element's.
impl<T: Pod> TryFrom<Memory> for Buffer<T> {
    type Error = Error;

    fn try_from(memory: Memory) -> Result<Self> {
        if memory.info(info::MemType)? != MemObjectType::BUFFER {
            return Reason::WrongKind.refuse("Buffer::try_from", "memory");
        }
        let size = memory.info(info::MemSize)?;
        Self::exactly(memory, size)
    }
}

impl<T> From<Buffer<T>> for Memory {
    fn from(buffer: Buffer<T>) -> Self {
        buffer.memory
    }
}

impl<T> Deref for Buffer<T> {
    type Target = Memory;

    fn deref(&self) -> &Memory {
        &self.memory
    }
}

impl<T> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Self { memory: self.memory.clone(), ..*self }
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({:?}, [{}; {}])", self.0, core::any::type_name::<T>(), self.length)
    }
}
