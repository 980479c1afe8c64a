//! Writes the struct `Capabilities`, which has a field for the function table of each module.

use super::{attributes::gate, docs::Docs, tokens::ident};
use crate::plan::{
    Plan,
    module::{Constructors, Module},
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

pub fn file(plan: &Plan<'_>) -> TokenStream {
    let tables = || plan.modules.iter().filter(|module| !module.commands.is_empty());
    let fields = tables().map(|module| field(plan, module));
    let values = tables().map(|module| {
        let (gate, name) = (gate(plan.feature(&module.name)), ident(&module.name));
        let table = table(module);
        quote!(#gate #name: #table)
    });
    let constructors = constructors();
    quote! {
        //! All tables and extensions of a driver.
        use crate::support::{driver::Driver, platform::Platform, prelude::*};
        use crate::sys;

        /// All that a platform, a device, a context or a queue offers: its version, its extensions
        /// and their tables. Build it once, and keep it beside the object.
        ///
        /// An extension's field is `None` unless the driver lists it at a revision that has the
        /// signatures of these bindings.
        ///
        /// List a platform's devices once before several threads build one. While PoCL sets its
        /// devices up for one thread, it tells the others that it has none, so they would miss the
        /// devices' extensions.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub struct Capabilities { #(#fields,)* driver: Driver }

        impl Capabilities {
            #constructors

            /// The platform.
            #[inline]
            pub fn platform(&self) -> sys::cl_platform_id { self.driver.platform }

            /// The version of OpenCL: the oldest that the platform and the devices asked about report.
            #[inline]
            pub fn version(&self) -> Version {
                Version { major: self.driver.version[0], minor: self.driver.version[1], patch: 0 }
            }

            /// Whether an extension is listed, known to the registry or not.
            #[inline]
            pub fn has(&self, extension: &str) -> bool { self.driver.has(extension) }

            /// The oldest revision at which an extension is listed. Drivers before OpenCL 3.0 report none.
            #[inline]
            pub fn revision(&self, extension: &str) -> Option<Version> {
                self.driver.oldest_revision(extension)
            }

            /// The names of the extensions that are listed.
            #[inline]
            pub fn extensions(&self) -> impl Iterator<Item = &str> { self.driver.names() }

            #[inline]
            #[allow(unused_variables)]
            unsafe fn new(library: &Library, driver: Driver) -> Self {
                let platform = unsafe { Platform::new(library, driver.platform) };
                Self { #(#values,)* driver }
            }
        }
    }
}

fn field(plan: &Plan<'_>, module: &Module<'_>) -> TokenStream {
    let (gate, name) = (gate(plan.feature(&module.name)), ident(&module.name));
    if let Constructors::Core = module.constructors {
        return quote! {
            /// The core functions of its version.
            #gate pub #name: crate::#name::Functions
        };
    }
    let docs = Docs::new(format!("The functions of `{name}`."));
    quote!(#docs #gate pub #name: Option<crate::#name::Functions>)
}

fn table(module: &Module<'_>) -> TokenStream {
    let (name, has_newer_commands) = (ident(&module.name), !module.newer_commands.is_empty());
    match module.constructors {
        Constructors::Core => {
            let version_limit = has_newer_commands.then(|| quote!(.up_to(driver.version)));
            quote!(crate::#name::Functions::new(library) #version_limit)
        }
        Constructors::InLibrary => quote!(crate::#name::Functions::for_library(library).ok()),
        Constructors::Listed { .. } => quote! {
            driver.table(crate::#name::EXTENSION, &platform, crate::#name::Functions::of)
        },
    }
}

fn constructors() -> TokenStream {
    let constructor = |object: &str, ty: &str, summary: &str, driver: TokenStream| {
        let mut docs = Docs::new(summary);
        docs.paragraph("# Safety");
        docs.paragraph(format!("`{object}` must be a live {object} of `library`."));
        let (name, object, ty) = (format_ident!("for_{object}"), ident(object), ident(ty));
        quote! {
            #docs
            #[inline]
            pub unsafe fn #name(library: &Library, #object: sys::#ty) -> Result<Self> {
                Ok(unsafe { Self::new(library, Driver::#driver?) })
            }
        }
    };
    TokenStream::from_iter([
        constructor(
            "platform",
            "cl_platform_id",
            "What `platform` or any of its devices has.",
            quote!(of_platform(library, platform)),
        ),
        constructor(
            "device",
            "cl_device_id",
            "What `device` or its platform has.",
            quote!(of_devices(library, &[device])),
        ),
        constructor(
            "context",
            "cl_context",
            "What every device of `context` has.",
            quote!(of_context(library, context)),
        ),
        constructor(
            "queue",
            "cl_command_queue",
            "What the device of `queue` has.",
            quote!(of_queue(library, queue)),
        ),
    ])
}
