//! Writes the module `sys`: the raw types, constants and functions under their C names.

use super::{
    attributes::{alias, gate},
    docs::Docs,
    file::RustFile,
    items::{item, linked},
    layer::dispatch_table,
    tokens::ident,
    vectors,
};
use crate::plan::{
    Plan,
    sys::{Flavor, SysItem},
};
use proc_macro2::TokenStream;
use quote::quote;

/// A file of `sys`.
struct Part {
    name: &'static str,
    feature: Option<&'static str>,
    contents: fn(&Plan<'_>) -> TokenStream,
}

pub fn files<'a>(plan: &'a Plan<'_>) -> Vec<RustFile<'a>> {
    let sys = &plan.sys;
    let mut parts = Vec::new();
    if !sys.commands.is_empty() {
        parts.push(Part { name: "commands", feature: None, contents: commands });
    }
    if !sys.constants.is_empty() {
        parts.push(Part { name: "constants", feature: None, contents: constants });
    }
    if !sys.types.is_empty() {
        parts.push(Part { name: "types", feature: None, contents: types });
    }
    if !sys.vectors.is_empty() {
        parts.push(Part { name: "vectors", feature: None, contents: vector_types });
    }
    if !sys.linked.is_empty() {
        parts.push(Part { name: "linked", feature: plan.feature("link"), contents: functions });
    }
    if plan.layer.is_some() {
        parts.push(Part { name: "dispatch", feature: Some("implement"), contents: dispatch_table });
    }
    let source = |&Part { name, contents, .. }: &Part| {
        RustFile::new(format!("sys/{name}.rs"), move || contents(plan))
    };
    let mut files: Vec<RustFile<'a>> = parts.iter().map(source).collect();
    files.push(RustFile::new("sys/mod.rs", move || index(plan, &parts)));
    files
}

fn index(plan: &Plan<'_>, parts: &[Part]) -> TokenStream {
    let parts = parts.iter().map(|part| {
        let (gate, name) = (gate(part.feature), ident(part.name));
        quote!(#gate mod #name; #gate pub use #name::*;)
    });
    // Rustdoc drops the alias of an item that it inlines, and keeps that of the `use`.
    let renamed = plan.sys.former_names.iter().map(|[name, former]| {
        let (alias, name) = (alias(former, name), ident(name));
        quote!(#alias pub use constants::#name;)
    });
    quote! {
        //! The raw layer: types, constants and function pointer types under their C names.
        //!
        //! Handles are distinct wrappers of `*mut c_void` that own nothing. Enumerations and flags
        //! are integer aliases. The pointer type of `clFoo` is `clFoo_fn`.
        #![allow(non_camel_case_types, non_snake_case, non_upper_case_globals, unused_imports)]
        #![allow(clippy::approx_constant, clippy::missing_safety_doc)]
        #![allow(clippy::upper_case_acronyms)]
        #(#parts)*
        #(#renamed)*
    }
}

fn part(plan: &Plan<'_>, summary: &str, items: &[SysItem<'_>]) -> TokenStream {
    let imports = match plan.sys.flavor {
        Flavor::Bare => quote!(core::ffi::{c_char, c_void}),
        Flavor::WithSupport => quote!(crate::support::prelude::*),
    };
    let docs = Docs::new(summary).inner();
    let items = items.iter().map(|planned| item(planned, plan.sys.flavor));
    quote! {
        #docs
        use super::*;
        use #imports;
        #(#items)*
    }
}

fn commands(plan: &Plan<'_>) -> TokenStream {
    part(plan, "A pointer type for each command.", &plan.sys.commands)
}

fn constants(plan: &Plan<'_>) -> TokenStream {
    part(plan, "Constants and macros.", &plan.sys.constants)
}

fn types(plan: &Plan<'_>) -> TokenStream {
    part(plan, "Aliases, handles and structs.", &plan.sys.types)
}

fn vector_types(plan: &Plan<'_>) -> TokenStream {
    let aliases = part(plan, "The vector types.", &plan.sys.vectors);
    let layouts = plan.sys.vector_sizes.iter().map(|size| vectors::layout(*size, plan.sys.flavor));
    quote!(#aliases #(#layouts)*)
}

fn functions(plan: &Plan<'_>) -> TokenStream {
    let head = part(plan, "The functions that ICD loaders export, for the linker to find.", &[]);
    let what = match plan.feature("link") {
        Some(name) => format!("Linked, with the feature `{name}`."),
        None => "Linked.".to_owned(),
    };
    let functions = linked(&plan.sys.linked, &what);
    quote!(#head #functions)
}
