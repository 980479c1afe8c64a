//! The part of some memory that a guard or a command uses.

use core::ops::Range;

/// Some bytes of a memory object or an allocation, counted from the start of a sub-buffer's parent.
#[derive(Clone, PartialEq)]
#[doc(hidden)]
pub struct Span {
    pub bytes: Range<usize>,
    /// The handle of the sub-buffer through which they are used, if any.
    pub sub_buffer: Option<usize>,
}

/// Whether two ranges have a byte in common.
#[inline]
pub fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

impl Span {
    pub const ALL: Self = Self { bytes: 0..usize::MAX, sub_buffer: None };

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        overlap(&self.bytes, &other.bytes)
    }

    /// Whether a mapping of one keeps a command on the other from running. By the specification an object is mapped as
    /// a whole, and its parent with it, so that only other sub-buffers stay free.
    #[inline]
    pub fn excludes(&self, other: &Self, maps_only_the_region: bool) -> bool {
        let are_siblings =
            self.sub_buffer.zip(other.sub_buffer).is_some_and(|(own, other)| own != other);
        self.overlaps(other) || !(are_siblings || maps_only_the_region)
    }
}
