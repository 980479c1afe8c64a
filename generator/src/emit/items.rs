//! Writes single declarations, for `sys` and for stand-in crates.

use super::{
    aggregates::aggregate,
    attributes::when,
    docs::Docs,
    handles, markdown,
    tokens::{decimal, ident},
};
use crate::plan::{
    macros,
    provenance::{Condition, Provenance},
    sys::{ConstantMeaning, ConstantValue, Flavor, ItemKind, LinkedFunction, SysItem},
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// The docs and attributes that every item starts with.
pub fn heading(
    what: &str,
    provenance: &Provenance<'_>,
    conditions: &[Condition<'_>],
) -> TokenStream {
    let mut docs =
        Docs::summarized(provenance.summary, [what, " ", &markdown::origin(provenance)].concat());
    if let Some(command) = &provenance.command {
        docs.parameters(command.parameters.iter().copied()).errors(&command.statuses);
    }
    let (deprecation, when) = (provenance.deprecation, when(conditions));
    quote!(#docs #deprecation #when)
}

/// The sentence that says what kind of item it is.
fn kind_of(SysItem { kind, .. }: &SysItem<'_>) -> String {
    match kind {
        ItemKind::Alias { in_c, .. } => format!("`{in_c}` in C."),
        ItemKind::Handle => "A handle, which owns nothing.".into(),
        ItemKind::Opaque => "A type that can only be pointed to.".into(),
        ItemKind::Aggregate(plan) => {
            let keyword = if plan.is_union { "union" } else { "struct" };
            format!("A C {keyword}, whose default is all zeros.")
        }
        ItemKind::Vector { element, lanes, size, .. } => {
            format!("{lanes} lanes of `{element}` in the field `s`, aligned to their {size} bytes.")
        }
        ItemKind::Constant { meaning, .. } => match meaning {
            ConstantMeaning::Status => "A status.".into(),
            ConstantMeaning::Bit { position, of } => format!("Bit {position} of a `{of}`."),
            ConstantMeaning::Literal(ty) => {
                format!("{} `{ty}`.", if ty.starts_with(['a', 'e', 'i', 'o']) { "An" } else { "A" })
            }
            ConstantMeaning::Expression(expr) => format!("`{expr}` in C."),
        },
        ItemKind::Macro(_) => "The C macro, as a function.".into(),
        ItemKind::Command { of, .. } => format!("A pointer to `{of}`."),
    }
}

pub fn item(item: &SysItem<'_>, flavor: Flavor) -> TokenStream {
    let name = ident(&item.name);
    let heading = heading(&kind_of(item), &item.provenance, &item.when);
    let declaration = match &item.kind {
        ItemKind::Alias { target, .. } => quote!(pub type #name = #target;),
        ItemKind::Handle => handles::handle(&name, flavor),
        ItemKind::Opaque => handles::opaque(&name),
        ItemKind::Aggregate(plan) => aggregate(&name, plan, flavor),
        ItemKind::Vector { lane, lanes, size, is_first_name, .. } => {
            let (layout, lanes) = (format_ident!("Aligned{size}"), decimal(lanes));
            let pod = (*is_first_name && flavor == Flavor::WithSupport)
                .then(|| quote!(unsafe impl Pod for #name {}));
            quote!(pub type #name = #layout<#lane, #lanes>; #pod)
        }
        ItemKind::Constant { ty, value: ConstantValue::Fixed(value), .. } => {
            quote!(pub const #name: #ty = #value;)
        }
        ItemKind::Constant { ty, value: ConstantValue::ByPointerWidth([narrow, wide]), .. } => {
            quote! {
                #[cfg(target_pointer_width = "32")]
                pub const #name: #ty = #narrow;

                #heading
                #[cfg(target_pointer_width = "64")]
                pub const #name: #ty = #wide;
            }
        }
        ItemKind::Macro(macros::ConstFn { ty, params, body, ignores_a_parameter }) => {
            let allow = ignores_a_parameter.then(|| quote!(#[allow(unused_variables)]));
            let params = params.iter().map(|name| ident(name));
            quote!(#allow #[inline] pub const fn #name(#(#params: #ty),*) -> #ty { #body })
        }
        ItemKind::Command { pointer, function, is_optional: true, .. } => {
            quote!(pub type #name = Option<#pointer #function>;)
        }
        ItemKind::Command { pointer, function, .. } => quote!(pub type #name = #pointer #function;),
    };
    quote!(#heading #declaration)
}

pub fn linked<'a>(
    functions: impl IntoIterator<Item = &'a LinkedFunction<'a>>,
    what: &str,
) -> TokenStream {
    let declarations = functions.into_iter().map(|linked| {
        let caution =
            if linked.is_in_every_loader { "" } else { " Only some ICD loaders export it." };
        let heading = heading(&[what, caution].concat(), &linked.provenance, &linked.when);
        let (name, function) = (ident(linked.name), &linked.function);
        quote!(#heading pub fn #name #function;)
    });
    quote! {
        #[cfg_attr(target_vendor = "apple", link(name = "OpenCL", kind = "framework"))]
        #[cfg_attr(not(target_vendor = "apple"), link(name = "OpenCL"))]
        unsafe extern "system" { #(#declarations)* }
    }
}
