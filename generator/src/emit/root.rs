//! The root of the output, and the module `support`.

use super::{
    docs::{self, Docs},
    ident,
    render::render,
};
use crate::{
    plan::{Module, Plan},
    support::{self, Support},
};
use clbind_registry::Version;
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use std::ffi::CString;

pub const ROOT: &str = "lib.rs";
/// The newest core version that every library exports; Apple's stops there.
const LINKED_VERSION: Version = Version { major: 1, minor: 2, patch: None };

/// A module for an existing crate has no features of its own.
pub fn feature_gate(plan: &Plan<'_>, feature: &str) -> Option<TokenStream> {
    (!plan.selection.module).then(|| quote!(#[cfg(feature = #feature)]))
}

/// Keeps what only some modules use out of a build that has none of them.
pub fn any_module_gate(plan: &Plan<'_>, uses: impl Fn(&Module<'_>) -> bool) -> Option<TokenStream> {
    let users = plan.modules.iter().filter(|module| !plan.selection.module && uses(module));
    match &users.map(|module| &module.name).collect::<Vec<_>>()[..] {
        [] => None,
        [feature] => feature_gate(plan, feature),
        features => Some(quote!(#[cfg(any(#(feature = #features),*))])),
    }
}

pub fn c_string(name: &str) -> Literal {
    Literal::c_string(&CString::new(name).expect("an identifier has no NUL"))
}

pub fn files(plan: &Plan<'_>) -> Vec<(String, String)> {
    let copies = plan
        .support
        .iter()
        .map(|file| (format!("support/{}.rs", file.name), file.text.replace("\r\n", "\n")));
    let generated = [
        (ROOT, root(plan)),
        ("support/mod.rs", support_index(plan)),
        ("support/tables.rs", tables(plan)),
    ];
    copies.chain(generated.map(|(path, tokens)| (path.to_owned(), render(tokens)))).collect()
}

fn root(plan: &Plan<'_>) -> TokenStream {
    let header = match plan.selection.module {
        true => quote! {
            //! OpenCL bindings, generated from the Khronos registry.
            #![allow(dead_code, unused_imports)]
        },
        false => quote! {
            #![doc = include_str!("../README.md")]
            #![no_std]
        },
    };
    let keeps_deprecated = plan
        .items
        .iter()
        .map(|item| &item.name)
        .chain(plan.modules.iter().map(|module| &module.interfaces[0].name))
        .any(|name| plan.model.deprecated(name).is_some());
    let allow_deprecated = keeps_deprecated.then(|| quote!(#![allow(deprecated)]));
    let modules = plan.modules.iter().map(|module| {
        let (gate, name) = (feature_gate(plan, &module.name), ident(&module.name));
        let deprecated = docs::deprecated(plan.model, &module.interfaces[0].name);
        quote! { #gate #deprecated #[rustfmt::skip] pub mod #name; }
    });
    let library = plan.has(support::LIBRARY).then(|| {
        quote!(
            pub use self::support::{extension::Extension, library::Library};
        )
    });
    let loader = plan.has(support::LOADER).then(|| {
        let gate = feature_gate(plan, "loader");
        quote!(#gate pub use self::support::loader::OpenError;)
    });
    quote! {
        #header
        #![cfg_attr(rustfmt, rustfmt_skip)]
        #![allow(clippy::too_many_arguments, clippy::type_complexity)]
        #allow_deprecated

        #[rustfmt::skip]
        pub mod properties;
        #[rustfmt::skip]
        pub mod query;
        #[rustfmt::skip]
        mod support;
        #[rustfmt::skip]
        pub mod sys;
        pub use self::support::error::{Error, Failure, Problem, Result, Version, status_names};
        pub use self::support::marshal::Data;
        #library
        #loader
        #(#modules)*
    }
}

fn support_index(plan: &Plan<'_>) -> TokenStream {
    let gate = |file: Support| match file {
        support::LINK | support::LOADER => feature_gate(plan, file.name),
        _ => any_module_gate(plan, |module| module.support().any(|needed| needed == file)),
    };
    let modules = plan.support.iter().map(|file| {
        let (gate, name) = (gate(*file), ident(file.name));
        quote!(#gate pub mod #name;)
    });
    let optional = [
        (support::EXTENSION, quote!(extension::{Extension, Revisions})),
        (support::EXTENT, quote!(extent::Extent)),
        (support::HOST, quote!(host::{HostForms, listed_flags})),
        (support::IMAGE, quote!(image::Shape)),
        (support::LIBRARY, quote!(library::Library)),
        (support::OWNER, quote!(owner::{Owner, platform_of})),
        (support::PLATFORM, quote!(platform::Platform)),
    ];
    let optional = optional.into_iter().filter(|(file, _)| plan.has(*file)).map(|(file, path)| {
        let gate = gate(file);
        quote!(#gate pub use super::#path;)
    });
    quote! {
        //! What the wrappers are made of. Which parts are used depends on the modules that are compiled.
        #![allow(dead_code, unused_imports)]

        #(#modules)*
        mod tables;

        /// What generated modules name without a path.
        pub mod prelude {
            extern crate alloc;
            pub use super::{call::Call, error::{Failure, Result, Version}, marshal::{self, Data}};
            pub use super::{properties::PropertyList, query::{Input, Key, Plain, Reply, zeroed}};
            #(#optional)*
            pub use alloc::{borrow::Cow, string::String, vec::Vec};
            pub use bytemuck::{NoUninit, Pod, Zeroable};
            pub use core::{ffi::{CStr, c_char, c_void}, ptr};
        }
    }
}

/// The tables cover the whole registry: drivers use all of it, whatever is selected.
fn tables(plan: &Plan<'_>) -> TokenStream {
    let model = plan.model;
    let value = |name: &str| model.constant(name).and_then(|constant| constant.value.integer());
    let is_status = |name: &str| {
        model.constant(name).is_some_and(|constant| constant.is_status)
            && model.deprecated(name).is_none()
    };
    let mut statuses: Vec<_> =
        model.registry().items.values().filter(|item| is_status(&item.name)).collect();
    statuses.sort_by_key(|item| item.order);
    let statuses = statuses.iter().map(|item| {
        let (status, name) = (value(&item.name).map(Literal::i128_unsuffixed), &item.name);
        quote!((#status, #name))
    });
    let flags: Vec<&str> = model.retaining_flags().collect();
    let mask =
        hexadecimal(flags.iter().filter_map(|flag| value(flag)).fold(0, |mask, flag| mask | flag));
    let flags: Vec<String> = flags.iter().map(|flag| format!("`{flag}`")).collect();
    let mask_docs = Docs::new(format!(
        "The flags with which a driver keeps a host pointer: {}.",
        docs::enumerate(&flags)
    ));
    let linked = plan.has(support::LINK).then(|| linked_address(plan));
    quote! {
        //! Facts from the registry that the support code looks up.

        /// Every registered status.
        pub static STATUS_NAMES: &[(i32, &str)] = &[#(#statuses),*];

        #mask_docs
        pub const RETAINING_FLAGS: u64 = #mask;

        #linked
    }
}

pub fn hexadecimal(value: i128) -> Literal {
    format!("{:#X}", value as u64).parse().expect("a number is a literal")
}

fn linked_address(plan: &Plan<'_>) -> TokenStream {
    let arms = plan.core_commands().filter(|(_, _, version)| *version <= LINKED_VERSION).map(
        |(item, _, _)| {
            let (text, name) = (Literal::byte_string(item.name.as_bytes()), ident(&item.name));
            quote!(#text => crate::sys::#name as _)
        },
    );
    let gate = feature_gate(plan, "link");
    quote! {
        /// The address of a function that every OpenCL library exports.
        #gate
        #[inline]
        pub fn linked_address(name: &core::ffi::CStr) -> Option<*mut core::ffi::c_void> {
            Some(match name.to_bytes() {
                #(#arms,)*
                _ => return None,
            })
        }
    }
}
