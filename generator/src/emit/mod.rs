//! Turns a plan into a map from path to text.

mod aggregates;
mod breaking;
mod capabilities;
mod constructors;
mod coverage;
mod docs;
mod file;
mod items;
mod layer;
mod layouts;
mod manifest;
mod markdown;
mod module;
mod names;
mod origin;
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

use crate::plan::Plan;
use std::collections::BTreeMap;

const ROOT: &str = "lib.rs";

pub fn files(plan: &Plan<'_>) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for (path, text) in sources(plan) {
        let text = if plan.package.is_some() { text } else { relative_paths(&path, &text) };
        let text = origin::marked(&if path == ROOT {
            origin::comment(&plan.origin) + &text
        } else {
            text
        });
        match plan.package {
            None => files.insert(path.replace(ROOT, "mod.rs"), text),
            Some(_) => files.insert(format!("src/{path}"), text),
        };
    }
    if !plan.sys.is_bare {
        files.insert("COVERAGE.md".to_owned(), coverage::page(plan));
    }
    files.extend(manifest::files(plan));
    files
}

fn sources(plan: &Plan<'_>) -> impl Iterator<Item = (String, String)> {
    let mut single = vec![(ROOT, root::file(plan))];
    if !plan.sys.is_bare {
        single.extend([
            ("properties.rs", properties::file(plan)),
            ("query.rs", queries::markers(plan)),
        ]);
    }
    if plan.has(crate::support::NAMES) {
        single.push(("names.rs", names::file(&plan.groups)));
    }
    if plan.has(crate::support::DRIVER) {
        single.push(("capabilities.rs", capabilities::file(plan)));
    }
    let single = single.into_iter().map(|(path, file)| (path.to_owned(), file.finish()));
    let support = (!plan.sys.is_bare).then(|| support::files(plan)).into_iter().flatten();
    let modules = plan.modules.iter().flat_map(|module| module::files(plan, module));
    single.chain(sys::files(plan)).chain(support).chain(modules).chain(layer::files(plan))
}

/// A module does not know where in its crate it will stand, so its paths start from `super`.
fn relative_paths(path: &str, text: &str) -> String {
    let depth = path.matches('/').count() + usize::from(path != ROOT && !path.ends_with("/mod.rs"));
    text.replace("crate::", &if depth == 0 { "self::".to_owned() } else { "super::".repeat(depth) })
}
