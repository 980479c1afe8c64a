//! Writes a stand-in: a crate that has another `-sys` crate's interface.

mod functions;
mod package;
mod support;

use super::{
    attributes::when,
    docs::Docs,
    file,
    items::{item, linked},
    manifest, origin,
    tokens::ident,
    vectors,
};
use crate::plan::{
    stand_in::{StandIn, modules::Module, package::Package},
    sys::Flavor,
};
use package::Inner;
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeMap;

/// The text of each file, by its path.
type Files = BTreeMap<String, String>;

pub fn files(plan: &StandIn<'_>) -> Files {
    with_own_sources(plan, sources(plan))
}

/// The files of several stand-ins, each in a folder of its own. If some would have the same sources, one has them and
/// the others re-export it.
pub fn side_by_side(plans: &[StandIn<'_>]) -> Files {
    let (mut files, mut written) = (Files::new(), Vec::<(&Package<'_>, Files)>::new());
    // A crate with an inner one goes first. That has no `links`, so it suits any neighbour.
    let (with_inner, others): (Vec<_>, Vec<_>) =
        plans.iter().partition(|plan| plan.package.inner_crate.is_some());
    for plan in with_inner.into_iter().chain(others) {
        let (package, sources) = (&plan.package, sources(plan));
        let same = written.iter().find(|(other, theirs)| {
            (&other.features, other.loader, theirs) == (&package.features, package.loader, &sources)
        });
        let own = match same {
            Some((other, _)) => packaging(plan, Some(&Inner::beside(other))),
            None => {
                written.push((package, sources.clone()));
                with_own_sources(plan, sources)
            }
        };
        let folder = package.folder();
        files.extend(own.into_iter().map(|(path, text)| (format!("{folder}/{path}"), text)));
    }
    files
}

/// The declarations and their support code, without the root file.
fn sources(plan: &StandIn<'_>) -> Files {
    let modules = plan.modules.iter().map(|(name, planned)| {
        (format!("{}.rs", file_name(name)), file::text(module(plan, name, planned)))
    });
    let loaded = plan.modules.iter().map(|(name, module)| (file_name(name), &module.linked[..]));
    let support = plan
        .lookup
        .iter()
        .flat_map(|lookup| support::files(lookup, plan.package.loader, loaded.clone()));
    modules.chain(support).collect()
}

fn with_own_sources(plan: &StandIn<'_>, mut sources: Files) -> Files {
    sources.insert("lib.rs".to_owned(), root_file(plan, root(plan)));
    let inner = Inner::own(&plan.package);
    let folder = inner.as_ref().map_or("src".to_owned(), |inner| format!("{}/src", inner.path));
    let mut files = packaging(plan, inner.as_ref());
    for (path, text) in &sources {
        files.insert(format!("{folder}/{path}"), origin::marked(text));
    }
    files.extend(package::inner_manifest(&plan.package));
    files
}

/// The files that hold no declarations: manifests, README, licences, build script and, with an `inner` crate, the root
/// that re-exports it.
fn packaging(plan: &StandIn<'_>, inner: Option<&Inner>) -> Files {
    let package = &plan.package;
    let root = inner.map(|inner| root_file(plan, outer_root(&inner.key, &package.from_libc)));
    let sources = root.map(|text| ("src/lib.rs".to_owned(), text)).into_iter();
    let sources = sources.chain(package::build_script(package, inner));
    let sources = sources.map(|(path, text)| (path, origin::marked(&text)));
    sources.chain(package::files(package, inner)).chain(manifest::licences()).collect()
}

fn root_file(plan: &StandIn<'_>, tokens: TokenStream) -> String {
    origin::comment(&plan.origin) + &file::text(tokens)
}

/// The file of a module. The crate's root items are in a private module called `root`.
fn file_name(module: &str) -> &str {
    if module.is_empty() { "root" } else { module }
}

/// The root of a crate that has its declarations from another.
fn outer_root(inner: &str, from_libc: &[String]) -> TokenStream {
    let inner = ident(&inner.replace('-', "_"));
    let names = from_libc.iter().map(|name| ident(name));
    let libc = (!from_libc.is_empty())
        .then(|| quote!(pub extern crate libc; pub use libc::{#(#names),*};));
    quote! {
        #![doc = include_str!("../README.md")]
        #![no_std]
        #![cfg_attr(rustfmt, rustfmt_skip)]
        #libc
        pub use #inner::*;
    }
}

fn root(plan: &StandIn<'_>) -> TokenStream {
    let docs = match plan.package.inner_crate {
        Some(_) => Docs::new("The declarations that the crate around this one re-exports.").inner(),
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
    let lookup = plan.lookup.iter().filter(|_| !module.looked_up.is_empty());
    let lookup = lookup.map(|lookup| when(&lookup.when));
    let reexports = module.reexports.iter().map(|(conditions, paths)| {
        let (when, paths) = (when(conditions), paths.iter());
        quote!(#when pub use crate::{#(#paths),*};)
    });
    let items = module.items.iter().map(|planned| item(planned, Flavor::Bare));
    let layouts =
        vector_sizes.into_iter().flatten().map(|size| vectors::layout(*size, Flavor::Bare));
    let ways = |is_on| plan.package.loader.when(is_on).filter(|_| !module.linked.is_empty());
    let (always, own) = (when(&module.links_when), ident(file_name(name)));
    let loaded = ways(true).map(|conditions| {
        let when = when(&conditions);
        quote!(#always #when pub use crate::support::functions::#own::*;)
    });
    let linked = ways(false).map(|conditions| {
        let declared = module.linked.iter().map(|linked| &linked.declared);
        let (when, functions) = (when(&conditions), linked(declared, "Linked."));
        quote!(#always #when #functions)
    });
    let outdated = module.outdated.iter().map(functions::outdated);
    let looked_up = module.looked_up.iter().map(functions::looked_up);
    quote! {
        #docs
        use core::ffi::{c_char, c_void};
        use crate::{#(#others::*),*};
        #(#lookup use crate::support::{api, lookup};)*
        #(#reexports)*
        #(#items)*
        #(#layouts)*
        #linked
        #loaded
        #(#looked_up)*
        #(#outdated)*
    }
}
