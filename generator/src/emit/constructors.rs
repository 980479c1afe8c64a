//! Writes the constructors that fill a function table from a `Library`.

use super::tokens::{ident, numbers};
use crate::plan::module::{Command, Constructors, Module};
use proc_macro2::TokenStream;
use quote::quote;

pub fn constructors(module: &Module<'_>, first: &Command<'_>) -> TokenStream {
    let constructors = match module.constructors {
        Constructors::Core => for_core(module),
        Constructors::InLibrary => for_library(first.name),
        Constructors::Listed { .. } => for_extension(module),
    };
    let up_to = (!module.newer_commands.is_empty()).then(|| up_to(module));
    quote!(#constructors #up_to)
}

fn up_to(module: &Module<'_>) -> TokenStream {
    let newer_commands = module.newer_commands.iter().map(|(version, names)| {
        let ([major, minor, _], names) = (numbers(version), names.iter().map(|name| ident(name)));
        quote! { if version < [#major, #minor] { #(self.raw.#names = None;)* } }
    });
    quote! {
        /// Leaves out what `version` lacks. A loader exports it all the same.
        #[inline]
        pub(crate) fn up_to(mut self, version: [u32; 2]) -> Self { #(#newer_commands)* self }
    }
}

fn for_core(module: &Module<'_>) -> TokenStream {
    let (version, version_limit) = match module.newer_commands.is_empty() {
        true => (quote!(_), None),
        false => (quote!(version), Some(quote!(.up_to(version)))),
    };
    quote! {
        /// Fills the table for `platform`, without the functions that are newer than the version
        /// that it reports.
        ///
        /// # Safety
        ///
        /// `platform` must be a platform of `library`.
        #[inline]
        pub unsafe fn for_platform(library: &Library, platform: sys::cl_platform_id) -> Result<Self> {
            let #version = unsafe { Owner::Platform(platform).version(library) }?;
            Ok(Self::new(library) #version_limit)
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
            Ok(unsafe { Self::for_platform(library, platform) }? #version_limit)
        }

        /// Fills the table with all that `library` exports, whatever its drivers have.
        ///
        /// Use it to list platforms and devices, and then take a table from
        /// [`for_platform`](Self::for_platform) or [`for_device`](Self::for_device).
        #[inline]
        pub fn new(library: &Library) -> Self {
            unsafe { Self::load(|name| library.symbol(name)) }
        }
    }
}

fn for_library(first: &str) -> TokenStream {
    let field = ident(first);
    quote! {
        /// Fills the table, if `library` itself implements the extension. No platform lists it.
        #[inline]
        pub fn for_library(library: &Library) -> Result<Self> {
            let functions = unsafe { Self::load(|name| library.own_symbol(name)) };
            Call(#first).function(functions.raw.#field)?;
            Ok(functions)
        }
    }
}

fn for_extension(module: &Module<'_>) -> TokenStream {
    let version_limit =
        (!module.newer_commands.is_empty()).then(|| quote!(.up_to(platform.version)));
    quote! {
        /// Fills the table for the platform of `device`, after [`Extension::check_device`].
        ///
        /// # Safety
        ///
        /// `device` must be a live device of `library`.
        #[inline]
        pub unsafe fn for_device(library: &Library, device: sys::cl_device_id) -> Result<Self> {
            unsafe { EXTENSION.device_table(library, device, Self::of) }
        }

        /// Fills the table for `platform`, after [`Extension::check_platform`].
        ///
        /// # Safety
        ///
        /// `platform` must be a platform of `library`.
        #[inline]
        pub unsafe fn for_platform(library: &Library, platform: sys::cl_platform_id) -> Result<Self> {
            unsafe { EXTENSION.platform_table(library, platform, Self::of) }
        }

        #[inline]
        pub(crate) fn of(platform: &Platform<'_>) -> Self {
            unsafe { Self::load(platform.resolver()) #version_limit }
        }
    }
}
