//! The module of an extension or of the core API.

use super::{
    docs::{self, Docs},
    ident,
    render::render,
    table::table,
    types::Types,
    wrapper,
};
use crate::{
    names,
    plan::{
        Constructors, Module, Plan,
        keys::{Answer, Argument, QueryKey},
    },
    support,
};
use clbind_registry::{Interface, Model, Version};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use std::ops::RangeInclusive;

pub fn files(plan: &Plan<'_>, module: &Module<'_>) -> Vec<(String, String)> {
    let model = plan.model;
    let head = head(plan, module);
    let keys: Vec<TokenStream> = module.keys.iter().map(|key| query_key(model, key)).collect();
    let info_docs = Docs::new("Typed keys for `clGet*Info` commands.");
    let info = quote! {
        #![allow(non_upper_case_globals)]
        use super::*;
        #(#keys)*
    };
    let methods = |owner: &Interface| -> Vec<TokenStream> {
        let commands = module.commands.iter().filter(|command| command.owner.name == owner.name);
        commands.flat_map(|command| wrapper::methods(model, command)).collect()
    };
    if let Some(extension) = module.extension() {
        let table = table(plan, module, &methods(extension));
        let info = (!keys.is_empty()).then(|| quote! { #info_docs pub mod info { #info } });
        return vec![(format!("{}.rs", module.name), render(quote! { #head #table #info }))];
    }
    // The core API is too long for one file.
    let mut parts = Vec::new();
    for owner in &module.interfaces {
        let methods = methods(owner);
        if let Some(version) = owner.core.filter(|_| !methods.is_empty()) {
            let docs = Docs::new(format!("The wrappers of OpenCL {version}.")).inner();
            let name = format!("v{}", version.to_string().replace('.', "_"));
            parts.push((
                name,
                None,
                quote! { #docs use super::*; impl Functions { #(#methods)* } },
            ));
        }
    }
    if !keys.is_empty() {
        let docs = info_docs.inner();
        parts.push(("info".to_owned(), Some(quote!(pub)), quote! { #docs #info }));
    }
    let declarations = parts.iter().map(|(name, visibility, _)| {
        let name = ident(name);
        quote!(#visibility mod #name;)
    });
    let table = table(plan, module, &[]);
    let index = quote! { #head #(#declarations)* #table };
    let parts = parts
        .into_iter()
        .map(|(name, _, tokens)| (name, tokens))
        .chain([("mod".to_owned(), index)]);
    parts.map(|(name, tokens)| (format!("{}/{name}.rs", module.name), render(tokens))).collect()
}

fn summary(plan: &Plan<'_>, module: &Module<'_>) -> Docs {
    let feature =
        if plan.selection.module { String::new() } else { format!(" Feature `{}`.", module.name) };
    let Some(extension) = module.extension() else {
        let newest = module.interfaces.iter().filter_map(|interface| interface.core).max();
        let mut docs = Docs::new(format!(
            "The core API, up to OpenCL {}.{feature}",
            newest.map(|version| version.to_string()).unwrap_or_default()
        ));
        docs.paragraph("Take a table from `Functions::for_platform` or `Functions::for_device`. Calling a function that the library or the driver's version lacks is then an error.");
        return docs;
    };
    let revision = extension.revision.map(|revision| format!(" {revision}"));
    let revision = revision.filter(|revision| revision != " 0.0.0").unwrap_or_default();
    let status = if extension.experimental { ", experimental" } else { "" };
    let mut docs = Docs::new(format!(
        "{}{revision}{status}.{feature}",
        docs::linked(&extension.name, module.reference.as_deref())
    ));
    let all_of = |names: &Vec<String>| {
        docs::enumerate(&names.iter().map(|name| docs::title(name)).collect::<Vec<_>>())
    };
    let alternatives: Vec<String> = extension.depends.iter().map(all_of).collect();
    let facts = [
        (!alternatives.is_empty()).then(|| format!("Needs {}.", alternatives.join(", or "))),
        extension.promoted_to.as_deref().map(|name| format!("Promoted to {}.", docs::title(name))),
        extension
            .obsoleted_by
            .as_deref()
            .map(|name| format!("Made obsolete by {}.", docs::title(name))),
        module.commands.is_empty().then(|| "It has no functions.".to_owned()),
    ];
    docs.paragraph(facts.into_iter().flatten().collect::<Vec<_>>().join(" "));
    describe_revisions(&mut docs, plan.model, extension);
    docs
}

fn describe_revisions(docs: &mut Docs, model: &Model, extension: &Interface) {
    let run = |range: &RangeInclusive<Version>| match (*range.start(), *range.end()) {
        (first, last) if first == last => first.to_string(),
        (first, Version { major: u16::MAX, .. }) => format!("{first} or later"),
        (first, Version { major, minor, patch: Some(u16::MAX) }) => {
            format!("{first} to {major}.{minor}.x")
        }
        (first, last) => format!("{first} to {last}"),
    };
    let accepted: Vec<String> = model.compatible_revisions(extension).iter().map(run).collect();
    let facts = model.overlay().extension(&extension.name);
    let differences: Vec<String> = facts
        .iter()
        .flat_map(|entry| &entry.value.differences)
        .map(|text| docs::plain(text))
        .collect();
    if accepted.is_empty() && differences.is_empty() {
        return;
    }
    docs.paragraph("# Revisions");
    if !accepted.is_empty() {
        docs.paragraph(format!(
            "A driver is accepted at {}. Any other revision may have other functions and values.",
            docs::enumerate(&accepted)
        ));
    }
    if !differences.is_empty() {
        docs.paragraph(
            "`EXTENSION.device_revision` tells which one a driver has. They differ in this:",
        )
        .bullets(&differences);
    }
}

fn head(plan: &Plan<'_>, module: &Module<'_>) -> TokenStream {
    let docs = summary(plan, module).inner();
    let exports = module.exports.iter().map(|name| ident(name));
    let exports = (!module.exports.is_empty())
        .then(|| quote! { #[doc(no_inline)] pub use crate::sys::{#(#exports),*}; });
    let builders = module.lists.iter().enumerate().map(|(position, list)| {
        let builder = format_ident!("{list}Properties");
        match module.extension() {
            Some(_) if position == 0 => {
                let docs = Docs::new(format!(
                    "The extension's property list: a [`properties::{builder}`]."
                ));
                quote! { #docs pub type Properties = properties::#builder; }
            }
            _ => quote! { #[doc(no_inline)] pub use crate::properties::#builder; },
        }
    });
    let identity = module.extension().map(|extension| identity(plan, module, extension));
    quote! {
        #docs
        #[allow(unused_imports)]
        use crate::{properties, query, support::prelude::*, sys};
        #exports
        #(#builders)*
        #identity
    }
}

fn numbers(version: &Version) -> [Literal; 3] {
    [version.major, version.minor, version.patch.unwrap_or(0)].map(Literal::u16_unsuffixed)
}

fn identity(plan: &Plan<'_>, module: &Module<'_>, extension: &Interface) -> TokenStream {
    let name = &extension.name;
    let revision = extension.revision.as_ref().map(numbers).map(|[major, minor, patch]| {
        quote! {
            /// The revision that these bindings are for; 0.0.0 if the extension has none.
            pub const REVISION: Version = Version { major: #major, minor: #minor, patch: #patch };
        }
    });
    let check = match module.constructors {
        Constructors::Listed { name: listed } if plan.has(support::EXTENSION) => {
            let listed = if listed == name { quote!(NAME) } else { quote!(#listed) };
            let ranges = plan.model.compatible_revisions(extension);
            let runs = ranges.iter().map(|range| {
                let [first, last] = [range.start(), range.end()].map(numbers);
                quote!([[#(#first),*], [#(#last),*]])
            });
            let is_needed = extension.experimental;
            let revisions = match ranges.is_empty() {
                true => quote!(None),
                false => {
                    quote!(Some(Revisions { own: REVISION, compatible: &[#(#runs),*], is_needed: #is_needed }))
                }
            };
            Some(quote! {
                /// Checks whether a device or a platform has the extension, and tells at which revision.
                pub const EXTENSION: Extension = Extension { name: #listed, revisions: #revisions };
            })
        }
        _ => None,
    };
    quote! {
        /// The extension's name.
        pub const NAME: &str = #name;
        #revision
        #check
    }
}

fn query_key(model: &Model, key: &QueryKey<'_>) -> TokenStream {
    let (types, query) = (Types::outside_sys(model), key.query);
    let value = match key.answer {
        Answer::Bool => quote!(bool),
        Answer::Text => quote!(String),
        Answer::Texts => quote!(Vec<String>),
        Answer::Buffers => quote!(Vec<Vec<u8>>),
        Answer::One(ty) => types.of(ty),
        Answer::Many(element) => {
            let element = types.of(element);
            quote!(Vec<#element>)
        }
    };
    let (input, takes) = match key.input {
        None => (None, ""),
        Some(Argument::One) => (Some(quote!(, usize)), " It takes a number."),
        Some(Argument::Many) => (Some(quote!(, [usize])), " It takes a slice of numbers."),
    };
    let (c_name, constant) = (&query.key, types.named(&query.key));
    // The registry types a constant that serves as a property key too after its first use.
    let is_u32 = model.constant(c_name).is_some_and(|constant| {
        model.registry().primitive(&constant.type_name)
            == model.registry().primitive(&query.key_type)
    });
    let constant = if is_u32 { constant } else { quote!(#constant as u32) };
    let construction = match query.sizes.as_deref().map(|sizes| types.named(sizes)) {
        Some(sizes) => quote!(Key::with_sizes(#constant, #sizes as _)),
        None => quote!(Key::of(#constant)),
    };
    let mut docs = Docs::new(format!(
        "`{c_name}`: `{}`.{takes} {}",
        query.result,
        docs::origin(model, c_name)
    ));
    if query.may_be_empty {
        docs.paragraph("The reply may be empty, which is an error unless the key is made [`optional`](Key::optional).");
    }
    docs.bullets(&docs::duties(model, c_name));
    let (name, object, deprecated) = (
        ident(&key.name),
        ident(&names::query_object(&query.key_type)),
        docs::deprecated(model, c_name),
    );
    let alias = (*c_name != key.name).then(|| quote!(#[doc(alias = #c_name)]));
    quote! {
        #docs #alias #deprecated
        pub const #name: Key<query::#object, #value #input> = #construction;
    }
}
