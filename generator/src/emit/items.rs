//! The declarations of `sys` and of a stand-in crate.

use super::{aggregates::aggregate, docs::Docs, file::File, layouts, markdown, tokens::ident};
use crate::plan::{
    about::About,
    macros,
    sys::{Kind, Linked, Meaning, Number, SysItem},
    types::Function,
};
use quote::quote;

/// The docs and attributes that every item starts with.
pub fn heading<'f>(file: &'f mut File, what: &str, about: &About<'_>) -> &'f mut File {
    file.docs(&Docs::new([what, " ", &markdown::origin(about)].concat())).deprecated(about.dropped)
}

fn summary(SysItem { kind, .. }: &SysItem<'_>) -> String {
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
        Kind::Command { of, .. } => format!("A pointer to `{of}`."),
    }
}

/// A bare item has no trait or method that needs bytemuck or the support code.
pub fn item(file: &mut File, item: &SysItem<'_>, is_bare: bool) {
    let (name, what) = (item.name.as_str(), summary(item));
    heading(file, &what, &item.about).when(&item.when);
    match &item.kind {
        Kind::Alias { target, .. } => _ = file.declaration(&format!("pub type {name} = {target};")),
        Kind::Handle => _ = file.code(layouts::handle(&ident(name), is_bare)),
        Kind::Opaque => _ = file.code(layouts::opaque(&ident(name))),
        Kind::Aggregate(plan) => aggregate(file, name, plan, is_bare),
        Kind::Vector { element, lanes, size, is_first_name } => {
            file.declaration(&format!("pub type {name} = Aligned{size}<{element}, {lanes}>;"));
            if *is_first_name && !is_bare {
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
        Kind::Command { pointer, function: Function { params, result }, is_optional, .. } => {
            let (open, close) = if *is_optional { ("Option<", ">") } else { ("", "") };
            file.list(
                &format!("pub type {name} = {open}{pointer}("),
                params,
                &format!("){result}{close};"),
            );
        }
    }
}

pub fn linked(file: &mut File, functions: &[Linked<'_>], what: &str) {
    file.line(&[
        r#"#[cfg_attr(target_vendor = "apple", link(name = "OpenCL", kind = "framework"))]"#,
    ]);
    file.line(&[r#"#[cfg_attr(not(target_vendor = "apple"), link(name = "OpenCL"))]"#]);
    file.block(r#"unsafe extern "system""#, |file| {
        for Linked { name, about, function, is_in_every_loader, when, .. } in functions {
            let caution =
                if *is_in_every_loader { "" } else { " Only some ICD loaders export it." };
            heading(file, &[what, caution].concat(), about).when(when);
            file.list(
                &format!("pub fn {name}("),
                &function.params,
                &format!("){};", function.result),
            );
        }
    });
}
