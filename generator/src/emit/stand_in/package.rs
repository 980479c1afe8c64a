//! The files of a stand-in crate beside its sources.

use crate::{
    emit::manifest::{RUST_VERSION, quoted},
    plan::stand_in::package::Package,
    writer::MARKER,
};

pub fn files(package: &Package<'_>) -> [(String, String); 2] {
    let Package { name, version, .. } = package;
    let readme = format!(
        "<!-- {MARKER}. Do not edit. -->

A stand-in for the crate `{name}`, with its names and features, generated from the Khronos OpenCL registry.
Give its folder in the `Cargo.toml` at the root of your workspace:

```toml
[patch.crates-io]
{name} = {{ path = \"FOLDER\" }}
```

The functions of OpenCL 1.0 are linked. Every other one goes to the driver of its first handle, and
reports `CL_INVALID_OPERATION` if that driver lacks it.
"
    );
    let links = package.links.map(|name| format!("links = {}\n", quoted(name))).unwrap_or_default();
    let libc = if package.from_libc.is_empty() { "" } else { "libc = \"0.2\"\n" };
    let defaults = (!package.default_features.is_empty())
        .then(|| format!("default = {:?}\n", package.default_features));
    let features: String = defaults
        .into_iter()
        .chain(package.features.iter().map(|name| format!("{name} = []\n")))
        .collect();
    let manifest = format!(
        r#"# {MARKER}. Do not edit.

[package]
name = "{name}"
version = {}
description = "OpenCL bindings, generated from the Khronos registry"
edition = "2024"
rust-version = "{RUST_VERSION}"
license = "MIT OR Apache-2.0"
{links}publish = false

[lib]
test = false
doctest = false

[dependencies]
{libc}
[features]
{features}"#,
        quoted(version)
    );
    [("README.md".to_owned(), readme), ("Cargo.toml".to_owned(), manifest)]
}

/// Cargo wants one wherever `links` is given.
pub fn build_script(package: &Package<'_>) -> Option<String> {
    let Package { sdks, folders, .. } = package;
    if sdks.is_empty() && folders.is_empty() && package.links.is_none() {
        return None;
    }
    let rows: String = sdks.iter().map(|sdk| format!("    {sdk:?},\n")).collect();
    let stop = if package.takes_first_sdk_only { "\n            break;" } else { "" };
    Some(format!(
        r#"//! Tells the linker where OpenCL.lib may be on Windows.

use std::{{env, path::Path}};

/// The variable that an SDK sets, and the folder below it for x86-64 and for other targets.
const SDKS: &[[&str; 3]] = &[
{rows}];
const FOLDERS: &[&str] = &{folders:?};

fn main() {{
    println!("cargo:rerun-if-changed=build.rs");
    if env::var_os("CARGO_CFG_WINDOWS").is_none() {{
        return;
    }}
    let is_x86_64 = env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "x86_64");
    for [variable, x86_64, other] in SDKS {{
        println!("cargo:rerun-if-env-changed={{variable}}");
        if let Some(sdk) = env::var_os(variable) {{
            let folder = Path::new(&sdk).join(if is_x86_64 {{ x86_64 }} else {{ other }});
            println!("cargo:rustc-link-search=native={{}}", folder.display());{stop}
        }}
    }}
    for folder in FOLDERS {{
        println!("cargo:rustc-link-search=native={{folder}}");
    }}
}}
"#
    ))
}
