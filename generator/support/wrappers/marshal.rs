//! Rust values as the pointers that C takes.

extern crate alloc;

use alloc::{borrow::Cow, string::String};
use core::{
    ffi::{CStr, c_char, c_void},
    mem, ptr,
};

/// Plain data that a driver copies: a value or a slice whose type has no padding.
///
/// It is implemented for every [`bytemuck::NoUninit`] type and for slices of them. Numbers, arrays,
/// handles and the vector types are such types; for a struct of your own, derive `NoUninit`. Pass a
/// `Vec` as `&vec[..]`, and addresses as `usize`.
pub trait Data: sealed::Data {}

impl<T: sealed::Data + ?Sized> Data for T {}

mod sealed {
    /// The private half of the public `Data`, which keeps other crates from implementing that.
    pub trait Data {
        /// The type of the value, or of a slice's elements.
        type Element: 'static;
    }

    impl<T: bytemuck::NoUninit> Data for T {
        type Element = T;
    }

    impl<T: bytemuck::NoUninit> Data for [T] {
        type Element = T;
    }
}

pub fn element_type<T: Data + ?Sized>() -> core::any::TypeId {
    core::any::TypeId::of::<T::Element>()
}

/// An empty slice becomes null: its own pointer dangles, and drivers want null with a count of zero.
#[inline]
pub fn slice<T>(values: &[T]) -> *const T {
    if values.is_empty() { ptr::null() } else { values.as_ptr() }
}

#[inline]
pub fn slice_mut<T>(values: &mut [T]) -> *mut T {
    if values.is_empty() { ptr::null_mut() } else { values.as_mut_ptr() }
}

#[inline]
pub fn optional_slice<T>(values: Option<&[T]>) -> *const T {
    values.map_or(ptr::null(), slice)
}

#[inline]
pub fn optional_slice_mut<T>(values: Option<&mut [T]>) -> *mut T {
    values.map_or(ptr::null_mut(), slice_mut)
}

#[inline]
pub fn optional<T>(value: Option<&T>) -> *const T {
    value.map_or(ptr::null(), ptr::from_ref)
}

#[inline]
pub fn optional_mut<T>(value: Option<&mut T>) -> *mut T {
    value.map_or(ptr::null_mut(), ptr::from_mut)
}

#[inline]
pub fn optional_string(text: Option<&CStr>) -> *const c_char {
    text.map_or(ptr::null(), CStr::as_ptr)
}

#[inline]
pub fn data<T: ?Sized>(value: &T) -> *const c_void {
    if size_of_val(value) == 0 { ptr::null() } else { ptr::from_ref(value).cast() }
}

/// The text before the first NUL.
#[inline]
pub fn text(characters: &[c_char]) -> Cow<'_, str> {
    String::from_utf8_lossy(text_bytes(characters))
}

#[inline]
pub fn text_bytes(characters: &[c_char]) -> &[u8] {
    let bytes: &[u8] = bytemuck::cast_slice(characters);
    CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes)
}

/// Turns an address into a function pointer.
///
/// # Safety
///
/// `F` must be a function pointer type, and `address` null or a function of that type.
#[inline]
pub unsafe fn function<F>(address: *mut c_void) -> Option<F> {
    // SAFETY: the caller ensures that `F` is a function pointer, whose `Option` is an address with null for `None`.
    unsafe { mem::transmute_copy(&address) }
}
