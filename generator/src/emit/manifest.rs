//! The files beside the Rust sources: Cargo.toml, the README and the licences.

use super::markdown;
use crate::{
    plan::{Plan, module::Module, package::Package},
    support,
    writer::MARKER,
};

pub const RUST_VERSION: &str = "1.85";
const LICENCES: [(&str, &str); 3] = [
    ("LICENSE-APACHE", include_str!("../../LICENSE-APACHE")),
    ("LICENSE-MIT", include_str!("../../LICENSE-MIT")),
    ("NOTICE", include_str!("../../NOTICE")),
];

pub fn files(plan: &Plan<'_>) -> impl Iterator<Item = (String, String)> {
    let of_crate = plan.package.iter().flat_map(|package| {
        [("Cargo.toml", cargo_toml(plan, package)), ("README.md", readme(plan, package))]
    });
    licences().chain(of_crate.map(|(name, text)| (name.to_owned(), text.replace("\r\n", "\n"))))
}

pub fn licences() -> impl Iterator<Item = (String, String)> {
    LICENCES.into_iter().map(|(name, text)| (name.to_owned(), text.replace("\r\n", "\n")))
}

pub fn quoted(text: &str) -> String {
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

fn cargo_toml(plan: &Plan<'_>, package: &Package<'_>) -> String {
    let [name, version, description] =
        [package.name, package.version, package.description].map(quoted);
    let repository = package
        .repository
        .map(|address| format!("repository = {}\n", quoted(address)))
        .unwrap_or_default();
    let defaults = list(package.default_features.iter());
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
    let only_if = |is_there, text| if is_there { text } else { "" };
    let dependencies = [
        only_if(
            !plan.sys.is_bare,
            "bytemuck = { version = \"1.14\", features = [\"min_const_generics\"] }\n",
        ),
        only_if(
            plan.has(support::LOADER),
            "# 0.9 needs a newer Rust.\nlibloading = { version = \"0.8\", optional = true }\n",
        ),
        only_if(!plan.sys.is_bare, "half = { version = \"2.4\", optional = true, default-features = false, features = [\"bytemuck\"] }\n"),
    ]
    .concat();
    let loading = [
        only_if(
            plan.has(support::LOADER),
            "# Opens the OpenCL library at run time.\nloader = [\"dep:libloading\"]\n",
        ),
        only_if(
            plan.has(support::LINK) || plan.sys.is_bare,
            "# Links the OpenCL library at build time.\nlink = []\n",
        ),
        only_if(!plan.sys.is_bare, "# Prints values by name.\nnames = []\n# Takes `half::f16` as data.\nhalf = [\"dep:half\"]\n# Passes file descriptors as `OwnedFd`.\nstd = []\n"),
        only_if(plan.layer.is_some(), "# The dispatch table, and help for drivers and tests' doubles.\nimplement = []\n# The trait `Layer`. It needs std.\nlayer = [\"implement\", \"names\"]\n"),
    ]
    .concat();
    format!(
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
{dependencies}
[features]
default = {defaults}
{loading}# Every extension that is not experimental.
all-extensions = {stable}
# The extensions that may still change incompatibly.
experimental = {experimental}
{modules}"#
    )
}

fn readme(plan: &Plan<'_>, package: &Package<'_>) -> String {
    const MODULES: &str = " The core API and each extension have a module, behind a feature\nof the same name, whose `Functions` table has a checked wrapper for each command.";
    let (description, modules) =
        (markdown::plain(package.description), if plan.sys.is_bare { "" } else { MODULES });
    let own = || {
        format!(
            "{}.\n\nThe module `sys` has the C names.{modules}\n",
            description.trim_end_matches('.')
        )
    };
    format!("<!-- {MARKER}. Do not edit. -->\n\n{}", package.readme.clone().unwrap_or_else(own))
}
