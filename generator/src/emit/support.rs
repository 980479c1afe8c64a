//! The module `support`: copies of the hand-written files, their index, and the facts that they look up.

use super::{
    docs::Docs,
    file::File,
    markdown,
    tokens::{hexadecimal, ident},
};
use crate::{
    plan::{Plan, runtime::Gate, statuses::Row},
    support,
};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

pub fn files(plan: &Plan<'_>) -> impl Iterator<Item = (String, String)> {
    let copies = plan.support.keys().map(|file| (file.name, file.text.replace("\r\n", "\n")));
    let generated = [("mod", index(plan).finish()), ("tables", tables(plan).finish())];
    copies.chain(generated).map(|(name, text)| (format!("support/{name}.rs"), text))
}

fn condition(gate: &Gate) -> Option<TokenStream> {
    match &gate[..] {
        [] => None,
        [feature] => Some(quote!(#[cfg(feature = #feature)])),
        features => Some(quote!(#[cfg(any(#(feature = #features),*))])),
    }
}

fn index(plan: &Plan<'_>) -> File {
    let modules = plan.support.iter().map(|(file, gate)| {
        let (gate, name) = (condition(gate), ident(file.name));
        quote!(#gate pub mod #name;)
    });
    let optional = [
        (support::EXTENSION, quote!(extension::{Extension, Revisions})),
        (support::CLOSURE, quote!(closure)),
        (support::POINTERS, quote!(pointers)),
        (support::EXTENT, quote!(extent::Extent)),
        (support::HOST, quote!(host::{HostForms, listed_flags})),
        (support::IMAGE, quote!(image::Shape)),
        (support::LIBRARY, quote!(library::Library)),
        (support::OWNER, quote!(owner::{Owner, platform_of})),
    ];
    let optional = optional.into_iter().filter_map(|(file, path)| {
        let gate = condition(plan.support.get(&file)?);
        Some(quote!(#gate pub use super::#path;))
    });
    let mut file = File::default();
    file.code(quote! {
        //! What the wrappers are made of. Which parts are used depends on the modules that are compiled.
        #![allow(dead_code, unused_imports)]

        #(#modules)*
        mod tables;

        /// What generated modules name without a path.
        pub mod prelude {
            extern crate alloc;
            pub use super::{call::Call, error::{Failure, Result, Version}, marshal::{self, Data}};
            pub use super::{properties::PropertyList, query::{Input, Key, Plain, Reply, zeroed}};
            #(#optional)*
            pub use alloc::{borrow::Cow, string::String, vec::Vec};
            pub use bytemuck::{NoUninit, Pod, Zeroable};
            pub use core::{ffi::{CStr, c_char, c_void}, ptr};
        }
    });
    file
}

fn tables(plan: &Plan<'_>) -> File {
    let lookups = &plan.lookups;
    let statuses = lookups.statuses.iter().map(|(status, name)| {
        let status = Literal::i128_unsuffixed(*status);
        quote!((#status, #name))
    });
    let mut file = File::new(&Docs::new("Facts from the registry that the support code looks up."));
    file.code(quote! {
        /// Every registered status.
        pub const STATUS_NAMES: &[(i32, &str)] = &[#(#statuses),*];
    });
    let refusals = lookups.refusals.iter().map(|Row { command, argument, statuses }| {
        format!("({:?}, {argument:?}, {statuses:?})", command.unwrap_or_default())
    });
    file.docs(&Docs::new(
        "A command or any, an argument, and its statuses if it is invalid, is empty or lacks host memory. Zero is `CL_INVALID_VALUE`.",
    ));
    file.list(
        "pub const REFUSALS: &[(&str, &str, [i32; 3])] = &[",
        &refusals.collect::<Vec<_>>(),
        "];",
    );
    let (flags, mask) = (
        markdown::enumerate(&markdown::codes(&lookups.retaining_flags)),
        hexadecimal(lookups.retaining_mask),
    );
    file.docs(&Docs::new(format!("The flags with which a driver keeps a host pointer: {flags}.")));
    file.code(quote!(pub const RETAINING_FLAGS: u64 = #mask;));
    if plan.has(support::LINK) {
        let arms = lookups.always_linked.iter().map(|name| {
            let (text, name) = (Literal::byte_string(name.as_bytes()), ident(name));
            quote!(#text => crate::sys::#name as _)
        });
        file.line(&["/// The address of a function that every OpenCL library exports."])
            .gate(plan.feature("link"))
            .code(quote! {
                #[inline]
                pub fn linked_address(name: &core::ffi::CStr) -> Option<*mut core::ffi::c_void> {
                    Some(match name.to_bytes() {
                        #(#arms,)*
                        _ => return None,
                    })
                }
            });
    }
    file
}
