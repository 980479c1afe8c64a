//! The arrays of pointers that some commands take.

extern crate alloc;

use super::{call::Call, error::Result, marshal::data};
use alloc::vec::Vec;
use core::ffi::{CStr, c_char, c_void};

#[inline]
pub fn strings(texts: &[&CStr]) -> Vec<*const c_char> {
    texts.iter().map(|text| text.as_ptr()).collect()
}

/// The pointers and lengths of byte strings. A length of zero tells a driver to look for a NUL, so
/// an empty string points to one.
pub fn buffers<B: AsRef<[u8]>, C>(buffers: &[B]) -> (Vec<*const C>, Vec<usize>) {
    let parts = buffers.iter().map(|buffer| match buffer.as_ref() {
        [] => (c"".as_ptr().cast::<C>(), 0),
        bytes => (bytes.as_ptr().cast::<C>(), bytes.len()),
    });
    parts.unzip()
}

/// Turns byte `offsets` into pointers into `value`, and checks that a whole pointer fits at each.
pub fn offsets<T: ?Sized>(
    call: Call,
    argument: &'static str,
    value: &T,
    offsets: &[usize],
) -> Result<Vec<*const c_void>> {
    let locate = |offset: &usize| {
        call.covers(argument, size_of_val(value), offset.checked_add(size_of::<usize>()))?;
        Ok(data(value).wrapping_byte_add(*offset))
    };
    offsets.iter().map(locate).collect()
}
