//! Aligns pixels for a transfer. They must be aligned to a pixel's size, which a slice of their channels need not be.

extern crate alloc;

use alloc::vec::Vec;
use bytemuck::{NoUninit, Pod};

/// The size of the largest pixel.
pub const ALIGNMENT: usize = 16;

/// The bytes of some pixels at an aligned address: the caller's own if those are aligned, and otherwise a copy.
pub(crate) struct Aligned<B> {
    given: B,
    copy: Vec<u8>,
    start: usize,
}

impl<B: AsRef<[u8]>> Aligned<B> {
    fn new(given: B) -> Self {
        let (bytes, mut copy, mut start) = (given.as_ref(), Vec::<u8>::new(), 0);
        if !bytes.is_empty() && bytes.as_ptr().addr() % ALIGNMENT != 0 {
            copy.reserve_exact(bytes.len() + ALIGNMENT);
            start = copy.as_ptr().addr().wrapping_neg() % ALIGNMENT;
            copy.resize(start, 0);
            copy.extend_from_slice(bytes);
        }
        Self { given, copy, start }
    }

    pub fn bytes(&self) -> &[u8] {
        if self.copy.is_empty() { self.given.as_ref() } else { &self.copy[self.start..] }
    }
}

impl<'a> Aligned<&'a [u8]> {
    pub fn of<T: NoUninit>(pixels: &'a [T]) -> Self {
        Self::new(bytemuck::cast_slice(pixels))
    }
}

impl<'a> Aligned<&'a mut [u8]> {
    pub fn of_mut<T: Pod>(pixels: &'a mut [T]) -> Self {
        Self::new(bytemuck::cast_slice_mut(pixels))
    }

    #[inline]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        if self.copy.is_empty() { self.given } else { &mut self.copy[self.start..] }
    }

    /// Copies what the driver has written into the caller's slice, if that was not used itself.
    #[inline]
    pub fn write_back(self) {
        if !self.copy.is_empty() {
            self.given.copy_from_slice(&self.copy[self.start..]);
        }
    }
}
