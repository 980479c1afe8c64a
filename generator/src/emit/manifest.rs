//! The files beside the Rust sources: Cargo.toml, the README and the licences.

use super::{MARKER, docs};
use crate::{
    plan::{Module, Plan},
    support,
};
use clbind_registry::{Result, Source};

const RUST_VERSION: &str = "1.85";
const DESCRIPTION: &str = "OpenCL bindings, generated from the Khronos registry";
const LICENCES: [(&str, &str); 3] = [
    ("LICENSE-APACHE", include_str!("../../LICENSE-APACHE")),
    ("LICENSE-MIT", include_str!("../../LICENSE-MIT")),
    ("NOTICE", include_str!("../../NOTICE")),
];

pub fn files(plan: &Plan<'_>) -> Result<Vec<(String, String)>> {
    let mut files: Vec<(&str, String)> =
        LICENCES.into_iter().map(|(name, text)| (name, text.to_owned())).collect();
    if !plan.selection.module {
        files.extend([("Cargo.toml", cargo_toml(plan)?), ("README.md", readme(plan)?)]);
    }
    Ok(files
        .into_iter()
        .map(|(name, text)| (name.to_owned(), text.replace("\r\n", "\n")))
        .collect())
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn list<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let names: Vec<String> = names.map(|name| quoted(name)).collect();
    if names.len() <= 3 {
        format!("[{}]", names.join(", "))
    } else {
        format!("[\n    {},\n]", names.join(",\n    "))
    }
}

fn package_name<'a>(plan: &Plan<'a>) -> Result<&'a str> {
    let name = plan.selection.package.name.as_deref().unwrap_or("opencl-bindings");
    let is_valid = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    if is_valid {
        Ok(name)
    } else {
        Err(plan.selection.error(name, format!("`{name}` cannot be a crate's name; give another")))
    }
}

fn cargo_toml(plan: &Plan<'_>) -> Result<String> {
    let package = &plan.selection.package;
    let name = quoted(package_name(plan)?);
    let version = quoted(package.version.as_deref().unwrap_or("0.1.0"));
    let description = quoted(package.description.as_deref().unwrap_or(DESCRIPTION));
    let repository = package
        .repository
        .as_deref()
        .map(|address| format!("repository = {}\n", quoted(address)))
        .unwrap_or_default();
    let defaults = list(plan.default_features.iter());
    let extensions = |experimental: bool| {
        let is_wanted = |module: &&Module<'_>| {
            module.extension().is_some_and(|extension| extension.experimental == experimental)
        };
        list(plan.modules.iter().filter(is_wanted).map(|module| &module.name))
    };
    let (stable, experimental) = (extensions(false), extensions(true));
    let modules: String = plan
        .modules
        .iter()
        .map(|module| format!("{} = {}\n", module.name, list(module.needs_modules.iter())))
        .collect();
    let (libloading, loading) = match plan.has(support::LOADER) {
        true => (
            "# 0.9 needs a newer Rust.\nlibloading = { version = \"0.8\", optional = true }\n",
            "# Opens the OpenCL library at run time.\nloader = [\"dep:libloading\"]\n# Links the OpenCL library at build time.\nlink = []\n",
        ),
        false => ("", ""),
    };
    Ok(format!(
        r#"# {MARKER}. Do not edit.

[package]
name = {name}
version = {version}
description = {description}
{repository}edition = "2024"
rust-version = "{RUST_VERSION}"
license = "MIT OR Apache-2.0"
readme = "README.md"
keywords = ["opencl", "gpu", "ffi", "khronos"]
categories = ["api-bindings", "external-ffi-bindings", "no-std"]

[package.metadata.docs.rs]
all-features = true

[lib]
path = "src/lib.rs"
test = false

[dependencies]
bytemuck = {{ version = "1.14", features = ["min_const_generics"] }}
{libloading}
[features]
default = {defaults}
{loading}# Every extension that is not experimental.
all-extensions = {stable}
# The extensions that may still change incompatibly.
experimental = {experimental}
{modules}"#
    ))
}

fn readme(plan: &Plan<'_>) -> Result<String> {
    let package = &plan.selection.package;
    let text = match &package.readme {
        Some(path) => Source::read(path)?.text().trim_start_matches('\u{feff}').to_owned(),
        None => format!(
            "{}.\n\nThe module `sys` has the C names. The core API and each extension have a module, behind a feature\nof the same name, whose `Functions` table has a checked wrapper for each command.\n",
            docs::plain(package.description.as_deref().unwrap_or(DESCRIPTION))
                .trim_end_matches('.')
        ),
    };
    Ok(format!("<!-- {MARKER}. Do not edit. -->\n\n{text}"))
}
