//! The module `sys`, which keeps the C names.

use super::{
    docs::Docs,
    file::File,
    items::{item, linked},
    layer, vectors,
};
use crate::plan::{Plan, about::Condition, layer::TABLE, sys::SysItem};
use quote::quote;

pub fn files(plan: &Plan<'_>) -> Vec<(String, String)> {
    let (sys, link) = (&plan.sys, plan.feature("link"));
    let imports =
        if sys.is_bare { "core::ffi::{c_char, c_void}" } else { "crate::support::prelude::*" };
    // A glob copies each name, and importing all the constants again shows in the build time.
    let types = if sys.types.is_empty() { "" } else { "super::types::*, " };
    let (all, types) = ("super::*", &*format!("{{{types}{imports}}}"));
    let start = |summary, used| {
        let mut file = File::new(&Docs::new(summary));
        file.line(&["use ", used, ";"]);
        file
    };
    let with_items = |summary, used, items: &[SysItem<'_>]| {
        let mut file = (!items.is_empty()).then(|| start(summary, used))?;
        for planned in items {
            if plan.layer.is_some() && planned.name == TABLE {
                file.when(&[Condition { feature: "implement", is_on: false }]);
            }
            item(&mut file, planned, sys.is_bare);
        }
        Some(file)
    };
    let mut vectors = with_items("The vector types.", types, &sys.vectors);
    if let Some(file) = &mut vectors {
        sys.vector_sizes.iter().for_each(|size| vectors::layout(file, *size, sys.is_bare));
    }
    let mut functions = (!sys.linked.is_empty())
        .then(|| start("The functions that ICD loaders export, for the linker to find.", all));
    if let Some(file) = &mut functions {
        let what =
            link.map_or("Linked.".to_owned(), |name| format!("Linked, with the feature `{name}`."));
        linked(file, &sys.linked, &what);
    }
    let parts = [
        ("commands", with_items("A pointer type for each command.", all, &sys.commands), None),
        ("constants", with_items("Constants and macros.", types, &sys.constants), None),
        ("types", with_items("Aliases, handles and structs.", all, &sys.types), None),
        ("vectors", vectors, None),
        ("linked", functions, link),
        ("dispatch", plan.layer.as_ref().map(layer::dispatch_table), Some("implement")),
    ];
    let (mut index, mut files) = (File::default(), Vec::new());
    index.code(quote! {
        //! The raw layer: types, constants and function pointer types under their C names.
        //!
        //! Handles are distinct wrappers of `*mut c_void` that own nothing. Enumerations and flags
        //! are integer aliases. The pointer type of `clFoo` is `clFoo_fn`.
        #![allow(non_camel_case_types, non_snake_case, non_upper_case_globals, unused_imports)]
        #![allow(clippy::approx_constant, clippy::missing_safety_doc)]
        #![allow(clippy::upper_case_acronyms)]
    });
    index.line(&["use ", imports, ";"]);
    for (name, file, feature) in parts {
        let Some(file) = file else { continue };
        index
            .gate(feature)
            .line(&["mod ", name, ";"])
            .gate(feature)
            .line(&["pub use ", name, "::*;"]);
        files.push((format!("sys/{name}.rs"), file.finish()));
    }
    // Rustdoc drops the alias of an item that it inlines, and keeps that of the `use`.
    for [name, former] in &sys.former_names {
        index.alias(former, name).line(&["pub use constants::", name, ";"]);
    }
    files.push(("sys/mod.rs".to_owned(), index.finish()));
    files
}
