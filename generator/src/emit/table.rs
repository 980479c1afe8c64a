//! A module's table of functions, and its constructors.

use super::{
    docs::{self, Docs},
    ident,
    root::c_string,
};
use crate::{
    plan::{Command, Constructors, Module, Plan},
    support,
};
use clbind_registry::{Model, Version};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use std::collections::BTreeMap;

pub fn table(plan: &Plan<'_>, module: &Module<'_>, methods: &[TokenStream]) -> Option<TokenStream> {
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
        Constructors::Core => {
            ("The core functions, for one platform or for all of a library.", "one library")
        }
    };
    let table_docs = Docs::new(table_docs);
    let mut load_docs = Docs::new(
        "Fills the table from `resolve`, which returns a function's address or null. It does not check what the driver lists.",
    );
    load_docs.paragraph("# Safety").paragraph(format!(
        "Each address must be the function of that name in {source}, with the signature that [`Raw`] gives it, and must stay loaded while the table is used."
    ));
    let constructors = plan.has(support::LIBRARY).then(|| constructors(module, first));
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

/// The method that leaves out what a version lacks, if any version lacks something.
fn up_to(module: &Module<'_>) -> Option<TokenStream> {
    let mut newer: BTreeMap<Version, Vec<_>> = BTreeMap::new();
    for command in &module.commands {
        if let Some(version) = command.needs_version() {
            newer.entry(version).or_default().push(ident(command.name));
        }
    }
    let cuts = newer.iter().map(|(version, names)| {
        let [major, minor] = [version.major, version.minor].map(Literal::u16_unsuffixed);
        quote! { if version < [#major, #minor] { #(self.raw.#names = None;)* } }
    });
    (!newer.is_empty()).then(|| {
        quote! {
            /// Leaves out what `version` lacks. A loader exports it all the same.
            #[inline]
            fn up_to(mut self, version: [u32; 2]) -> Self { #(#cuts)* self }
        }
    })
}

fn constructors(module: &Module<'_>, first: &Command<'_>) -> TokenStream {
    let (first_name, first, up_to) = (first.name, ident(first.name), up_to(module));
    let cut = |version: TokenStream| up_to.is_some().then(|| quote!(.up_to(#version)));
    let version = if up_to.is_some() { quote!(version) } else { quote!(_) };
    let (core_cut, platform_cut) = (cut(quote!(version)), cut(quote!(platform.version)));
    let listed = quote! {
        let platform = unsafe { Platform::new(library, platform) };
        Ok(unsafe { Self::load(|name| platform.listed_symbol(name)) } #platform_cut)
    };
    let constructors = match module.constructors {
        Constructors::Core => quote! {
            /// Fills the table for `platform`, without the functions that are newer than the version
            /// that it reports.
            ///
            /// # Safety
            ///
            /// `platform` must be a platform of `library`.
            #[inline]
            pub unsafe fn for_platform(library: &Library, platform: sys::cl_platform_id) -> Result<Self> {
                let #version = unsafe { Owner::Platform(platform).version(library) }?;
                Ok(Self::new(library) #core_cut)
            }

            /// Fills the table for the platform of `device`, without the functions that are newer than
            /// the version of either.
            ///
            /// # Safety
            ///
            /// `device` must be a live device of `library`.
            #[inline]
            pub unsafe fn for_device(library: &Library, device: sys::cl_device_id) -> Result<Self> {
                let #version = unsafe { Owner::Device(device).version(library) }?;
                let platform = unsafe { platform_of(library, device) }?;
                Ok(unsafe { Self::for_platform(library, platform) }? #core_cut)
            }

            /// Fills the table with all that `library` exports, whatever its drivers have.
            ///
            /// Use it to list platforms and devices, and then take a table from
            /// [`for_platform`](Self::for_platform) or [`for_device`](Self::for_device).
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
                #listed
            }

            /// Fills the table for `platform`, after [`Extension::check_platform`].
            ///
            /// # Safety
            ///
            /// `platform` must be a platform of `library`.
            #[inline]
            pub unsafe fn for_platform(library: &Library, platform: sys::cl_platform_id) -> Result<Self> {
                unsafe { EXTENSION.check_platform(library, platform) }?;
                #listed
            }
        },
    };
    let up_to = up_to.filter(|_| !matches!(module.constructors, Constructors::InLibrary));
    quote! { #constructors #up_to }
}
