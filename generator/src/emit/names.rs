//! Writes the module `names`, which prints and parses constants by name.

use super::{
    docs::Docs,
    tokens::{constant_value, ident},
};
use crate::plan::groups::NamedGroup;
use proc_macro2::TokenStream;
use quote::quote;

pub fn file(groups: &[NamedGroup<'_>]) -> TokenStream {
    let (printers, parsers) = (groups.iter().map(printer), groups.iter().map(parser));
    let tables = groups.iter().map(table);
    quote! {
        //! Prints enumerations, bit fields, keys and statuses by name, and reads them back.
        //!
        //! Each function is called after a C type; statuses are `cl_int`. Values whose type has
        //! other uses too have a function that is called after their struct or extension.
        #![allow(non_snake_case, non_upper_case_globals, unused_imports)]
        pub use crate::support::{error::causes, names::Name};
        use crate::{support::names::Group, sys};

        #(#printers)*

        /// Reads what a [`Name`] prints. It gives `None` for a name of another type, or a number
        /// that does not fit.
        pub mod parse {
            use super::{groups, sys};
            #(#parsers)*
        }

        mod groups {
            use super::Group;
            #(#tables)*
        }
    }
}

fn printer(NamedGroup { function, group, ty, is_bits, .. }: &NamedGroup<'_>) -> TokenStream {
    let what = if *is_bits { "the bits of a" } else { "a" };
    let (docs, function) = (Docs::new(format!("Names {what} `{group}`.")), ident(function));
    quote! {
        #docs
        #[inline]
        pub fn #function(value: #ty) -> Name { Name { group: groups::#function, value: value as i128 } }
    }
}

fn parser(NamedGroup { function, group, ty, .. }: &NamedGroup<'_>) -> TokenStream {
    let (docs, function) = (Docs::new(format!("Reads a `{group}`.")), ident(function));
    quote! {
        #docs
        #[inline]
        pub fn #function(text: &str) -> Option<#ty> { groups::#function.parse(text) }
    }
}

/// It is a constant, since a static would be compiled into the library whether a program uses it or not.
fn table(NamedGroup { function, is_bits, is_signed, members, .. }: &NamedGroup<'_>) -> TokenStream {
    let members = members.iter().map(|&(value, name)| {
        let value = constant_value(value);
        quote!((#value, #name))
    });
    let function = ident(function);
    quote! {
        pub const #function: &Group =
            &Group { is_bits: #is_bits, is_signed: #is_signed, members: &[#(#members),*] };
    }
}
