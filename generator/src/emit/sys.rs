//! The module `sys`, which keeps the C names.

use super::{
    aggregates::aggregate,
    docs::Docs,
    ident,
    layouts::{self, heading},
    render::{render, render_each},
    root::feature_gate,
    types::Types,
    vectors::Vectors,
};
use crate::{
    names,
    plan::{Plan, aggregates},
    support,
};
use clbind_registry::{
    Constant, Definition, Item, Model,
    c::{Expr, Primitive, Value, is_identifier},
};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

pub fn files(plan: &Plan<'_>) -> Vec<(String, String)> {
    let model = plan.model;
    let types = Types::in_sys(model);
    let [mut type_items, mut vectors, mut constants, mut commands] = [const { Vec::new() }; 4];
    let mut vector_types = Vectors::default();
    for item in &plan.items {
        let name = ident(&item.name);
        match &item.definition {
            Definition::Alias(ty) => {
                let is_vector =
                    matches!(model.registry().definition_of(ty), Some(Definition::Vector { .. }));
                let (heading, ty) = (heading(model, item, &format!("`{ty}` in C.")), types.of(ty));
                if is_vector { &mut vectors } else { &mut type_items }
                    .push(quote! { #heading pub type #name = #ty; });
            }
            Definition::Handle => type_items.push(layouts::handle(model, item)),
            Definition::Struct(members) | Definition::Union(members) => {
                type_items.push(aggregate(model, item, &aggregates::plan(model, item, members)))
            }
            Definition::Vector { element, lanes } => {
                vectors.push(vector_types.alias(model, item, element, *lanes))
            }
            Definition::Constant(expr) => constants
                .extend(model.constant(&item.name).map(|facts| constant(model, item, expr, facts))),
            Definition::Macro { params, body } => constants.extend(
                model
                    .macro_type(&item.name)
                    .map(|ty| function_macro(model, item, params, body, ty)),
            ),
            Definition::Command(signature) => {
                let heading = heading(model, item, &format!("A pointer to `{}`.", item.name));
                let (name, signature) = (format_ident!("{name}_fn"), types.signature(signature));
                commands.push(
                    quote! { #heading pub type #name = unsafe extern "system" fn #signature; },
                );
            }
            _ => type_items.push(layouts::opaque(model, item)),
        }
    }
    vectors.extend(vector_types.layouts());
    let mut parts = vec![
        ("commands", "A pointer type for each command.", commands, None),
        ("constants", "Constants and macros.", constants, None),
        ("types", "Aliases, handles and structs.", type_items, None),
        ("vectors", "The vector types.", vectors, None),
    ];
    if plan.has(support::LINK) {
        parts.push((
            "linked",
            "The core functions, for the linker to find.",
            linked(plan),
            feature_gate(plan, "link"),
        ));
    }
    parts.retain(|(_, _, items, _)| !items.is_empty());
    let declarations = parts.iter().map(|(name, _, _, gate)| {
        let name = ident(name);
        quote! { #gate mod #name; #gate pub use #name::*; }
    });
    let renamed = plan.items.iter().filter_map(|item| search_alias(model, item));
    let index = quote! {
        //! The raw layer: types, constants and function pointer types under their C names.
        //!
        //! Handles are distinct wrappers of `*mut c_void` that own nothing. Enumerations and flags
        //! are integer aliases. The pointer type of `clFoo` is `clFoo_fn`.
        #![allow(non_camel_case_types, non_snake_case, non_upper_case_globals, unused_imports)]
        #![allow(clippy::approx_constant, clippy::missing_safety_doc)]
        #![allow(clippy::upper_case_acronyms)]
        use crate::support::prelude::*;
        #(#declarations)*
        #(#renamed)*
    };
    let part_files = parts.into_iter().map(|(name, summary, items, _)| {
        let docs = Docs::new(summary).inner();
        (
            format!("sys/{name}.rs"),
            render_each([quote! { #docs use super::*; }].into_iter().chain(items)),
        )
    });
    part_files.chain([("sys/mod.rs".to_owned(), render(index))]).collect()
}

/// Rustdoc drops the alias of an item that it inlines, and keeps that of the `use`.
fn search_alias(model: &Model, item: &Item) -> Option<TokenStream> {
    let former = model.overlay().former_name(&item.name)?;
    let name = ident(&item.name);
    (model.constant(&item.name).is_some() && former != item.name && is_identifier(former))
        .then(|| quote!(#[doc(alias = #former)] pub use constants::#name;))
}

fn constant(model: &Model, item: &Item, expr: &Expr, facts: &Constant) -> TokenStream {
    let types = Types::in_sys(model);
    let (name, ty) = (ident(&item.name), types.named(&facts.type_name));
    let article = if facts.type_name.starts_with(['a', 'e', 'i', 'o']) { "An" } else { "A" };
    let what = match expr {
        _ if facts.is_status => "A status.".to_owned(),
        Expr::Bit(position) => format!("Bit {position} of a `{}`.", facts.type_name),
        Expr::Number(_) | Expr::ByPointerWidth(_) => {
            format!("{article} `{}`.", facts.type_name)
        }
        Expr::Unary(_, operand) if matches!(**operand, Expr::Number(_)) => {
            format!("{article} `{}`.", facts.type_name)
        }
        _ => format!("`{expr}` in C."),
    };
    let heading = heading(model, item, &what);
    let [narrow, wide] = [facts.value_32, facts.value].map(|value| number(value, expr));
    if narrow.to_string() == wide.to_string() {
        return quote! { #heading pub const #name: #ty = #wide; };
    }
    quote! {
        #heading
        #[cfg(target_pointer_width = "32")]
        pub const #name: #ty = #narrow;
        #heading
        #[cfg(target_pointer_width = "64")]
        pub const #name: #ty = #wide;
    }
}

/// A value, in the notation of the expression that it comes from.
fn number(value: Value, expr: &Expr) -> TokenStream {
    let real = |ty: &str, value: f64, digits: String| match value {
        _ if value.is_nan() => format!("{ty}::NAN"),
        f64::INFINITY => format!("{ty}::INFINITY"),
        f64::NEG_INFINITY => format!("{ty}::NEG_INFINITY"),
        _ => digits,
    };
    let text = match (value, expr) {
        (Value::Float(value), _) => real("f32", value.into(), format!("{value:?}")),
        (Value::Double(value), _) => real("f64", value, format!("{value:?}")),
        (Value::Int { value, .. }, Expr::Bit(_)) => format!("{value:#X}"),
        (Value::Int { value, .. }, Expr::Number(text))
            if !text.to_lowercase().starts_with("0x") =>
        {
            value.to_string()
        }
        (Value::Int { value: value @ ..10, .. }, _) => value.to_string(),
        (Value::Int { value, .. }, _) => format!("{value:#X}"),
    };
    text.parse().expect("a number is a token")
}

fn function_macro(
    model: &Model,
    item: &Item,
    params: &[String],
    body: &Expr,
    ty: &str,
) -> TokenStream {
    let heading = heading(model, item, "The C macro, as a function.");
    let translator = Macro {
        model,
        params,
        rust_names: names::distinct(params.iter(), names::parameter),
        primitive: model.registry().primitive(ty),
        ty: Types::in_sys(model).named(ty),
    };
    let used = Definition::Constant(body.clone());
    let ignores_one = params.iter().any(|param| !used.references().contains(&param.as_str()));
    let allow = ignores_one.then(|| quote!(#[allow(unused_variables)]));
    let (name, ty, body) = (ident(&item.name), &translator.ty, translator.translate(body));
    let params = translator.rust_names.iter().map(|name| ident(name));
    quote! {
        #heading #allow
        #[inline]
        pub const fn #name(#(#params: #ty),*) -> #ty { #body }
    }
}

struct Macro<'a> {
    model: &'a Model,
    params: &'a [String],
    rust_names: Vec<String>,
    primitive: Option<Primitive>,
    ty: TokenStream,
}

impl Macro<'_> {
    fn translate(&self, expr: &Expr) -> TokenStream {
        let operand = |expr: &Expr| match (expr, self.translate(expr)) {
            (Expr::Binary(..), tokens) => quote!((#tokens)),
            (_, tokens) => tokens,
        };
        match expr {
            Expr::Name(name) => {
                if let Some(position) = self.params.iter().position(|param| param == name) {
                    let name = ident(&self.rust_names[position]);
                    return quote!(#name);
                }
                let primitive = self
                    .model
                    .constant(name)
                    .and_then(|constant| self.model.registry().primitive(&constant.type_name));
                let (name, ty) = (ident(name), &self.ty);
                if primitive == self.primitive { quote!(#name) } else { quote!((#name as #ty)) }
            }
            Expr::Binary(left, operator, right) => {
                let (left, right) = (operand(left), operand(right));
                let operator: TokenStream =
                    operator.symbol().parse().expect("an operator is a token");
                quote!(#left #operator #right)
            }
            Expr::Unary(_, inner) => {
                let inner = operand(inner);
                quote!(!#inner)
            }
            _ => {
                let value = Literal::i128_unsuffixed(
                    self.model
                        .evaluate(expr)
                        .ok()
                        .and_then(Value::integer)
                        .expect("the plan checks macros"),
                );
                quote!(#value)
            }
        }
    }
}

fn linked(plan: &Plan<'_>) -> Vec<TokenStream> {
    let types = Types::in_sys(plan.model);
    let functions = plan.core_commands().map(|(item, signature, _)| {
        let what =
            if plan.selection.module { "Linked." } else { "Linked, with the feature `link`." };
        let heading = heading(plan.model, item, what);
        let (name, signature) = (ident(&item.name), types.signature(signature));
        quote! { #heading pub fn #name #signature; }
    });
    vec![quote! {
        #[cfg_attr(target_vendor = "apple", link(name = "OpenCL", kind = "framework"))]
        #[cfg_attr(not(target_vendor = "apple"), link(name = "OpenCL"))]
        unsafe extern "system" { #(#functions)* }
    }]
}
