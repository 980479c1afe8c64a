//! Writes the module `support`: copies of the hand-written files, their `mod.rs`, and the registry's facts that they
//! look up.

use super::{
    attributes::{gate, gate_any},
    docs::Docs,
    file::RustFile,
    markdown,
    tokens::{decimal, hexadecimal, ident, option},
};
use crate::{
    plan::{Plan, statuses::RefusalRow},
    support::{self, Support},
};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

/// The path and the text of a hand-written file. Files from the registry crate lose their serde and schemars
/// attributes.
pub fn copy(file: Support) -> (String, String) {
    let text = file.text.replace(", serde::Deserialize", "").replace(", serde::Serialize", "");
    let is_for_export = |line: &str| line.contains("#[serde(") || line.contains("schemars::");
    let lines = text.lines().filter(|line| !is_for_export(line));
    (format!("support/{}.rs", file.name), lines.flat_map(|line| [line, "\n"]).collect())
}

pub fn files<'a>(plan: &'a Plan<'_>) -> [RustFile<'a>; 2] {
    [
        RustFile::new("support/mod.rs", || index(plan)),
        RustFile::new("support/tables.rs", || tables(plan)),
    ]
}

fn index(plan: &Plan<'_>) -> TokenStream {
    let modules = plan.support.iter().map(|(file, gate)| {
        let (gate, name) = (gate_any(gate), ident(file.name));
        quote!(#gate pub mod #name;)
    });
    let optional = [
        (support::EXTENSION, quote!(extension::{Extension, Revisions})),
        (support::EXTENSION_RULES, quote!(extension_rules::Accepted)),
        (support::CLOSURE, quote!(closure)),
        (support::EVENTS, quote!(events)),
        (support::POINTERS, quote!(pointers)),
        (support::EXTENT, quote!(extent::Extent)),
        (support::HOST, quote!(host::{HostForms, listed_flags})),
        (support::IMAGE, quote!(image::ImageSize)),
        (support::LIBRARY, quote!(library::Library)),
        (support::PLATFORM, quote!(platform::Platform)),
        (support::OWNER, quote!(owner::{Owner, platform_of})),
    ];
    let optional = optional.into_iter().filter_map(|(file, path)| {
        let gate = gate_any(plan.support.get(&file)?);
        Some(quote!(#gate pub use super::#path;))
    });
    let causes = plan.has(support::NAMES).then(|| {
        let gate = gate(plan.feature("names"));
        quote!(#gate mod causes;)
    });
    let owned = plan.owned.as_ref().map(|_| {
        let gate = gate(plan.feature("owned"));
        quote!(#gate pub mod owned;)
    });
    quote! {
        //! What the wrappers are made of. Which parts are used depends on the modules that are compiled.
        #![allow(dead_code, unused_imports)]
        #![warn(clippy::undocumented_unsafe_blocks)]

        #(#modules)*
        #owned
        #causes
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
    }
}

fn tables(plan: &Plan<'_>) -> TokenStream {
    let lookups = &plan.lookups;
    let statuses = lookups.statuses.iter().map(|(status, name)| {
        let status = decimal(status);
        quote!((#status, #name))
    });
    let refusals = lookups.refusals.iter().map(|RefusalRow { command, argument, statuses }| {
        let (command, [invalid, empty, host_memory]) = (option(*command), statuses.map(decimal));
        quote! {
            Refusal {
                command: #command, argument: #argument,
                invalid: #invalid, empty: #empty, host_memory: #host_memory,
            }
        }
    });
    let flags = markdown::enumerate(&markdown::codes(&lookups.retaining_flags));
    let flags = Docs::new(format!("The flags with which a driver keeps a host pointer: {flags}."));
    let mask = hexadecimal(lookups.retaining_mask);
    let buffer_keys = lookups.buffer_keys.iter().map(|keys| {
        let [buffers, sizes] = keys.map(|key| hexadecimal(key as u32));
        quote!((#buffers, #sizes))
    });
    let platforms = &lookups.platforms_that_hide_failures;
    let causes = causes(plan);
    let linked = plan.has(support::LINK).then(|| linked_address(plan));
    quote! {
        //! Facts from the registry that the support code looks up.

        /// Every registered status.
        pub const STATUS_NAMES: &[(i32, &str)] = &[#(#statuses),*];

        /// The statuses that the specification gives for what can be wrong with an argument.
        pub struct Refusal {
            /// `None` stands for every command that has no row of its own.
            pub command: Option<&'static str>,
            pub argument: &'static str,
            pub invalid: i32,
            pub empty: i32,
            pub host_memory: i32,
        }

        /// An argument without a row has `CL_INVALID_VALUE`.
        pub const REFUSALS: &[Refusal] = &[#(#refusals),*];

        #flags
        pub const RETAINING_FLAGS: u64 = #mask;

        /// Each query key whose reply goes into the caller's buffers, with the key that gives their sizes.
        pub const BUFFER_KEYS: &[(u32, u32)] = &[#(#buffer_keys),*];

        /// The platforms that give `CL_COMPLETE` to the callback of a failed command.
        pub const HIDING_FAILURES: &[&str] = &[#(#platforms),*];

        #causes

        #linked
    }
}

/// The table `CAUSES`. It is empty without the feature `names`, so that other builds have none of its text.
fn causes(plan: &Plan<'_>) -> TokenStream {
    let full = quote! { pub use super::causes::CAUSES; };
    let empty = quote! { pub static CAUSES: &[(&str, &str)] = &[]; };
    match plan.feature("names") {
        _ if !plan.has(support::NAMES) => empty,
        Some(feature) => {
            quote!(#[cfg(feature = #feature)] #full #[cfg(not(feature = #feature))] #empty)
        }
        None => full,
    }
}

fn linked_address(plan: &Plan<'_>) -> TokenStream {
    let arms = plan.lookups.always_linked.iter().map(|name| {
        let (text, name) = (Literal::byte_string(name.as_bytes()), ident(name));
        quote!(#text => crate::sys::#name as _)
    });
    let gate = gate(plan.feature("link"));
    quote! {
        /// The address of a function that every OpenCL library exports.
        #gate
        #[inline]
        pub fn linked_address(name: &core::ffi::CStr) -> Option<*mut core::ffi::c_void> {
            Some(match name.to_bytes() {
                #(#arms,)*
                _ => return None,
            })
        }
    }
}
