//! Writes the manifests, the README and the build script of a stand-in crate.

use crate::{
    emit::{
        file,
        manifest::{RUST_VERSION, libloading, quoted},
    },
    plan::stand_in::package::{Loader, Package},
    writer::MARKER,
};
use quote::quote;

/// The folder of the inner crate.
const INNER: &str = "declarations";

/// The folder of the crate that has the build script, where only Windows needs one.
const SDK: &str = "windows-sdk";

/// The crate that holds a stand-in's declarations, if the crate that users name only re-exports them.
pub struct Inner {
    /// Its name among the dependencies.
    pub key: String,
    name: String,
    /// Its version, if it belongs to another stand-in. In a git repository cargo finds it by that, and not by the path.
    version: Option<String>,
    pub path: String,
    /// Whether it has `links` and its build script, which only one crate of a program may have.
    has_links: bool,
}

impl Inner {
    pub fn own(package: &Package<'_>) -> Option<Self> {
        let name = package.inner_crate.clone()?;
        Some(Self {
            key: name.clone(),
            name,
            version: None,
            path: INNER.to_owned(),
            has_links: false,
        })
    }

    /// The crate with the declarations of `other`, as a dependency of a stand-in in the folder next to that.
    pub fn beside(other: &Package<'_>) -> Self {
        let (key, path) = (INNER.to_owned(), format!("../{}", other.folder()));
        let (name, version) = (other.name.to_owned(), Some(other.version.to_owned()));
        match Self::own(other) {
            Some(own) => Self { key, version, path: format!("{path}/{}", own.path), ..own },
            None => Self { key, name, version, path, has_links: other.links.is_some() },
        }
    }

    fn dependency(&self, features: &[&str]) -> String {
        let Self { key, name, version, path, .. } = self;
        let renamed = version.as_ref().map(|version| {
            format!("package = \"{name}\", version = \"={version}\", default-features = false, ")
        });
        let features = (!features.is_empty()).then(|| format!(", features = {features:?}"));
        let (renamed, features) = (renamed.unwrap_or_default(), features.unwrap_or_default());
        format!("{key} = {{ {renamed}path = \"{path}\"{features} }}\n")
    }
}

fn links<'a>(package: &Package<'a>, inner: Option<&Inner>) -> Option<&'a str> {
    package.links.filter(|_| !inner.is_some_and(|inner| inner.has_links))
}

pub fn files(package: &Package<'_>, inner: Option<&Inner>) -> Vec<(String, String)> {
    let links = links(package, inner).map(|name| format!("links = {}\n", quoted(name)));
    let mut dependencies = match inner {
        Some(inner) => inner.dependency(&package.fixed_features),
        None => dependencies(package),
    };
    if !package.from_libc.is_empty() {
        dependencies += "libc = \"0.2\"\n";
    }
    if let Some(sdk) = &package.sdk_crate {
        dependencies +=
            &format!("\n[target.'cfg(windows)'.dependencies]\n{sdk} = {{ path = \"{SDK}\" }}\n");
    }
    let defaults = (!package.default_features.is_empty())
        .then(|| format!("default = {:?}\n", package.default_features));
    let features = defaults.unwrap_or_default() + &features(package, inner);
    let links = links.unwrap_or_default();
    let own = manifest(package.name, package.version, &links, &dependencies, &features);
    let mut files = vec![("README.md".to_owned(), readme(package)), ("Cargo.toml".to_owned(), own)];
    if let Some(sdk) = &package.sdk_crate {
        files.push((format!("{SDK}/Cargo.toml"), manifest(sdk, package.version, "", "", "")));
    }
    files
}

pub fn inner_manifest(package: &Package<'_>) -> Option<(String, String)> {
    let (name, features) = (package.inner_crate.as_ref()?, features(package, None));
    let text = manifest(name, package.version, "", &dependencies(package), &features);
    Some((format!("{INNER}/Cargo.toml"), text))
}

/// What the declarations depend on.
fn dependencies(package: &Package<'_>) -> String {
    match package.loader {
        Loader::Never => String::new(),
        loader => libloading(loader != Loader::Always),
    }
}

fn features(package: &Package<'_>, passed_to: Option<&Inner>) -> String {
    let line = |name: &&str| {
        let enables = match passed_to {
            Some(_) if package.fixed_features.contains(name) => return String::new(),
            Some(inner) => vec![format!("{}/{name}", inner.key)],
            None if package.loader == Loader::With(name) => vec!["dep:libloading".to_owned()],
            None => Vec::new(),
        };
        format!("{name} = {enables:?}\n")
    };
    package.features.iter().map(line).collect()
}

fn readme(Package { name, loader, .. }: &Package<'_>) -> String {
    const LINKS: &str = "The program links the OpenCL library, as with the original.";
    const OPENS: &str = "opens the OpenCL library at its first call. If there is none, each call reports\n\
                         `CL_INVALID_OPERATION`.";
    let library = match loader {
        Loader::Never => LINKS.to_owned(),
        Loader::With(feature) => format!("{LINKS}\nWith the feature `{feature}`, it {OPENS}"),
        Loader::Always => format!("The program {OPENS}"),
    };
    format!(
        "<!-- {MARKER}. Do not edit. -->

A stand-in for the crate `{name}`, with its names and features, generated from the Khronos OpenCL registry.
Give its folder, or the git repository that has it, in the `Cargo.toml` at the root of your workspace:

```toml
[patch.crates-io]
{name} = {{ path = \"FOLDER\" }}
```

{library}

A function that is newer than OpenCL 1.0, or from an extension, goes to the driver of its first handle, and reports
`CL_INVALID_OPERATION` if that driver lacks it.
"
    )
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
pub fn build_script(package: &Package<'_>, inner: Option<&Inner>) -> Vec<(String, String)> {
    match (&package.sdk_crate, links(package, inner)) {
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
