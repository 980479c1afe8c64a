//! Writes the structs of `sys` for handles and for opaque types.

use crate::plan::sys::Flavor;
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

pub fn handle(name: &Ident, flavor: Flavor) -> TokenStream {
    let markers = (flavor == Flavor::WithSupport).then(|| {
        quote! {
            unsafe impl Zeroable for #name {}
            unsafe impl Pod for #name {}
            unsafe impl Plain for #name {}
        }
    });
    let eq = super::aggregates::eq(name);
    quote! {
        #[repr(transparent)]
        #[derive(Clone, Copy, Debug, PartialEq, Hash)]
        pub struct #name(*mut c_void);
        #eq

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

        unsafe impl Send for #name {}
        unsafe impl Sync for #name {}
        #markers
    }
}
