//! Refuses a profile that would give two things in its crate the same name.

use super::modules::{Module, Modules};
use crate::{
    plan::{
        aggregates::Content,
        sys::{ItemKind, SysItem},
    },
    profile::Profile,
};
use clbind_registry::Result;
use std::collections::HashSet;

/// The modules and traits that the crate's own code names.
const OWN_TYPES: [&str; 5] = ["Copy", "api", "lookup", "root", "support"];
/// The variables of the crate's own code.
const OWN_VARIABLES: [&str; 15] = [
    "destination",
    "f",
    "function",
    "handles",
    "lane",
    "other",
    "raw",
    "result",
    "s",
    "state",
    "status",
    "vector",
    "x",
    "y",
    "z",
];

pub fn check(profile: &Profile, modules: &Modules<'_>, has_loader: bool) -> Result<()> {
    let all = || modules.by_name.values();
    let error = |name: &str, message: String| profile.error_at_name(name, message);
    // Every module sees the names of all others, so they share one scope.
    let names = modules.by_name.iter().flat_map(|(name, module)| names(module).chain([&**name]));
    if let Some(name) = repeated(names) {
        return Err(error(name, format!("the profile gives two items the name `{name}`")));
    }
    let loaded = all().flat_map(|module| &module.linked).filter(|_| has_loader);
    let loaded =
        loaded.flat_map(|linked| &linked.declared.function.params).map(|(name, _)| &**name);
    let variables: HashSet<&str> =
        all().flat_map(parameters).chain(loaded).chain(OWN_VARIABLES).collect();
    for SysItem { name, kind, .. } in all().flat_map(|module| &module.items) {
        // Rust takes such a name for a pattern, so no variable can have it.
        if matches!(kind, ItemKind::Constant { .. } | ItemKind::Handle)
            && variables.contains(&**name)
        {
            let cause = "the crate has a variable of that name";
            return Err(error(name, format!("`{name}` cannot be a constant or a handle: {cause}")));
        }
        if !matches!(kind, ItemKind::Constant { .. } | ItemKind::Macro(_))
            && OWN_TYPES.contains(&&**name)
        {
            return Err(error(name, format!("`{name}` is taken, so it cannot be a type's name")));
        }
        if let ItemKind::Aggregate(aggregate) = kind {
            // Two fields under opposite conditions follow each other, and may share a name.
            let fields = aggregate
                .fields
                .chunk_by(|one, next| one.name == next.name && one.when != next.when);
            if let Some(field) = repeated(fields.map(|same| &*same[0].name)) {
                return Err(error(field, format!("`{name}` has two fields called `{field}`")));
            }
        }
    }
    Ok(())
}

fn repeated<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen = HashSet::new();
    names.find(|name| !seen.insert(*name))
}

fn names<'a>(module: &'a Module<'_>) -> impl Iterator<Item = &'a str> {
    // Two types under opposite conditions may share a name, so only one of them is counted.
    let items = module.items.iter().filter(|item| item.when.iter().all(|when| when.is_on));
    let functions = module.functions().map(|(name, _)| name);
    items.flat_map(|item| unions(item).chain([&*item.name])).chain(functions)
}

/// The types that are declared with a struct.
fn unions<'a>(item: &'a SysItem<'_>) -> impl Iterator<Item = &'a str> {
    let fields =
        if let ItemKind::Aggregate(aggregate) = &item.kind { &aggregate.fields[..] } else { &[] };
    fields.iter().filter_map(|field| match &field.content {
        Content::Union { name, .. } => Some(&**name),
        Content::Declared { .. } => None,
    })
}

/// The parameter names of the functions that have a body.
fn parameters<'a>(module: &'a Module<'_>) -> impl Iterator<Item = &'a str> {
    let of_macros = module.items.iter().flat_map(|item| match &item.kind {
        ItemKind::Macro(function) => &function.params[..],
        _ => &[],
    });
    let of_outdated = module.outdated.iter().flat_map(|old| &old.declared.function.params);
    let of_found = module.looked_up.iter().flat_map(|looked_up| &looked_up.arguments);
    of_macros.chain(of_found).chain(of_outdated.map(|(name, _)| name)).map(String::as_str)
}
