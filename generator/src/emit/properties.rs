//! Writes the module `properties`, which has the builders of property lists.

use super::{
    attributes::{alias, gate},
    docs::Docs,
    markdown,
    tokens::{decimal, hexadecimal, ident},
};
use crate::plan::{
    Plan,
    lists::{Constructor, Conversion, List, Setter},
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

pub fn file(plan: &Plan<'_>) -> TokenStream {
    let imports = (!plan.lists.is_empty()).then(|| {
        quote! {
            #[allow(unused_imports)]
            use crate::{support::{prelude::{c_char, c_void}, properties::Rules}, sys};
        }
    });
    let lists = plan.lists.iter().map(|planned| list(plan, planned));
    quote! {
        //! Builders for property lists.
        //!
        //! Each kind of list has a marker and a builder, whose setters are named after the keys. A
        //! wrapper takes a builder or raw words: see [`PropertyList`].

        pub use crate::support::properties::{Kind, Properties, PropertyList};
        #imports
        #(#lists)*
    }
}

fn list(plan: &Plan<'_>, list: &List<'_>) -> TokenStream {
    let (marker, word, rules) = (ident(&list.facts.name), &list.word, rules(plan, list));
    let words = markdown::enumerate(&markdown::codes(&list.facts.words));
    let marker_docs = Docs::new(format!("Marks lists of {words}."));
    let builder_docs = Docs::new(format!("Builds a list of {words}."));
    let builder = format_ident!("{marker}Properties");
    let aliases = list.facts.words.iter().map(|word| alias(word, &builder.to_string()));
    let setters = list.setters.iter().map(setter);
    let setters = (!list.setters.is_empty()).then(|| quote!(impl #builder { #(#setters)* }));
    quote! {
        #marker_docs
        pub enum #marker {}

        impl Kind for #marker { type Word = #word; }

        impl Rules for #marker { #rules }

        #builder_docs
        #(#aliases)*
        pub type #builder = Properties<#marker>;

        #setters
    }
}

fn rules(plan: &Plan<'_>, list: &List<'_>) -> TokenStream {
    let named = |&(key, name): &(u64, &str)| {
        let key = hexadecimal(key);
        quote!((#key, #name))
    };
    let nested = list.nested.iter().map(|&(key, end)| {
        let (key, end) = (hexadecimal(key), decimal(end));
        quote!((#key, #end))
    });
    let (required, names) = (list.required.iter().map(named), list.keys.iter().map(named));
    let nested = (!list.nested.is_empty())
        .then(|| quote!(const NESTED: &'static [(u64, i64)] = &[#(#nested),*];));
    let required = (!list.required.is_empty())
        .then(|| quote!(const REQUIRED: &'static [(u64, &'static str)] = &[#(#required),*];));
    let names = (plan.has(crate::support::NAMES) && !list.keys.is_empty()).then(|| {
        let gate = gate(plan.feature("names"));
        quote!(#gate const NAMES: &'static [(u64, &'static str)] = &[#(#names),*];)
    });
    quote!(#nested #required #names)
}

fn setter(setter: &Setter<'_>) -> TokenStream {
    let Setter { property, provenance, key, ty, .. } = setter;
    let (name, key_name) = (ident(&setter.name), &property.key);
    let constructors = setter.constructors.iter().map(|constructor| {
        let Constructor { name: constructor, constant, path } = constructor;
        let docs = Docs::new(format!("A list in which `{key_name}` is `{constant}`."));
        let constructor = ident(constructor);
        quote!(#docs #[inline] pub fn #constructor() -> Self { Self::new().#name(#path) })
    });
    let word = match setter.conversion {
        Conversion::FromBool => quote!(value.into()),
        Conversion::Cast => quote!(value as _),
        Conversion::FromHandle => quote!(value.as_raw() as _),
        Conversion::FromFloat => quote!(value.to_bits() as _),
        Conversion::FromFunction => quote!(value as usize as _),
    };
    let (param, body) = match property.end {
        Some(_) => (
            quote!(values: &[#ty]),
            quote!(self.with_list(#key as _, values.iter().map(|&value| #word))),
        ),
        None => (quote!(value: #ty), quote!(self.with(#key as _, #word))),
    };
    let mut docs = setter_docs(setter);
    docs.bullets(setter.duties.iter().map(|duty| markdown::plain(duty)));
    let (alias, deprecation) = (alias(key_name, &setter.name), provenance.deprecation);
    quote! {
        #(#constructors)*

        #docs #alias #deprecation
        #[inline]
        #[must_use]
        pub fn #name(self, #param) -> Self { #body }
    }
}

/// The start of a setter's docs, here and in `owned`.
pub fn setter_docs(Setter { property, provenance, .. }: &Setter<'_>) -> Docs {
    let required = if property.required { ", which every list needs" } else { "" };
    let origin = markdown::origin(provenance);
    Docs::summarized(provenance.summary, format!("Sets `{}`{required}. {origin}", property.key))
}
