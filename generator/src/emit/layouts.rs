//! The types of `sys` that have a layout of their own: handles and opaque types.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub fn opaque(name: &Ident) -> TokenStream {
    quote! {
        #[repr(C)]
        pub struct #name {
            _opaque: [u8; 0],
            _foreign: core::marker::PhantomData<(*mut u8, core::marker::PhantomPinned)>,
        }
    }
}

/// Derived, it would check each field again, which slows the build.
pub fn clone(name: &Ident) -> TokenStream {
    quote! {
        impl Clone for #name {
            #[inline]
            fn clone(&self) -> Self { *self }
        }
    }
}

pub fn handle(name: &Ident, is_bare: bool) -> TokenStream {
    let markers = (!is_bare).then(|| {
        quote! {
            unsafe impl Zeroable for #name {}
            unsafe impl Pod for #name {}
            unsafe impl Plain for #name {}
        }
    });
    let clone = clone(name);
    quote! {
        #[repr(transparent)]
        #[derive(Copy, Debug, PartialEq, Hash)]
        pub struct #name(*mut c_void);

        impl #name {
            /// The null handle.
            pub const NULL: Self = Self(core::ptr::null_mut());

            /// Takes a handle from C or another binding.
            #[inline]
            pub const fn from_raw(raw: *mut c_void) -> Self { Self(raw) }

            /// The handle for C or another binding.
            #[inline]
            pub const fn as_raw(self) -> *mut c_void { self.0 }

            /// Whether it is the null handle.
            #[inline]
            pub fn is_null(self) -> bool { self.0.is_null() }

            /// Views another binding's handles as these, without copying.
            #[inline]
            pub const fn from_raw_slice(raw: &[*mut c_void]) -> &[Self] {
                unsafe { &*(raw as *const [*mut c_void] as *const [Self]) }
            }

            /// Views these handles as another binding's, without copying.
            #[inline]
            pub const fn as_raw_slice(handles: &[Self]) -> &[*mut c_void] {
                unsafe { &*(handles as *const [Self] as *const [*mut c_void]) }
            }
        }

        impl Default for #name {
            #[inline]
            fn default() -> Self { Self::NULL }
        }

        #clone
        impl Eq for #name {}
        unsafe impl Send for #name {}
        unsafe impl Sync for #name {}
        #markers
    }
}
