//! The root of the output.

use super::file::File;
use crate::{plan::Plan, support};
use quote::quote;

pub fn file(plan: &Plan<'_>) -> File {
    let header = match plan.package {
        None => quote! {
            //! OpenCL bindings, generated from the Khronos registry.
            #![allow(dead_code, unused_imports)]
        },
        Some(_) => quote! {
            #![doc = include_str!("../README.md")]
            #![no_std]
        },
    };
    let allow_deprecated = plan.keeps_dropped_names.then(|| quote!(#![allow(deprecated)]));
    let mut file = File::default();
    file.code(quote! {
        #header
        #![cfg_attr(rustfmt, rustfmt_skip)]
        #![allow(clippy::too_many_arguments, clippy::type_complexity)]
        #allow_deprecated

        #[rustfmt::skip]
        pub mod properties;
        #[rustfmt::skip]
        pub mod query;
        #[rustfmt::skip]
        mod support;
        #[rustfmt::skip]
        pub mod sys;
        pub use self::support::error::{Error, Failure, Problem, Result, Version, status_names};
        pub use self::support::marshal::Data;
    });
    if plan.has(support::LIBRARY) {
        file.line(&["pub use self::support::{extension::Extension, library::Library};"]);
    }
    if plan.has(support::LOADER) {
        file.gate(plan.feature("loader")).line(&["pub use self::support::loader::OpenError;"]);
    }
    for module in &plan.modules {
        file.gate(plan.feature(&module.name)).deprecated(module.dropped);
        file.line(&["#[rustfmt::skip]"]).line(&["pub mod ", &module.name, ";"]);
    }
    file
}
