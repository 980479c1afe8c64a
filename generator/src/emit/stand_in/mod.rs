//! A crate with another `-sys` crate's interface.

mod found;
mod package;

use super::{
    attributes::when,
    docs::Docs,
    file,
    items::{item, linked},
    manifest, origin, support,
    tokens::ident,
    vectors,
};
use crate::{
    plan::{
        stand_in::{StandIn, lookup::Lookup, modules::Module},
        sys::Flavor,
    },
    support::STAND_IN,
};
use clbind_registry::api::Step;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::collections::BTreeMap;

pub fn files(plan: &StandIn<'_>) -> BTreeMap<String, String> {
    let root_file =
        |tokens| ("lib.rs".to_owned(), origin::comment(&plan.origin) + &file::text(tokens));
    let mut sources = vec![root_file(root(plan))];
    sources.extend(plan.modules.iter().map(|(name, planned)| {
        (format!("{}.rs", file_name(name)), file::text(module(plan, name, planned)))
    }));
    if let Some(lookup) = &plan.lookup {
        sources.push(("support/mod.rs".to_owned(), file::text(support_index())));
        sources.push(("support/api.rs".to_owned(), file::text(api(lookup))));
        sources.extend(STAND_IN.map(support::copy));
    }
    let (package, inner) = (&plan.package, plan.package.inner_crate.as_deref());
    let folder = inner.map_or("src".to_owned(), |_| format!("{}/src", package::INNER));
    let own = sources.into_iter().map(|(path, text)| (format!("{folder}/{path}"), text));
    let outer = inner.map(|inner| root_file(outer_root(inner, &package.from_libc)));
    let outer = outer.map(|(path, text)| (format!("src/{path}"), text));
    let sources = own.chain(outer).chain(package::build_script(package));
    let sources = sources.map(|(path, text)| (path, origin::marked(&text)));
    sources.chain(package::files(package)).chain(manifest::licences()).collect()
}

/// The items of the crate's root are in the file of a private module.
fn file_name(module: &str) -> &str {
    if module.is_empty() { "root" } else { module }
}

/// The root of a crate that re-exports libc, and has all else from an inner crate.
fn outer_root(inner: &str, from_libc: &[String]) -> TokenStream {
    let (inner, names) =
        (ident(&inner.replace('-', "_")), from_libc.iter().map(|name| ident(name)));
    quote! {
        #![doc = include_str!("../README.md")]
        #![no_std]
        #![cfg_attr(rustfmt, rustfmt_skip)]
        pub extern crate libc;
        pub use libc::{#(#names),*};
        pub use #inner::*;
    }
}

fn root(plan: &StandIn<'_>) -> TokenStream {
    let docs = match plan.package.inner_crate {
        Some(_) => Docs::new("All of the crate around this one that does not need libc.").inner(),
        None => quote!(#![doc = include_str!("../README.md")]),
    };
    let modules = plan.modules.keys().filter(|name| !name.is_empty()).map(|name| ident(name));
    let support = plan.lookup.iter().map(|lookup| when(&lookup.when));
    quote! {
        #docs
        #![no_std]
        #![cfg_attr(rustfmt, rustfmt_skip)]
        #![allow(non_camel_case_types, non_snake_case, non_upper_case_globals, unused_imports)]
        #![allow(clashing_extern_declarations, deprecated)]
        #![allow(clippy::approx_constant, clippy::too_many_arguments, clippy::type_complexity)]
        #![allow(clippy::missing_safety_doc, clippy::unnecessary_cast, clippy::upper_case_acronyms)]
        mod root;
        pub use root::*;
        #(pub mod #modules;)*
        #(#support mod support;)*
    }
}

fn module(plan: &StandIn<'_>, name: &str, module: &Module<'_>) -> TokenStream {
    let (docs, vector_sizes) = match name {
        "" => ("What stands in the crate's root.", Some(&plan.vector_sizes)),
        _ => ("Declarations from the Khronos registry.", None),
    };
    let docs = Docs::new(docs).inner();
    let others = plan.modules.keys().filter(|other| *other != name);
    let others = others.map(|other| ident(file_name(other)));
    let lookup = plan.lookup.iter().filter(|_| !module.found.is_empty());
    let lookup = lookup.map(|lookup| when(&lookup.when));
    let reexports = module.reexports.iter().map(|(conditions, paths)| {
        let (when, paths) = (when(conditions), paths.iter());
        quote!(#when pub use crate::{#(#paths),*};)
    });
    let items = module.items.iter().map(|planned| item(planned, Flavor::Bare));
    let layouts =
        vector_sizes.into_iter().flatten().map(|size| vectors::layout(*size, Flavor::Bare));
    let linked = (!module.linked.is_empty()).then(|| {
        let (when, functions) = (when(&module.links_when), linked(&module.linked, "Linked."));
        quote!(#when #functions)
    });
    let found = module.found.iter().map(found::function);
    quote! {
        #docs
        use core::ffi::{c_char, c_void};
        use crate::{#(#others::*),*};
        #(#lookup use crate::support::{api, lookup, servers};)*
        #(#reexports)*
        #(#items)*
        #(#layouts)*
        #linked
        #(#found)*
    }
}

fn support_index() -> TokenStream {
    let modules = STAND_IN.map(|file| ident(file.name));
    quote! {
        //! How a function finds its driver.
        #![allow(dead_code)]
        pub mod api;
        #(pub mod #modules;)*
    }
}

fn api(lookup: &Lookup<'_>) -> TokenStream {
    let constants = lookup.constants.iter().map(|constant| item(constant, Flavor::Bare));
    let routes = lookup.routes.iter().map(|(handle, steps)| {
        let docs = Docs::new(format!("The queries that lead from a `{handle}` to its platform."));
        let (name, steps) = (format_ident!("FROM_{handle}"), steps.iter().map(step));
        quote!(#docs pub const #name: &[Step] = &[#(#steps),*];)
    });
    let linked = linked(&lookup.linked, "Linked.");
    quote! {
        //! What the lookup takes from the registry.
        use core::ffi::{c_char, c_void};
        #(#constants)*
        #(#routes)*
        #linked

        /// The most devices that a context may have. We need only the first, but a driver wants room for all.
        pub const MANY: usize = 256;

        /// A query that leads from an object towards its platform, such as from a queue to its device.
        pub struct Step {
            pub query: unsafe extern "system" fn(*mut c_void, u32, usize, *mut c_void, *mut usize) -> i32,
            pub key: u32,
            /// How many handles the reply may have.
            pub room: usize,
        }
    }
}

fn step(Step { command, key, is_array, .. }: &Step<'_>) -> TokenStream {
    let (command, key) = (ident(command), ident(key));
    let room = if *is_array { quote!(MANY) } else { quote!(1) };
    quote!(Step { query: #command, key: #key, room: #room })
}
