//! The declarations of `sys` and of a stand-in crate.

use super::{
    aggregates::aggregate,
    attributes::when,
    docs::Docs,
    layouts, markdown,
    tokens::{decimal, ident},
};
use crate::plan::{
    about::{About, Condition},
    macros,
    sys::{Flavor, Kind, Linked, Meaning, Number, SysItem},
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// The docs and attributes that every item starts with.
pub fn heading(what: &str, about: &About<'_>, conditions: &[Condition<'_>]) -> TokenStream {
    let docs = Docs::new([what, " ", &markdown::origin(about)].concat());
    let (dropped, when) = (about.dropped, when(conditions));
    quote!(#docs #dropped #when)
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

pub fn item(item: &SysItem<'_>, flavor: Flavor) -> TokenStream {
    let (name, heading) = (ident(&item.name), heading(&summary(item), &item.about, &item.when));
    let declaration = match &item.kind {
        Kind::Alias { target, .. } => quote!(pub type #name = #target;),
        Kind::Handle => layouts::handle(&name, flavor),
        Kind::Opaque => layouts::opaque(&name),
        Kind::Aggregate(plan) => aggregate(&name, plan, flavor),
        Kind::Vector { lane, lanes, size, is_first_name, .. } => {
            let (layout, lanes) = (format_ident!("Aligned{size}"), decimal(lanes));
            let pod = (*is_first_name && flavor == Flavor::WithSupport)
                .then(|| quote!(unsafe impl Pod for #name {}));
            quote!(pub type #name = #layout<#lane, #lanes>; #pod)
        }
        Kind::Constant { ty, value: Number::Fixed(value), .. } => {
            quote!(pub const #name: #ty = #value;)
        }
        Kind::Constant { ty, value: Number::ByPointerWidth([narrow, wide]), .. } => quote! {
            #[cfg(target_pointer_width = "32")]
            pub const #name: #ty = #narrow;

            #heading
            #[cfg(target_pointer_width = "64")]
            pub const #name: #ty = #wide;
        },
        Kind::Macro(macros::Function { ty, params, body, ignores_a_parameter }) => {
            let allow = ignores_a_parameter.then(|| quote!(#[allow(unused_variables)]));
            let params = params.iter().map(|name| ident(name));
            quote!(#allow #[inline] pub const fn #name(#(#params: #ty),*) -> #ty { #body })
        }
        Kind::Command { pointer, function, is_optional: true, .. } => {
            quote!(pub type #name = Option<#pointer #function>;)
        }
        Kind::Command { pointer, function, .. } => quote!(pub type #name = #pointer #function;),
    };
    quote!(#heading #declaration)
}

pub fn linked<'a>(functions: impl IntoIterator<Item = &'a Linked<'a>>, what: &str) -> TokenStream {
    let declarations = functions.into_iter().map(|linked| {
        let caution =
            if linked.is_in_every_loader { "" } else { " Only some ICD loaders export it." };
        let heading = heading(&[what, caution].concat(), &linked.about, &linked.when);
        let (name, function) = (ident(linked.name), &linked.function);
        quote!(#heading pub fn #name #function;)
    });
    quote! {
        #[cfg_attr(target_vendor = "apple", link(name = "OpenCL", kind = "framework"))]
        #[cfg_attr(not(target_vendor = "apple"), link(name = "OpenCL"))]
        unsafe extern "system" { #(#declarations)* }
    }
}
