//! Buffers with a type of element.

// Calls: Memory::info

extern crate alloc;

use super::{
    checked::Checked,
    error::{Error, Reason, Result},
    sub_buffers, usage,
};
use crate::{
    owned::{MemFlags, MemObjectType, Memory, info},
    support::{call::Call, extent::Extent},
};
use alloc::format;
use bytemuck::Pod;
use core::{
    fmt,
    marker::PhantomData,
    ops::{Bound, Deref, Range, RangeBounds},
};

/// A buffer of elements of the type `T`. All offsets and sizes in it count elements.
///
/// A clone is the same buffer. It derefs to [`Memory`], which has its queries.
pub struct Buffer<T> {
    memory: Memory,
    length: usize,
    elements: PhantomData<fn() -> T>,
}

impl<T: Pod> Buffer<T> {
    /// The caller must ensure that `memory` is a buffer of `size` bytes.
    pub(crate) unsafe fn of(memory: Memory, size: usize) -> Self {
        const { assert!(size_of::<T>() > 0, "an element must have a size") };
        Self { memory, length: size / size_of::<T>(), elements: PhantomData }
    }

    /// The number of its elements.
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether it has no elements. OpenCL has no such buffers, so the driver's has one that no method reaches.
    pub fn is_empty(&self) -> bool {
        self.length == 0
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

    pub(crate) fn bytes(
        &self,
        command: &'static str,
        range: impl RangeBounds<usize>,
    ) -> Result<Range<usize>> {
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
            None => {
                let [start, end] = [start, end].map(|bound| bound.unwrap_or(usize::MAX));
                let detail =
                    format!("it has {} elements, and the range is {start}..{end}", self.length);
                Reason::OutOfRange.refuse_with(command, "buffer", detail)
            }
        }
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
        if end.is_some_and(|end| end <= buffer.length * size_of::<T>()) {
            return Ok(());
        }
        let needed = end.map_or(usize::MAX, |end| end.div_ceil(size_of::<T>()));
        let detail = format!("it has {} elements, and the call needs {needed}", buffer.length);
        Reason::OutOfRange.refuse_with(self.command, argument, detail)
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
        let (whole, start) = usage::underlying(&source.0);
        let (other, other_start) = usage::underlying(&target.0);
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
