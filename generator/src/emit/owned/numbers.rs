//! Writes the types of `owned` for flags and enumerations.

use crate::{
    emit::{
        attributes::{alias, shown_with},
        docs::Docs,
        tokens::{constant_value, ident},
    },
    plan::{
        Plan,
        owned::{
            Owned,
            numbers::{Member, NumberType},
        },
    },
};
use proc_macro2::TokenStream;
use quote::quote;

pub fn file(plan: &Plan<'_>, owned: &Owned<'_>) -> TokenStream {
    let all = || owned.catalog.numbers.values();
    let numbers = all().map(|own| number(plan, own));
    let markers = all().map(|number| ident(&number.name));
    quote! {
        //! A type for each group of flags or values.
        #![allow(non_upper_case_globals)]
        use super::{Enum, Flags, Group};
        use crate::{names, sys};

        #(#numbers)*

        mod groups { #(#[derive(PartialEq)] pub enum #markers {})* }
    }
}

fn number(plan: &Plan<'_>, number: &NumberType<'_>) -> TokenStream {
    let (name, raw, printer) = (ident(&number.name), &number.raw, ident(&number.printer));
    let (generic, what) = if number.is_bits { ("Flags", "flags") } else { ("Enum", "values") };
    let docs = Docs::new(format!("The {what} of `{}`.", number.group));
    let (generic, alias) = (ident(generic), alias(number.group, &number.name));
    let shown = shown_with(plan, &number.shown_with);
    let members = number.members.iter().map(|&Member { name, constant, summary, value }| {
        let docs = Docs::summarized(summary, format!("`{constant}`"));
        let name = ident(name);
        let value = constant_value(value);
        quote!(#docs pub const #name: Self = Self::from_raw(#value);)
    });
    quote! {
        #docs #alias #shown
        pub type #name = #generic<groups::#name>;

        impl #name { #(#members)* }

        impl Group for groups::#name {
            type Raw = #raw;
            #[inline]
            fn name(raw: Self::Raw) -> names::Name { names::#printer(raw) }
        }
    }
}
