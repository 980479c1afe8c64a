//! The module of an extension or of the core API.

use super::{
    docs::{self, Docs},
    ident,
    render::render,
    root::c_string,
    types::Types,
    wrapper,
};
use crate::{
    names,
    plan::{
        Command, Constructors, Module, Plan,
        keys::{Answer, Argument, QueryKey},
    },
    support,
};
use clbind_registry::{Interface, Model, Version};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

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
        docs.paragraph("A library that lacks a newer function still fills the table; calling that function is an error.");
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
        extension
            .experimental
            .then(|| "Its functions and values may differ in any other revision.".to_owned()),
        module.commands.is_empty().then(|| "It has no functions.".to_owned()),
    ];
    docs.paragraph(facts.into_iter().flatten().collect::<Vec<_>>().join(" "));
    docs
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

fn identity(plan: &Plan<'_>, module: &Module<'_>, extension: &Interface) -> TokenStream {
    let name = &extension.name;
    let revision = extension.revision.map(|Version { major, minor, patch }| {
        let [major, minor, patch] = [major, minor, patch.unwrap_or(0)].map(Literal::u16_unsuffixed);
        quote! {
            /// The revision that these bindings are for; 0.0.0 if the extension has none.
            pub const REVISION: Version = Version { major: #major, minor: #minor, patch: #patch };
        }
    });
    let check = match module.constructors {
        Constructors::Listed { name: listed } if plan.has(support::EXTENSION) => {
            let listed = if listed == name { quote!(NAME) } else { quote!(#listed) };
            let exact = if extension.experimental && revision.is_some() {
                quote!(Some(REVISION))
            } else {
                quote!(None)
            };
            Some(quote! {
                /// Checks whether a device or a platform has the extension.
                pub const EXTENSION: Extension = Extension { name: #listed, exact_revision: #exact };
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

fn table(plan: &Plan<'_>, module: &Module<'_>, methods: &[TokenStream]) -> Option<TokenStream> {
    let first = module.commands.first()?;
    let fields = module.commands.iter().map(|command| raw_field(plan.model, command));
    let loads = module.commands.iter().map(|command| {
        let (name, text) = (ident(command.name), c_string(command.name));
        quote!(#name: marshal::function(resolve(#text)))
    });
    let (table_docs, source) = match module.constructors {
        Constructors::Listed { .. } => {
            ("The extension's functions, as one platform serves them.", "one platform")
        }
        Constructors::InLibrary => {
            ("The extension's functions, as the library itself serves them.", "one library")
        }
        Constructors::Core => ("The core functions of one library.", "one library"),
    };
    let table_docs = Docs::new(table_docs);
    let mut load_docs = Docs::new(
        "Fills the table from `resolve`, which returns a function's address or null. It does not check what the driver lists.",
    );
    load_docs.paragraph("# Safety").paragraph(format!(
        "Each address must be the function of that name in {source}, with the signature that [`Raw`] gives it, and must stay loaded while the table is used."
    ));
    let constructors =
        plan.has(support::LIBRARY).then(|| constructors(&module.constructors, first));
    Some(quote! {
        #table_docs
        #[derive(Clone, Debug)]
        pub struct Functions { raw: Raw }

        /// The pointers of a [`Functions`] table. `None` is a function that the driver lacks.
        #[derive(Clone, Debug)]
        #[allow(non_snake_case)]
        #[non_exhaustive]
        pub struct Raw { #(#fields),* }

        impl Functions {
            #constructors

            #load_docs
            pub unsafe fn load(mut resolve: impl FnMut(&CStr) -> *mut c_void) -> Self {
                let raw = unsafe { Raw { #(#loads),* } };
                Self { raw }
            }

            /// The raw pointers.
            #[inline]
            pub fn raw(&self) -> &Raw { &self.raw }

            #(#methods)*
        }
    })
}

fn raw_field(model: &Model, command: &Command<'_>) -> TokenStream {
    let mut docs = Docs::new(docs::linked(command.name, command.reference.as_deref()));
    if let Err(reason) = &command.forms {
        docs.paragraph(format!("It has no wrapper. {}", docs::plain(reason)))
            .prototype(command.name, command.signature);
    }
    let (name, ty) = (ident(command.name), format_ident!("{}_fn", command.name));
    let deprecated = docs::deprecated(model, command.name);
    quote! { #docs #deprecated pub #name: Option<sys::#ty> }
}

fn constructors(kind: &Constructors<'_>, first: &Command<'_>) -> TokenStream {
    let (first_name, first) = (first.name, ident(first.name));
    match kind {
        Constructors::Core => quote! {
            /// Fills the table from what `library` exports.
            #[inline]
            pub fn new(library: &Library) -> Self {
                unsafe { Self::load(|name| library.symbol(name)) }
            }
        },
        Constructors::InLibrary => quote! {
            /// Fills the table, if `library` itself implements the extension. No platform lists it.
            #[inline]
            pub fn for_library(library: &Library) -> Result<Self> {
                let functions = unsafe { Self::load(|name| library.own_symbol(name)) };
                Call(#first_name).function(functions.raw.#first)?;
                Ok(functions)
            }
        },
        Constructors::Listed { .. } => quote! {
            /// Fills the table for the platform of `device`, after [`Extension::check_device`].
            ///
            /// # Safety
            ///
            /// `device` must be a live device of `library`.
            #[inline]
            pub unsafe fn for_device(library: &Library, device: sys::cl_device_id) -> Result<Self> {
                let platform = unsafe { EXTENSION.platform_of(library, device) }?;
                Ok(unsafe { Self::load(|name| library.listed_symbol(platform, name)) })
            }

            /// Fills the table for `platform`, after [`Extension::check_platform`].
            ///
            /// # Safety
            ///
            /// `platform` must be a platform of `library`.
            #[inline]
            pub unsafe fn for_platform(library: &Library, platform: sys::cl_platform_id) -> Result<Self> {
                unsafe { EXTENSION.check_platform(library, platform) }?;
                Ok(unsafe { Self::load(|name| library.listed_symbol(platform, name)) })
            }
        },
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
    let docs = Docs::new(format!(
        "`{c_name}`: `{}`.{takes} {}",
        query.result,
        docs::origin(model, c_name)
    ));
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
