//! Works out the core versions and extensions that a selection asks for, with those that they depend on.

use crate::{Selection, names, support};
use clbind_registry::{Diagnostic, Interface, Model, Result, Version, suggestion};
use std::collections::HashMap;

/// The longest chain of dependencies. Among real extensions it is three.
const MAX_DEPTH: usize = 64;

/// The selected core versions and extensions, in the order of the registry. It is an error if there is none.
pub fn interfaces<'a>(model: &'a Model, selection: &Selection) -> Result<Vec<&'a Interface>> {
    let registry = model.registry();
    let by_name = registry.interfaces.iter().map(|it| (it.name.as_str(), it)).collect();
    let mut walk = Walk { model, by_name, chosen: HashMap::new(), path: Vec::new() };
    let newest =
        selection.core.as_deref().map(|text| core_version(model, selection, text)).transpose()?;
    let least = selection.owned.then(|| core_version(model, selection, support::owned::LEAST_CORE));
    // With `all` and no version, every version is wanted.
    let newest = newest.max(least.transpose()?.filter(|_| newest.is_some() || !selection.all));
    let by_module: HashMap<String, &Interface> = registry
        .extensions()
        .map(|extension| (names::module(&extension.name), extension))
        .collect();
    for name in &selection.extensions {
        let module = names::module(name.trim());
        let unknown = || {
            let hint = suggestion(&module, by_module.keys().map(String::as_str));
            selection.error(name, format!("the registry has no extension `{name}`{hint}"))
        };
        walk.choose(by_module.get(&module).ok_or_else(unknown)?)?;
    }
    for interface in &registry.interfaces {
        let is_wanted = match (interface.core, newest) {
            (Some(version), Some(newest)) => version <= newest,
            _ => selection.all,
        };
        if is_wanted {
            walk.choose(interface)?;
        }
    }
    if walk.chosen.is_empty() {
        let message = "nothing is selected: name an extension or a core version, or ask for all";
        return Err(Diagnostic::new(message));
    }
    let is_chosen = |interface: &&Interface| walk.chosen.contains_key(interface.name.as_str());
    Ok(registry.interfaces.iter().filter(is_chosen).collect())
}

fn core_version(model: &Model, selection: &Selection, text: &str) -> Result<Version> {
    let known: Vec<Version> =
        model.registry().interfaces.iter().filter_map(|interface| interface.core).collect();
    text.parse().ok().filter(|version| known.contains(version)).ok_or_else(|| {
        let known: Vec<String> = known.iter().map(Version::to_string).collect();
        let known = known.join(", ");
        selection.error(text, format!("the registry has no core version `{text}`; it has {known}"))
    })
}

/// The extensions that `interface` depends on. Of several alternatives, the one with the fewest extensions is taken.
/// Core versions are left out, since only the items that are referred to are needed of them.
pub fn needed_extensions(interface: &Interface) -> Vec<&str> {
    fn extensions(names: &[String]) -> Vec<&str> {
        names.iter().map(String::as_str).filter(|name| !name.starts_with("CL_VERSION_")).collect()
    }
    interface.depends.iter().map(|names| extensions(names)).min_by_key(Vec::len).unwrap_or_default()
}

/// A depth-first walk through the dependencies between extensions.
struct Walk<'a> {
    model: &'a Model,
    by_name: HashMap<&'a str, &'a Interface>,
    /// The interfaces that are chosen so far, each with the length of its longest chain of dependencies.
    chosen: HashMap<&'a str, usize>,
    path: Vec<&'a str>,
}

impl<'a> Walk<'a> {
    fn choose(&mut self, interface: &'a Interface) -> Result<usize> {
        let (name, location) = (interface.name.as_str(), &interface.location);
        let known = self.chosen.get(name).copied();
        if self.path.len() + known.unwrap_or(1) > MAX_DEPTH {
            let message = format!("dependencies go deeper than the limit of {MAX_DEPTH}");
            return Err(location.error(message));
        }
        if let Some(length) = known {
            return Ok(length);
        }
        if let Some(defect) = self.model.registry().defects.get(name) {
            return Err(defect.clone());
        }
        if let Some(start) = self.path.iter().position(|step| *step == name) {
            let circle = self.path[start..].join(" -> ");
            return Err(location.error(format!("circular dependency: {circle} -> {name}")));
        }
        let mut longest = 0;
        self.path.push(name);
        for needed in needed_extensions(interface) {
            let dangling =
                || location.error(format!("`{name}` depends on `{needed}`, which is not declared"));
            longest = longest.max(self.choose(self.by_name.get(needed).ok_or_else(dangling)?)?);
        }
        self.path.pop();
        self.chosen.insert(name, longest + 1);
        Ok(longest + 1)
    }
}
