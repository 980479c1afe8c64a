//! The structs that the vector types share.

use super::{docs::Docs, file::File};
use proc_macro2::Literal;
use quote::{format_ident, quote};

pub fn layout(file: &mut File, size: u32, is_bare: bool) {
    let docs = Docs::new(format!("The struct behind the vector types of {size} bytes."));
    let (name, size) = (format_ident!("Aligned{size}"), Literal::u32_unsuffixed(size));
    file.docs(&docs).code(quote! {
        #[repr(C, align(#size))]
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct #name<T, const LANES: usize> {
            /// The lanes.
            pub s: [T; LANES],
        }
    });
    file.code(match is_bare {
        true => quote! {
            impl<T: Copy + Default, const LANES: usize> Default for #name<T, LANES> {
                #[inline]
                fn default() -> Self { Self { s: [T::default(); LANES] } }
            }
        },
        false => quote! {
            impl<T: Zeroable, const LANES: usize> Default for #name<T, LANES> {
                #[inline]
                fn default() -> Self { Self::zeroed() }
            }

            unsafe impl<T: Zeroable, const LANES: usize> Zeroable for #name<T, LANES> {}
            unsafe impl<T: Plain, const LANES: usize> Plain for #name<T, LANES> {}
        },
    });
}
