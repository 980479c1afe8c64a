//! The emitters, which turn a plan into the text of each file. They decide nothing but how the code is written.

mod aggregates;
mod attributes;
mod capabilities;
mod causes;
mod constructors;
mod coverage;
mod docs;
mod examples;
mod file;
mod handles;
mod items;
#[cfg(feature = "kernels")]
pub mod kernels;
mod layer;
mod manifest;
mod markdown;
mod module;
mod names;
mod origin;
mod owned;
mod properties;
mod queries;
mod root;
pub mod stand_in;
mod support;
mod sys;
mod table;
mod tokens;
mod vectors;
mod wrapper;

use crate::plan::{Plan, sys::Flavor};
use file::RustFile;
use std::collections::BTreeMap;

const ROOT: &str = "lib.rs";

pub fn files(plan: &Plan<'_>) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for (path, text) in sources(plan) {
        let text = if plan.package.is_some() { text } else { relative_paths(&path, &text) };
        let text = if path == ROOT { origin::comment(&plan.origin) + &text } else { text };
        let text = origin::marked(&text);
        match plan.package {
            None if path == ROOT => files.insert("mod.rs".to_owned(), text),
            None => files.insert(path, text),
            Some(_) => files.insert(format!("src/{path}"), text),
        };
    }
    if plan.sys.flavor == Flavor::WithSupport {
        files.insert("COVERAGE.md".to_owned(), coverage::page(plan) + &owned::coverage(plan));
    }
    files.extend(manifest::files(plan));
    files
}

fn sources(plan: &Plan<'_>) -> Vec<(String, String)> {
    // The largest come first, as `format_all` wants them.
    let mut sources = layer::files(plan);
    sources.extend(sys::files(plan));
    sources.extend(owned::files(plan));
    sources.extend(plan.modules.iter().flat_map(|module| module::files(plan, module)));
    sources.push(RustFile::new(ROOT, || root::file(plan)));
    if plan.sys.flavor == Flavor::WithSupport {
        sources.push(RustFile::new("properties.rs", || properties::file(plan)));
        sources.push(RustFile::new("query.rs", || queries::markers(plan)));
        sources.extend(support::files(plan));
    }
    if plan.has(crate::support::NAMES) {
        sources.push(RustFile::new("names.rs", || names::file(&plan.groups)));
        sources.push(RustFile::new("support/causes.rs", || causes::file(plan)));
    }
    if plan.has(crate::support::DRIVER) {
        sources.push(RustFile::new("capabilities.rs", || capabilities::file(plan)));
    }
    let mut files = file::format_all(&sources);
    let parts = plan.owned.iter().flat_map(|owned| &owned.files).map(|(file, _)| *file);
    for file in plan.support.keys().copied().chain(parts) {
        let (path, text) = support::copy(file);
        files.push((path, examples::added_to(plan, text)));
    }
    files
}

/// Rewrites `crate::` paths to start from `super`, since a generated module does not know where in its crate it will
/// be.
fn relative_paths(path: &str, text: &str) -> String {
    let depth = path.matches('/').count() + usize::from(path != ROOT && !path.ends_with("/mod.rs"));
    text.replace("crate::", &if depth == 0 { "self::".to_owned() } else { "super::".repeat(depth) })
}
