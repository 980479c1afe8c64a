//! The modules `properties` and `query`, whose types all the other modules share.

use super::{
    docs::{self, Docs},
    ident,
    render::render,
    root::hexadecimal,
    types::Types,
};
use crate::{
    names,
    plan::{
        Plan,
        keys::{Encoding, List, Setter},
    },
};
use clbind_registry::Model;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

pub fn files(plan: &Plan<'_>) -> [(String, String); 2] {
    [
        ("properties.rs".to_owned(), render(properties(plan))),
        ("query.rs".to_owned(), render(query(plan))),
    ]
}

fn query(plan: &Plan<'_>) -> TokenStream {
    let objects = plan.query_objects.iter().map(|key_type| {
        let (docs, name) = (
            Docs::new(format!("Marks the keys of type `{key_type}`.")),
            ident(&names::query_object(key_type)),
        );
        let alias = (name != key_type).then(|| quote!(#[doc(alias = #key_type)]));
        quote! { #docs #alias pub enum #name {} }
    });
    quote! {
        //! Typed keys for the `clGet*Info` commands.
        //!
        //! The keys themselves are constants in the `info` module of the core API and of each
        //! extension. A key's first type parameter is one of the markers here, so the key of one
        //! object does not compile with the query of another.

        pub use crate::support::query::{Input, Key, Reply};
        #(#objects)*
    }
}

fn properties(plan: &Plan<'_>) -> TokenStream {
    let lists = plan.lists.iter().map(|list| self::list(plan.model, list));
    let imports = (!plan.lists.is_empty()).then(|| {
        quote! {
            #[allow(unused_imports)]
            use crate::{support::{prelude::{c_char, c_void}, properties::Rules}, sys};
        }
    });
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

fn list(model: &Model, list: &List<'_>) -> TokenStream {
    let facts = list.facts;
    let (marker, builder) = (ident(&facts.name), format_ident!("{}Properties", facts.name));
    let words: Vec<String> = facts.words.iter().map(|word| format!("`{word}`")).collect();
    let marker_docs = Docs::new(format!("Marks lists of {}.", docs::enumerate(&words)));
    let builder_docs = Docs::new(format!("Builds a list of {}.", docs::enumerate(&words)));
    let (aliases, word) = (&facts.words, Types::outside_sys(model).named(&facts.words[0]));
    let value = |name: &str| {
        model
            .constant(name)
            .and_then(|constant| constant.value.integer())
            .expect("keys are integers")
    };
    // Raw words may hold any registered key, so the rules have even those that are not selected.
    let nested: Vec<TokenStream> = facts
        .keys
        .iter()
        .filter_map(|property| {
            let (key, end) = (
                hexadecimal(value(&property.key)),
                Literal::i64_unsuffixed(value(property.end.as_ref()?) as i64),
            );
            Some(quote!((#key, #end)))
        })
        .collect();
    let required: Vec<TokenStream> = facts
        .keys
        .iter()
        .filter(|property| property.required)
        .map(|property| {
            let (key, name) = (hexadecimal(value(&property.key)), &property.key);
            quote!((#key, #name))
        })
        .collect();
    let nested = (!nested.is_empty())
        .then(|| quote!(const NESTED: &'static [(u64, i64)] = &[#(#nested),*];));
    let required = (!required.is_empty())
        .then(|| quote!(const REQUIRED: &'static [(u64, &'static str)] = &[#(#required),*];));
    let setters = list.setters.iter().map(|setter| self::setter(model, setter));
    let setters = (!list.setters.is_empty()).then(|| quote!(impl #builder { #(#setters)* }));
    quote! {
        #marker_docs
        pub enum #marker {}

        impl Kind for #marker { type Word = #word; }

        impl Rules for #marker { #nested #required }

        #builder_docs
        #(#[doc(alias = #aliases)])*
        pub type #builder = Properties<#marker>;

        #setters
    }
}

fn setter(model: &Model, setter: &Setter<'_>) -> TokenStream {
    let types = Types::outside_sys(model);
    let property = setter.property;
    let (name, key_name, key) = (ident(&setter.name), &property.key, types.named(&property.key));
    let (ty, word) = match setter.encoding {
        Encoding::Bool => (quote!(bool), quote!(value.into())),
        Encoding::Cast => (types.of(&property.value), quote!(value as _)),
        Encoding::Handle => (types.of(&property.value), quote!(value.as_raw() as _)),
        Encoding::Float => (types.of(&property.value), quote!(value.to_bits() as _)),
        Encoding::Callback => {
            (types.required_callback(&property.value), quote!(value as usize as _))
        }
    };
    let (param, body) = match property.end {
        Some(_) => (
            quote!(values: &[#ty]),
            quote!(self.with_list(#key as _, values.iter().map(|&value| #word))),
        ),
        None => (quote!(value: #ty), quote!(self.with(#key as _, #word))),
    };
    let constructors = property.constructors.iter().map(|(constructor, value)| {
        let docs = Docs::new(format!("A list in which `{key_name}` is `{value}`."));
        let (constructor, value) = (ident(constructor), types.named(value));
        quote! { #docs #[inline] pub fn #constructor() -> Self { Self::new().#name(#value) } }
    });
    let required = if property.required { ", which every list needs" } else { "" };
    let mut docs =
        Docs::new(format!("Sets `{key_name}`{required}. {}", docs::origin(model, key_name)));
    docs.bullets(&docs::duties(model, key_name));
    let deprecated = docs::deprecated(model, key_name);
    quote! {
        #(#constructors)*

        #docs
        #[doc(alias = #key_name)]
        #deprecated
        #[inline]
        #[must_use]
        pub fn #name(self, #param) -> Self { #body }
    }
}
