//! Writes the module `support` of a stand-in crate, with which its functions find their driver.

use super::functions;
use crate::{
    emit::{
        attributes::when,
        docs::Docs,
        file,
        items::{item, linked},
        support::copy,
        tokens::ident,
    },
    plan::{
        stand_in::{functions::DirectFunction, lookup::Lookup, package::Loader},
        sys::Flavor,
    },
    support::{EXPORTED, STAND_IN, STAND_IN_LOADER},
};
use clbind_registry::api::Step;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// The files of the module. `modules` has each module's file name, and its functions that are linked unless the loader
/// is on.
pub fn files<'a>(
    lookup: &Lookup<'_>,
    loader: Loader<'_>,
    modules: impl Iterator<Item = (&'a str, &'a [DirectFunction<'a>])> + Clone,
) -> Vec<(String, String)> {
    let text = |name: &str, tokens| (format!("support/{name}.rs"), file::text(tokens));
    let mut files = vec![text("mod", index(loader)), text("api", api(lookup, loader))];
    files.extend(STAND_IN.map(copy));
    files.extend(loader.when(false).map(|_| copy(EXPORTED)));
    if loader.can_be_on() {
        files.extend(STAND_IN_LOADER.map(copy));
        files.extend([text("functions", functions(modules)), text("queries", queries(lookup))]);
    }
    files
}

/// Each of `items` under the conditions with which the loader is on, or off.
fn only_if(loader: Loader<'_>, is_on: bool, items: &[TokenStream]) -> Option<TokenStream> {
    let when = when(&loader.when(is_on)?);
    Some(quote!(#(#when #items)*))
}

fn index(loader: Loader<'_>) -> TokenStream {
    let module = |name: &str| {
        let name = ident(name);
        quote!(pub mod #name;)
    };
    let always = STAND_IN.map(|file| module(file.name));
    let linking = only_if(loader, false, &[module(EXPORTED.name)]);
    let loading = STAND_IN_LOADER.iter().map(|file| file.name).chain(["functions", "queries"]);
    let loading = only_if(loader, true, &Vec::from_iter(loading.map(module)));
    quote! {
        //! How a function finds its driver.
        #![allow(dead_code)]
        #![warn(clippy::undocumented_unsafe_blocks)]
        pub mod api;
        #(#always)*
        #linking
        #loading
    }
}

/// The OpenCL 1.0 functions for a library that is opened at run time. They have a file of their own, so that a build
/// which links OpenCL never reads them.
fn functions<'a>(
    modules: impl Iterator<Item = (&'a str, &'a [DirectFunction<'a>])> + Clone,
) -> TokenStream {
    let all: Vec<_> = modules.clone().map(|(name, _)| ident(name)).collect();
    let modules =
        modules.filter(|(_, functions)| !functions.is_empty()).map(|(name, functions)| {
            let (name, functions) = (ident(name), functions.iter().map(functions::loaded));
            quote! {
                pub mod #name {
                    use core::ffi::{c_char, c_void};
                    use crate::{#(#all::*),*};
                    #(#functions)*
                }
            }
        });
    quote! {
        //! The functions of OpenCL 1.0, for a library that is opened at run time.
        #![allow(clippy::undocumented_unsafe_blocks)]
        #(#modules)*
    }
}

fn queries(lookup: &Lookup<'_>) -> TokenStream {
    let called = lookup.called.iter().map(functions::loaded);
    let addressed = lookup.addressed.iter().map(|linked| ident(linked.name));
    quote! {
        //! What the lookup calls in a library that is opened at run time. A null stands for a function that it
        //! would otherwise link, and now looks up by name.
        #![allow(clippy::undocumented_unsafe_blocks)]
        use core::ffi::{c_char, c_void};
        pub use super::opened::exported_address;
        #(#called)*
        #(pub const #addressed: *const c_void = core::ptr::null();)*
    }
}

fn api(lookup: &Lookup<'_>, loader: Loader<'_>) -> TokenStream {
    let constants = lookup.constants.iter().map(|constant| item(constant, Flavor::Bare));
    let routes = lookup.routes.iter().map(|(handle, steps)| {
        let docs = Docs::new(format!("The queries that lead from a `{handle}` to its platform."));
        let (name, steps) = (format_ident!("FROM_{handle}"), steps.iter().map(step));
        quote!(#docs pub const #name: &[Step] = &[#(#steps),*];)
    });
    let declared = lookup.called.iter().map(|called| &called.declared).chain(&lookup.addressed);
    let linking =
        [quote! { pub use super::exported::exported_address; }, linked(declared, "Linked.")];
    let linking = only_if(loader, false, &linking);
    let loading = only_if(loader, true, &[quote! { pub use super::queries::*; }]);
    quote! {
        //! What the lookup takes from the registry.
        use core::ffi::{c_char, c_void};
        #(#constants)*
        #(#routes)*
        #linking
        #loading

        /// The most devices that a context may have. We need only the first, but a driver wants room for all.
        pub const MANY: usize = 256;

        /// A query that leads from an object towards its platform, such as from a queue to its device.
        pub struct Step {
            pub query: unsafe extern "system" fn(*mut c_void, u32, usize, *mut c_void, *mut usize) -> i32,
            pub key: u32,
            /// How many handles the reply may have.
            pub room: usize,
        }
    }
}

fn step(Step { command, key, is_array, .. }: &Step<'_>) -> TokenStream {
    let (command, key) = (ident(command), ident(key));
    let room = if *is_array { quote!(MANY) } else { quote!(1) };
    quote!(Step { query: #command, key: #key, room: #room })
}
