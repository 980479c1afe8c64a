//! Writes the root file of the output: `lib.rs` for a crate, or `mod.rs` for a module.

use super::{
    attributes::{gate, gate_any},
    tokens::ident,
};
use crate::{
    plan::{Plan, sys::Flavor},
    support,
};
use proc_macro2::TokenStream;
use quote::quote;

pub fn file(plan: &Plan<'_>) -> TokenStream {
    let mut allowed = vec![quote!(clippy::too_many_arguments), quote!(clippy::type_complexity)];
    allowed.extend(plan.has_deprecated_names.then(|| quote!(deprecated)));
    allowed.extend(plan.package.is_none().then(|| quote!(dead_code, unused_imports)));
    let items = items(plan);
    // What `include!` brings can have no inner attributes, so each item gets its own.
    if plan.is_included {
        let allow = quote!(#[allow(#(#allowed,)* clippy::duplicated_attributes)]);
        return quote!(#(#allow #items)*);
    }
    let head = match plan.package {
        Some(_) => quote!(#![doc = include_str!("../README.md")] #![no_std]),
        None => quote! {
            //! OpenCL bindings, generated from the Khronos registry.
        },
    };
    quote! {
        #head
        #![cfg_attr(rustfmt, rustfmt_skip)]
        #![allow(#(#allowed),*)]
        #(#items)*
    }
}

fn items(plan: &Plan<'_>) -> Vec<TokenStream> {
    // A user's `cargo fmt` must leave the output as it is.
    let skip = quote!(rustfmt::skip);
    let mut items = vec![quote!(#[#skip] pub mod sys;)];
    if plan.sys.flavor == Flavor::Bare {
        return items;
    }
    let errors = quote!(error::{Error, Failure, Problem, Result, Version, status_names});
    let data = quote!(marshal::Data);
    let from_support = |path: TokenStream| quote!(pub use self::support::#path;);
    items.extend([
        quote!(#[#skip] pub mod properties;),
        quote!(#[#skip] pub mod query;),
        quote!(#[#skip] mod support;),
        from_support(errors),
        from_support(data),
        quote! { pub use ::bytemuck; },
    ]);
    items.extend(gate(plan.feature("half")).map(|gate| quote!(#gate pub use ::half;)));
    for (needed, item) in [
        (support::LIBRARY, from_support(quote! { {extension::Extension, library::Library} })),
        (support::LOADER, from_support(quote!(search::OpenError))),
        (support::NAMES, quote!(#[#skip] pub mod names;)),
        (support::ANSWER, quote!(#[#skip] pub mod implement;)),
        (support::NEXT, quote!(#[#skip] pub mod layer;)),
        (support::DESCRIPTORS, from_support(quote!(fd))),
        (support::DRIVER, quote!(#[#skip] mod capabilities;)),
        (support::DRIVER, quote! { pub use self::capabilities::Capabilities; }),
    ] {
        if let Some(features) = plan.support.get(&needed) {
            let gate = gate_any(features);
            items.push(quote!(#gate #item));
        }
    }
    items.extend(plan.owned.as_ref().map(|_| {
        let gate = gate(plan.feature("owned"));
        quote!(#gate #[#skip] pub mod owned;)
    }));
    items.extend(plan.modules.iter().map(|module| {
        let (gate, deprecation) = (gate(plan.feature(&module.name)), module.deprecation);
        let name = ident(&module.name);
        quote!(#gate #deprecation #[#skip] pub mod #name;)
    }));
    items
}
