//! The vector types. Those of one size share a struct, because one for each slows every build.

use super::{docs::Docs, ident, layouts::heading};
use clbind_registry::{Item, Model, c::Primitive};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Vectors {
    sizes: BTreeSet<u32>,
    /// Two C names can be one Rust type, which must get its traits once.
    shapes: Vec<(Option<Primitive>, u32)>,
}

impl Vectors {
    pub fn alias(&mut self, model: &Model, item: &Item, element: &str, lanes: u32) -> TokenStream {
        let primitive = model.registry().primitive(element);
        let size = match primitive {
            Some(Primitive::Int { bits, .. }) => lanes * bits / 8,
            Some(Primitive::Float) => lanes * 4,
            _ => lanes * 8,
        };
        let what = format!(
            "{lanes} lanes of `{element}` in the field `s`, aligned to their {size} bytes."
        );
        let (heading, name, element) =
            (heading(model, item, &what), ident(&item.name), ident(element));
        let is_new = !self.shapes.contains(&(primitive, lanes));
        let pod = is_new.then(|| quote!(unsafe impl Pod for #name {}));
        self.shapes.push((primitive, lanes));
        self.sizes.insert(size);
        let (layout, lanes) = (format_ident!("Aligned{size}"), Literal::u32_unsuffixed(lanes));
        quote! { #heading pub type #name = #layout<#element, #lanes>; #pod }
    }

    pub fn layouts(self) -> impl Iterator<Item = TokenStream> {
        self.sizes.into_iter().map(layout)
    }
}

fn layout(size: u32) -> TokenStream {
    let docs = Docs::new(format!("The struct behind the vector types of {size} bytes."));
    let (name, size) = (format_ident!("Aligned{size}"), Literal::u32_unsuffixed(size));
    quote! {
        #docs
        #[repr(C, align(#size))]
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct #name<T, const LANES: usize> {
            /// The lanes.
            pub s: [T; LANES],
        }

        impl<T: Zeroable, const LANES: usize> Default for #name<T, LANES> {
            #[inline]
            fn default() -> Self { Self::zeroed() }
        }

        unsafe impl<T: Zeroable, const LANES: usize> Zeroable for #name<T, LANES> {}
        unsafe impl<T: Plain, const LANES: usize> Plain for #name<T, LANES> {}
    }
}
