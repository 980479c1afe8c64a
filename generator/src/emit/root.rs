//! The root of the output.

use super::file::File;
use crate::{plan::Plan, support};

pub fn file(plan: &Plan<'_>) -> File {
    let mut allowed = vec!["clippy::too_many_arguments", "clippy::type_complexity"];
    allowed.extend(plan.keeps_dropped_names.then_some("deprecated"));
    let mut file = File::default();
    if plan.package.is_some() {
        file.line(&[r#"#![doc = include_str!("../README.md")]"#]).line(&["#![no_std]"]);
    } else {
        allowed.extend(["dead_code", "unused_imports"]);
    }
    allowed.extend(plan.is_included.then_some("clippy::duplicated_attributes"));
    // What `include!` brings can have no inner attributes, so each item gets its own.
    let allow = format!("[allow({})]", allowed.join(", "));
    if !plan.is_included {
        if plan.package.is_none() {
            file.line(&["//! OpenCL bindings, generated from the Khronos registry."]);
        }
        file.line(&["#![cfg_attr(rustfmt, rustfmt_skip)]"]).line(&["#!", &allow]);
    }
    let item = |file: &mut File, text: &str| {
        if plan.is_included {
            file.line(&["#", &allow]);
        }
        if text.starts_with("pub use") {
            file.line(&[text])
        } else {
            file.line(&["#[rustfmt::skip]"]).line(&[text])
        };
    };
    item(&mut file, "pub mod sys;");
    if !plan.sys.is_bare {
        for text in [
            "pub mod properties;",
            "pub mod query;",
            "mod support;",
            "pub use self::support::error::{Error, Failure, Problem, Result, Version, status_names};",
            "pub use self::support::marshal::Data;",
            "pub use ::bytemuck;",
        ] {
            item(&mut file, text);
        }
    }
    if plan.package.is_some() && !plan.sys.is_bare {
        item(file.gate(Some("half")), "pub use ::half;");
    }
    for (needed, text) in [
        (support::LIBRARY, "pub use self::support::{extension::Extension, library::Library};"),
        (support::LOADER, "pub use self::support::loader::OpenError;"),
        (support::NAMES, "pub mod names;"),
        (support::ANSWER, "pub mod implement;"),
        (support::LAYER[0], "pub mod layer;"),
        (support::DESCRIPTORS, "pub use self::support::fd;"),
        (support::DRIVER, "mod capabilities;"),
        (support::DRIVER, "pub use self::capabilities::Capabilities;"),
    ] {
        if let Some(gate) = plan.support.get(&needed) {
            item(file.gate(gate.first().map(String::as_str)), text);
        }
    }
    for module in &plan.modules {
        item(
            file.gate(plan.feature(&module.name)).deprecated(module.dropped),
            &format!("pub mod {};", module.name),
        );
    }
    file
}
