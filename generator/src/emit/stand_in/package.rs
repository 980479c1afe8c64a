//! The files of a stand-in crate beside its sources.

use crate::{
    emit::{
        file,
        manifest::{RUST_VERSION, quoted},
    },
    plan::stand_in::package::Package,
    writer::MARKER,
};
use quote::quote;

/// The folder of the inner crate.
pub const INNER: &str = "declarations";

/// The folder of the crate that has the build script, where only Windows needs one.
const SDK: &str = "windows-sdk";

pub fn files(package: &Package<'_>) -> Vec<(String, String)> {
    let name = package.name;
    let readme = format!(
        "<!-- {MARKER}. Do not edit. -->

A stand-in for the crate `{name}`, with its names and features, generated from the Khronos OpenCL registry.
Give its folder in the `Cargo.toml` at the root of your workspace:

```toml
[patch.crates-io]
{name} = {{ path = \"FOLDER\" }}
```

The program links the OpenCL library, as with the original. A function that is newer than OpenCL 1.0, or from an
extension, goes to the driver of its first handle, and reports `CL_INVALID_OPERATION` if that driver lacks it.
"
    );
    let links = package.links.map(|name| format!("links = {}\n", quoted(name))).unwrap_or_default();
    let inner = package.inner_crate.as_deref();
    let dependencies = inner
        .map(|inner| format!("{inner} = {{ path = \"{INNER}\" }}\nlibc = \"0.2\"\n"))
        .unwrap_or_default();
    let sdk = package.sdk_crate.as_deref();
    let on_windows = sdk.map(|sdk| {
        format!("\n[target.'cfg(windows)'.dependencies]\n{sdk} = {{ path = \"{SDK}\" }}\n")
    });
    let dependencies = dependencies + &on_windows.unwrap_or_default();
    let features = |passed_to: Option<&str>| {
        let line = |name: &&str| {
            format!(
                "{name} = {:?}\n",
                Vec::from_iter(passed_to.map(|inner| format!("{inner}/{name}")))
            )
        };
        package.features.iter().map(line).collect::<String>()
    };
    let defaults = (!package.default_features.is_empty())
        .then(|| format!("default = {:?}\n", package.default_features));
    let own = manifest(
        name,
        package.version,
        &links,
        &dependencies,
        &(defaults.unwrap_or_default() + &features(inner)),
    );
    let mut files = vec![("README.md".to_owned(), readme), ("Cargo.toml".to_owned(), own)];
    files.extend(inner.map(|inner| {
        (format!("{INNER}/Cargo.toml"), manifest(inner, package.version, "", "", &features(None)))
    }));
    files.extend(
        sdk.map(|sdk| (format!("{SDK}/Cargo.toml"), manifest(sdk, package.version, "", "", ""))),
    );
    files
}

fn manifest(name: &str, version: &str, links: &str, dependencies: &str, features: &str) -> String {
    format!(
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
{dependencies}
[features]
{features}"#,
        quoted(version)
    )
}

/// The build script. Cargo insists on one in a crate that has `links`, even if it has nothing to do.
pub fn build_script(package: &Package<'_>) -> Vec<(String, String)> {
    match (&package.sdk_crate, package.links) {
        (Some(_), _) => vec![
            (format!("{SDK}/build.rs"), script(package)),
            (
                format!("{SDK}/src/lib.rs"),
                file::text(quote! {
                    //! It has only a build script, which other systems need not compile.
                    #![no_std]
                }),
            ),
        ],
        (None, links) => Vec::from_iter(links.map(|_| ("build.rs".to_owned(), script(package)))),
    }
}

fn script(package: &Package<'_>) -> String {
    let (sdks, folders) = (package.sdks.iter().map(|sdk| quote!([#(#sdk),*])), package.folders);
    let stop = package.takes_first_sdk_only.then(|| quote!(break;));
    file::text(quote! {
        //! Tells the linker where OpenCL.lib may be on Windows.
        use std::{env, path::Path};

        /// The variable that an SDK sets, and the folder below it for x86-64 and for other targets.
        const SDKS: &[[&str; 3]] = &[#(#sdks),*];
        const FOLDERS: &[&str] = &[#(#folders),*];

        fn main() {
            println!("cargo:rerun-if-changed=build.rs");
            if env::var_os("CARGO_CFG_WINDOWS").is_none() {
                return;
            }
            let is_x86_64 = env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "x86_64");
            for [variable, x86_64, other] in SDKS {
                println!("cargo:rerun-if-env-changed={variable}");
                if let Some(sdk) = env::var_os(variable) {
                    let folder = Path::new(&sdk).join(if is_x86_64 { x86_64 } else { other });
                    println!("cargo:rustc-link-search=native={}", folder.display());
                    #stop
                }
            }
            for folder in FOLDERS {
                println!("cargo:rustc-link-search=native={folder}");
            }
        }
    })
}
