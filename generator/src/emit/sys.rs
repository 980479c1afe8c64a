//! The module `sys`, which keeps the C names.

use super::{
    aggregates::aggregate, docs::Docs, file::File, layouts, markdown, tokens::ident, vectors,
};
use crate::plan::{
    Plan,
    about::About,
    macros,
    sys::{Kind, Linked, Meaning, Number, SysItem},
    types::Function,
};
use quote::quote;

pub fn files(plan: &Plan<'_>) -> Vec<(String, String)> {
    let (sys, link) = (&plan.sys, plan.feature("link"));
    let start = |summary| {
        let mut file = File::new(&Docs::new(summary));
        file.line(&["use super::*;"]);
        file
    };
    let with_items = |summary, items: &[SysItem<'_>]| {
        let mut file = (!items.is_empty()).then(|| start(summary))?;
        items.iter().for_each(|planned| item(&mut file, planned));
        Some(file)
    };
    let mut vectors = with_items("The vector types.", &sys.vectors);
    if let Some(file) = &mut vectors {
        sys.vector_sizes.iter().for_each(|size| vectors::layout(file, *size));
    }
    let mut functions =
        (!sys.linked.is_empty()).then(|| start("The core functions, for the linker to find."));
    if let Some(file) = &mut functions {
        linked(file, &sys.linked, link);
    }
    let parts = [
        ("commands", with_items("A pointer type for each command.", &sys.commands), None),
        ("constants", with_items("Constants and macros.", &sys.constants), None),
        ("types", with_items("Aliases, handles and structs.", &sys.types), None),
        ("vectors", vectors, None),
        ("linked", functions, link),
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
        use crate::support::prelude::*;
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

/// The docs and attributes that every item starts with.
fn heading<'f>(file: &'f mut File, what: &str, about: &About<'_>) -> &'f mut File {
    file.docs(&Docs::new([what, " ", &markdown::origin(about)].concat())).deprecated(about.dropped)
}

fn summary(SysItem { name, kind, .. }: &SysItem<'_>) -> String {
    match kind {
        Kind::Alias { in_c, .. } => format!("`{in_c}` in C."),
        Kind::Handle => "A handle, which owns nothing.".into(),
        Kind::Opaque => "A type that can only be pointed to.".into(),
        Kind::Aggregate(plan) => format!(
            "A C {}, whose default is all zeros.",
            if plan.is_union { "union" } else { "struct" }
        ),
        Kind::Vector { element, lanes, size, .. } => {
            format!("{lanes} lanes of `{element}` in the field `s`, aligned to their {size} bytes.")
        }
        Kind::Constant { meaning, .. } => match meaning {
            Meaning::Status => "A status.".into(),
            Meaning::Bit { position, of } => format!("Bit {position} of a `{of}`."),
            Meaning::Literal(ty) => {
                format!("{} `{ty}`.", if ty.starts_with(['a', 'e', 'i', 'o']) { "An" } else { "A" })
            }
            Meaning::Expression(expr) => format!("`{expr}` in C."),
        },
        Kind::Macro(_) => "The C macro, as a function.".into(),
        Kind::Command(_) => format!("A pointer to `{name}`."),
    }
}

fn item(file: &mut File, item: &SysItem<'_>) {
    let (name, what) = (item.name, summary(item));
    heading(file, &what, &item.about);
    match &item.kind {
        Kind::Alias { target, .. } => _ = file.declaration(&format!("pub type {name} = {target};")),
        Kind::Handle => _ = file.code(layouts::handle(&ident(name))),
        Kind::Opaque => _ = file.code(layouts::opaque(&ident(name))),
        Kind::Aggregate(plan) => aggregate(file, name, plan),
        Kind::Vector { element, lanes, size, is_first_name } => {
            file.declaration(&format!("pub type {name} = Aligned{size}<{element}, {lanes}>;"));
            if *is_first_name {
                file.line(&["unsafe impl Pod for ", name, " {}"]);
            }
        }
        Kind::Constant { ty, value, .. } => {
            let declaration = |value| format!("pub const {name}: {ty} = {value};");
            match value {
                Number::Fixed(value) => file.declaration(&declaration(value)),
                Number::ByPointerWidth([narrow, wide]) => {
                    file.line(&[r#"#[cfg(target_pointer_width = "32")]"#])
                        .declaration(&declaration(narrow));
                    heading(file, &what, &item.about)
                        .line(&[r#"#[cfg(target_pointer_width = "64")]"#])
                        .declaration(&declaration(wide))
                }
            };
        }
        Kind::Macro(macros::Function { ty, params, body, ignores_a_parameter }) => {
            let allow = ignores_a_parameter.then(|| quote!(#[allow(unused_variables)]));
            let (name, params) = (ident(name), params.iter().map(|name| ident(name)));
            file.code(
                quote! { #allow #[inline] pub const fn #name(#(#params: #ty),*) -> #ty { #body } },
            );
        }
        Kind::Command(function) => signature(
            file,
            &format!(r#"pub type {name}_fn = unsafe extern "system" fn("#),
            function,
        ),
    }
}

fn signature(file: &mut File, open: &str, function: &Function) {
    file.list(open, &function.params, &format!("){};", function.result));
}

fn linked(file: &mut File, functions: &[Linked<'_>], feature: Option<&str>) {
    let what =
        feature.map_or("Linked.".to_owned(), |name| format!("Linked, with the feature `{name}`."));
    file.line(&[
        r#"#[cfg_attr(target_vendor = "apple", link(name = "OpenCL", kind = "framework"))]"#,
    ]);
    file.line(&[r#"#[cfg_attr(not(target_vendor = "apple"), link(name = "OpenCL"))]"#]);
    file.block(r#"unsafe extern "system""#, |file| {
        for Linked { name, about, function, .. } in functions {
            signature(heading(file, &what, about), &format!("pub fn {name}("), function);
        }
    });
}
