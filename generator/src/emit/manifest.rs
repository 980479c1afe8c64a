//! Writes the files beside the Rust sources: Cargo.toml, the README and the licences.

use super::markdown;
use crate::{
    plan::{
        Plan,
        package::{Feature, Package},
        sys::Flavor,
    },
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

/// The dependency with which OpenCL is opened at run time.
pub fn libloading(is_optional: bool) -> String {
    let value = if is_optional { r#"{ version = "0.8", optional = true }"# } else { r#""0.8""# };
    format!("# 0.9 needs a newer Rust.\nlibloading = {value}\n")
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

fn feature(feature: Feature) -> String {
    let (comment, enables) = match feature {
        Feature::Loader => ("Opens the OpenCL library at run time.", r#""dep:libloading""#),
        Feature::Link => ("Links the OpenCL library at build time.", ""),
        Feature::Names => ("Prints values by name.", ""),
        Feature::Half => ("Takes `half::f16` as data.", r#""dep:half""#),
        Feature::Std => ("Passes file descriptors as `OwnedFd`.", ""),
        Feature::Implement => ("The dispatch table, and help for drivers and tests' doubles.", ""),
        Feature::Layer => ("The trait `Layer`. It needs std.", r#""implement", "names""#),
        Feature::Owned => (
            "A safe binding, whose types own their objects. It needs std.",
            r#""core_api", "loader", "names", "std""#,
        ),
        Feature::Cache => ("Keeps built programs in a folder.", r#""owned", "dep:hmac-sha256""#),
    };
    format!("# {comment}\n{} = [{enables}]\n", feature.name())
}

fn cargo_toml(plan: &Plan<'_>, package: &Package<'_>) -> String {
    let [name, version, description] =
        [package.name, package.version, package.description].map(quoted);
    let repository = package
        .repository
        .map(|address| format!("repository = {}\n", quoted(address)))
        .unwrap_or_default();
    let defaults = list(package.default_features.iter());
    let extensions = plan.modules.iter().filter_map(|module| Some((module, module.extension()?)));
    let (experimental, stable): (Vec<_>, Vec<_>) =
        extensions.partition(|(_, extension)| extension.experimental);
    let [stable, experimental] =
        [stable, experimental].map(|all| list(all.into_iter().map(|(module, _)| &module.name)));
    let modules: String = plan
        .modules
        .iter()
        .map(|module| format!("{} = {}\n", module.name, list(module.needs_modules.iter())))
        .collect();
    let has_support = plan.sys.flavor == Flavor::WithSupport;
    let libloading = libloading(true);
    let dependencies = [
        has_support
            .then_some("bytemuck = { version = \"1.14\", features = [\"min_const_generics\"] }\n"),
        plan.has(support::LOADER).then_some(&*libloading),
        has_support.then_some(
            "half = { version = \"2.4\", optional = true, default-features = \
            false, features = [\"bytemuck\"] }\n",
        ),
        plan.owned.as_ref().map(|_| "hmac-sha256 = { version = \"1.1\", optional = true }\n"),
    ];
    let dependencies: String = dependencies.into_iter().flatten().collect();
    let features: String = package.features.iter().copied().map(feature).collect();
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
{features}# Every extension that is not experimental.
all-extensions = {stable}
# The extensions that may still change incompatibly.
experimental = {experimental}
{modules}"#
    )
}

fn readme(plan: &Plan<'_>, package: &Package<'_>) -> String {
    const MODULES: &str = " The core API and each extension have a module, behind a feature\nof the \
        same name, whose `Functions` table has a checked wrapper for each command.";
    let text = package.readme.clone().unwrap_or_else(|| {
        let description = markdown::plain(package.description);
        let modules = if plan.sys.flavor == Flavor::Bare { "" } else { MODULES };
        let sentence = description.trim_end_matches('.');
        format!("{sentence}.\n\nThe module `sys` has the C names.{modules}\n")
    });
    format!("<!-- {MARKER}. Do not edit. -->\n\n{text}")
}
