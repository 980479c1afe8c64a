//! The types of data that typed kernels need beside Rust's own and the vectors of `sys`.

use bytemuck::{Pod, Zeroable};
use core::fmt;

/// The bits of a `half`. With the feature `half`, it converts from and to `half::f16`, and memory of that type can
/// stand for memory of this one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Half(pub u16);

// SAFETY: it is transparent over a `u16`, for which zero is a value.
unsafe impl Zeroable for Half {}
// SAFETY: it is transparent over a `u16`, which has no padding and takes every bit pattern.
unsafe impl Pod for Half {}

/// A member of a packed struct that is not aligned as its type asks. Read it with [`get`](Self::get).
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Unaligned<T>(pub T);

// SAFETY: its only field is a `T`, for which zeros are a value.
unsafe impl<T: Pod> Zeroable for Unaligned<T> {}
// SAFETY: it is packed, so it has exactly the bytes of a `T`, which is `Pod`.
unsafe impl<T: Pod> Pod for Unaligned<T> {}

impl<T: Copy> Unaligned<T> {
    /// A copy of the value.
    pub fn get(self) -> T {
        self.0
    }
}

impl<T> From<T> for Unaligned<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

impl<T: Copy + PartialEq> PartialEq for Unaligned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for Unaligned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}
