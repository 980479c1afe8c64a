//! Turns a plan into a map from path to text.

mod aggregates;
mod constructors;
mod coverage;
mod docs;
mod file;
mod layouts;
mod manifest;
mod markdown;
mod module;
mod properties;
mod queries;
mod root;
mod support;
mod sys;
mod table;
mod tokens;
mod vectors;
mod wrapper;

use crate::{plan::Plan, writer::MARKER};
use std::collections::BTreeMap;

const ROOT: &str = "lib.rs";

pub fn files(plan: &Plan<'_>) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for (path, text) in sources(plan) {
        let text = format!("// {MARKER} from the Khronos OpenCL registry. Do not edit.\n\n{text}");
        match plan.package {
            None => files.insert(path.replace(ROOT, "mod.rs"), relative_paths(&path, &text)),
            Some(_) => files.insert(format!("src/{path}"), text),
        };
    }
    files.insert("COVERAGE.md".to_owned(), coverage::page(plan));
    files.extend(manifest::files(plan));
    files
}

fn sources(plan: &Plan<'_>) -> impl Iterator<Item = (String, String)> {
    let single = [
        (ROOT, root::file(plan)),
        ("properties.rs", properties::file(plan)),
        ("query.rs", queries::markers(plan)),
    ];
    let single = single.into_iter().map(|(path, file)| (path.to_owned(), file.finish()));
    let modules = plan.modules.iter().flat_map(|module| module::files(plan, module));
    single.chain(sys::files(plan)).chain(support::files(plan)).chain(modules)
}

/// A module does not know where in its crate it will stand, so its paths start from `super`.
fn relative_paths(path: &str, text: &str) -> String {
    let depth = path.matches('/').count() + usize::from(path != ROOT && !path.ends_with("/mod.rs"));
    text.replace("crate::", &if depth == 0 { "self::".to_owned() } else { "super::".repeat(depth) })
}
