//! Writes the structs, such as `Aligned16`, that all vector types of one size share.

use super::{docs::Docs, tokens::decimal};
use crate::plan::sys::Flavor;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

pub fn layout(size: u32, flavor: Flavor) -> TokenStream {
    let docs = Docs::new(format!("The struct behind the vector types of {size} bytes."));
    let has_four_lanes = (4..=32).contains(&size);
    let (name, size) = (format_ident!("Aligned{size}"), decimal(size));
    let three = has_four_lanes.then(|| {
        quote! {
            /// A vector of three lanes is one of four, whose last is zero here.
            impl<T: Default> From<[T; 3]> for #name<T, 4> {
                fn from([x, y, z]: [T; 3]) -> Self { Self { s: [x, y, z, T::default()] } }
            }

            impl<T> From<#name<T, 4>> for [T; 3] {
                fn from(#name { s: [x, y, z, _] }: #name<T, 4>) -> Self { [x, y, z] }
            }
        }
    });
    let zeros = match flavor {
        Flavor::Bare => quote! {
            impl<T: Copy + Default, const LANES: usize> Default for #name<T, LANES> {
                #[inline]
                fn default() -> Self { Self { s: [T::default(); LANES] } }
            }
        },
        Flavor::WithSupport => quote! {
            impl<T: Zeroable, const LANES: usize> Default for #name<T, LANES> {
                #[inline]
                fn default() -> Self { Self::zeroed() }
            }

            unsafe impl<T: Zeroable, const LANES: usize> Zeroable for #name<T, LANES> {}
            unsafe impl<T: Plain, const LANES: usize> Plain for #name<T, LANES> {}
        },
    };
    quote! {
        #docs
        #[repr(C, align(#size))]
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct #name<T, const LANES: usize> {
            /// The lanes.
            pub s: [T; LANES],
        }

        impl<T, const LANES: usize> From<[T; LANES]> for #name<T, LANES> {
            fn from(s: [T; LANES]) -> Self { Self { s } }
        }

        impl<T, const LANES: usize> From<#name<T, LANES>> for [T; LANES] {
            fn from(vector: #name<T, LANES>) -> Self { vector.s }
        }

        impl<T, const LANES: usize> core::ops::Index<usize> for #name<T, LANES> {
            type Output = T;
            fn index(&self, lane: usize) -> &T { &self.s[lane] }
        }

        impl<T, const LANES: usize> core::ops::IndexMut<usize> for #name<T, LANES> {
            fn index_mut(&mut self, lane: usize) -> &mut T { &mut self.s[lane] }
        }

        #three
        #zeros
    }
}
