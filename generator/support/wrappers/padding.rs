//! Arguments of which a driver may read more than the caller has to give.

use super::{
    call::Call,
    error::{Problem, Result},
    marshal::Data,
};
use core::{ptr, slice};

/// A value that is padded with zeros to `SIZE` bytes. It is aligned, since a driver may read it as a vector.
#[repr(align(16))]
pub struct Padded<const SIZE: usize>(pub [u8; SIZE]);

impl Call {
    /// Pads with zeros to the most elements that the driver may read.
    #[inline]
    pub fn padded<T: Copy + Default, const MAX: usize>(
        self,
        argument: &'static str,
        values: &[T],
        min: usize,
    ) -> Result<[T; MAX]> {
        self.length_within(argument, values.len(), min, MAX)?;
        let mut padded = [T::default(); MAX];
        padded[..values.len()].copy_from_slice(values);
        Ok(padded)
    }

    /// Pads a value that has `SIZE` bytes, or one of the `shorter` sizes.
    #[inline]
    pub fn padded_value<const SIZE: usize>(
        self,
        argument: &'static str,
        value: &(impl Data + ?Sized),
        shorter: &[usize],
    ) -> Result<Padded<SIZE>> {
        let length = size_of_val(value);
        if length != SIZE && !shorter.contains(&length) {
            return self.refuse(argument, Problem::WrongLength { length, min: SIZE, max: SIZE });
        }
        // SAFETY: `Data` has no uninitialised bytes.
        let bytes = unsafe { slice::from_raw_parts(ptr::from_ref(value).cast(), length) };
        self.padded(argument, bytes, 0).map(Padded)
    }
}
