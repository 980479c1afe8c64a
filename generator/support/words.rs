//! Arguments and results as numbers of one type. `T` must be nothing, a number, a handle or a pointer.

use core::{mem::transmute_copy, ptr};

#[inline(always)]
pub unsafe fn to_word<T>(value: T) -> u64 {
    unsafe {
        match size_of::<T>() {
            size if size == size_of::<usize>() => {
                transmute_copy::<T, *mut u8>(&value).expose_provenance() as u64
            }
            1 => transmute_copy::<T, u8>(&value).into(),
            2 => transmute_copy::<T, u16>(&value).into(),
            4 => transmute_copy::<T, u32>(&value).into(),
            8 => transmute_copy(&value),
            _ => 0,
        }
    }
}

#[inline(always)]
pub unsafe fn from_word<T>(word: u64) -> T {
    unsafe {
        match size_of::<T>() {
            size if size == size_of::<usize>() => {
                transmute_copy(&ptr::with_exposed_provenance_mut::<u8>(word as usize))
            }
            1 => transmute_copy(&(word as u8)),
            2 => transmute_copy(&(word as u16)),
            4 => transmute_copy(&(word as u32)),
            _ => transmute_copy(&word),
        }
    }
}
