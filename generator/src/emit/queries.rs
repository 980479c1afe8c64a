//! Writes the typed query keys, and the module `query`, whose marker types say which object a key is for.

use super::{attributes::alias, docs::Docs, markdown, tokens::ident};
use crate::plan::{
    Plan,
    module::{QueryInput, QueryKey},
    types::RustCode,
};
use proc_macro2::TokenStream;
use quote::quote;

pub fn markers(plan: &Plan<'_>) -> TokenStream {
    let markers = plan.query_objects.iter().map(|(key_type, name)| {
        let docs = Docs::new(format!("Marks the keys of type `{key_type}`."));
        let (alias, name) = (alias(key_type, name), ident(name));
        quote!(#docs #alias pub enum #name {})
    });
    quote! {
        //! Typed keys for the `clGet*Info` commands.
        //!
        //! The keys themselves are constants in the `info` module of the core API and of each
        //! extension. A key's first type parameter is one of the markers here, so the key of one
        //! object does not compile with the query of another.

        pub use crate::support::query::{Input, Key, Reply};
        #(#markers)*
    }
}

/// The contents of a module `info`.
pub fn keys(keys: &[QueryKey<'_>]) -> TokenStream {
    let keys = keys.iter().map(|own| key(own, &own.name, &own.value));
    quote! {
        //! Typed keys for `clGet*Info` commands.
        #![allow(non_upper_case_globals)]
        use super::*;
        #(#keys)*
    }
}

/// The constant for `key`, under this name and with this type of answer.
pub fn key(key: &QueryKey<'_>, name: &str, value: &RustCode) -> TokenStream {
    let QueryKey { query, provenance, object, constant, .. } = key;
    let (input, takes) = match key.input {
        None => (None, ""),
        Some(QueryInput::One) => (Some(quote!(usize)), " It takes a number."),
        Some(QueryInput::Many) => (Some(quote!([usize])), " It takes a slice of numbers."),
    };
    let construction = match &key.sizes {
        Some(sizes) => quote!(Key::with_sizes(#constant, #sizes as _)),
        None => quote!(Key::of(#constant)),
    };
    let origin = markdown::origin(provenance);
    let text = format!("`{}`: `{}`.{takes} {origin}", query.key, query.result);
    let mut docs = Docs::summarized(provenance.summary, text);
    if query.may_be_empty {
        docs.paragraph("The reply may be empty, which is an error unless the key is made [`optional`](Key::optional).");
    }
    docs.bullets(key.duties.iter().map(|duty| markdown::plain(duty)));
    let (alias, deprecation) = (alias(&query.key, name), provenance.deprecation);
    let (name, object) = (ident(name), ident(object));
    quote! {
        #docs #alias #deprecation
        pub const #name: Key<query::#object, #value, #input> = #construction;
    }
}
