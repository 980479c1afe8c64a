//! The module `sys`, which keeps the C names.

use super::{
    docs::Docs,
    file::File,
    items::{item, linked},
    layer, vectors,
};
use crate::plan::{Plan, layer::TABLE, sys::SysItem};
use quote::quote;

pub fn files(plan: &Plan<'_>) -> Vec<(String, String)> {
    let (sys, link) = (&plan.sys, plan.feature("link"));
    let imports =
        if sys.is_bare { "core::ffi::{c_char, c_void}" } else { "crate::support::prelude::*" };
    // A glob copies each name, and `super::*` in each file would show in the build time.
    let start = |name, summary| {
        let mut file = File::new(&Docs::new(summary));
        let globs = [("types", "types::*", &sys.types), ("vectors", "vectors::*", &sys.vectors)];
        let globs = globs.into_iter().filter(|(part, _, items)| *part != name && !items.is_empty());
        let lengths = sys.lengths.iter().copied().filter(|_| name != "constants");
        let used: Vec<&str> = globs.map(|(_, glob, _)| glob).chain(lengths).collect();
        file.line(&["use ", imports, ";"]).list("use super::{", &used, "};");
        if plan.layer.is_some() {
            file.gate(Some("implement")).line(&["use super::", TABLE, ";"]);
        }
        file
    };
    let with_items = |name, summary, items: &[SysItem<'_>]| {
        let mut file = (!items.is_empty()).then(|| start(name, summary))?;
        items.iter().for_each(|planned| item(&mut file, planned, sys.is_bare));
        Some(file)
    };
    let mut vectors = with_items("vectors", "The vector types.", &sys.vectors);
    if let Some(file) = &mut vectors {
        sys.vector_sizes.iter().for_each(|size| vectors::layout(file, *size, sys.is_bare));
    }
    let mut functions = (!sys.linked.is_empty())
        .then(|| start("linked", "The functions that ICD loaders export, for the linker to find."));
    if let Some(file) = &mut functions {
        let what =
            link.map_or("Linked.".to_owned(), |name| format!("Linked, with the feature `{name}`."));
        linked(file, &sys.linked, &what);
    }
    let parts = [
        (
            "commands",
            with_items("commands", "A pointer type for each command.", &sys.commands),
            None,
        ),
        ("constants", with_items("constants", "Constants and macros.", &sys.constants), None),
        ("types", with_items("types", "Aliases, handles and structs.", &sys.types), None),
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
