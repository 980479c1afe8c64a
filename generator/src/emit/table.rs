//! A module's table of functions, and its constructors.

use super::{
    docs::Docs,
    file::File,
    markdown,
    tokens::{c_string, ident},
};
use crate::{
    plan::{
        Plan,
        module::{Command, Constructors, Module},
    },
    support,
};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

/// `methods` adds the wrappers that stand with the constructors.
pub fn table(
    file: &mut File,
    plan: &Plan<'_>,
    module: &Module<'_>,
    methods: impl FnOnce(&mut File),
) {
    let Some(first) = module.commands.first() else { return };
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

    let mut load_docs = Docs::new(
        "Fills the table from `resolve`, which returns a function's address or null. It does not check what the driver lists.",
    );
    load_docs.paragraph("# Safety").paragraph(format!(
        "Each address must be the function of that name in {source}, with the signature that [`Raw`] gives it, and must stay loaded while the table is used."
    ));
    file.docs(&Docs::new(table_docs)).line(&["#[derive(Clone, Debug)]"]);
    file.block("pub struct Functions", |file| _ = file.line(&["raw: Raw,"]));
    file.line(&[
        "/// The pointers of a [`Functions`] table. `None` is a function that the driver lacks.",
    ]);
    file.line(&["#[derive(Clone, Debug)]"])
        .line(&["#[allow(non_snake_case)]"])
        .line(&["#[non_exhaustive]"]);
    file.block("pub struct Raw", |file| {
        module.commands.iter().for_each(|command| raw_field(file, command))
    });
    file.block("impl Functions", |file| {
        if plan.has(support::LIBRARY) {
            file.code(constructors(module, first));
        }
        file.docs(&load_docs).code(quote! {
            pub unsafe fn load(mut resolve: impl FnMut(&CStr) -> *mut c_void) -> Self {
                let raw = unsafe { Raw { #(#loads),* } };
                Self { raw }
            }

            /// The raw pointers.
            #[inline]
            pub fn raw(&self) -> &Raw { &self.raw }
        });
        methods(file);
    });
}

fn raw_field(file: &mut File, command: &Command<'_>) {
    let name = command.name;
    let mut docs = Docs::new(markdown::linked(name, command.reference.as_deref()));
    if let Err(reason) = &command.forms {
        docs.paragraph(format!("It has no wrapper. {}", markdown::plain(reason)))
            .prototype(name, command.signature);
    }
    file.docs(&docs)
        .deprecated(command.dropped)
        .declaration(&format!("pub {name}: Option<sys::{name}_fn>,"));
}

/// The method that leaves out what a version lacks, if any version lacks something.
fn up_to(module: &Module<'_>) -> Option<TokenStream> {
    let cuts = module.cuts.iter().map(|(version, names)| {
        let names = names.iter().map(|name| ident(name));
        let [major, minor] = [version.major, version.minor].map(Literal::u16_unsuffixed);
        quote! { if version < [#major, #minor] { #(self.raw.#names = None;)* } }
    });
    (!module.cuts.is_empty()).then(|| {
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
    let listed = quote!(Ok(unsafe { Self::load(platform.listed_symbols()) } #platform_cut));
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
                let platform = unsafe { EXTENSION.of_device(library, device) }?;
                #listed
            }

            /// Fills the table for `platform`, after [`Extension::check_platform`].
            ///
            /// # Safety
            ///
            /// `platform` must be a platform of `library`.
            #[inline]
            pub unsafe fn for_platform(library: &Library, platform: sys::cl_platform_id) -> Result<Self> {
                let platform = unsafe { EXTENSION.of_platform(library, platform) }?;
                #listed
            }
        },
    };

    quote! { #constructors #up_to }
}
