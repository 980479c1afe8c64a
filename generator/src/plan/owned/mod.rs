//! Plans the module `owned`, the safe binding. Each of its methods calls one wrapper, and meets as many of that
//! wrapper's duties as it can.

mod checks;
mod duties;
pub mod keys;
pub mod lists;
pub mod method;
mod methods;
mod missing_effects;
mod naming;
pub mod numbers;
mod outputs;
mod parameters;
pub mod types;

use super::{needs, package::Feature, support_files::Gate};
use crate::{
    Selection, names,
    support::{self, Support},
};
use clbind_registry::{Definition, Diagnostic, Model, api::Usage, c::StringResult};
use method::MethodTable;
use std::collections::{BTreeSet, HashMap};
use types::TypeCatalog;
pub use types::Wrappers;

/// The plan of the module `owned`.
pub struct Owned<'a> {
    /// The hand-written files, each with the extensions' modules that it needs.
    pub files: Vec<(Support, Gate)>,
    pub catalog: TypeCatalog<'a>,
    pub keys: keys::Keys,
    /// A builder for each of the wrappers' kinds of property list.
    pub lists: Vec<lists::Builder>,
    /// The methods for each of the wrappers' modules.
    pub tables: Vec<MethodTable<'a>>,
    /// The faults of drivers that are worked round, each with the platforms that have it.
    pub faults: Vec<(String, Vec<&'a str>)>,
}

/// Whether the output should have `owned`. A crate of the whole registry gets it without asking, if it can be
/// generated.
pub fn is_wanted(selection: &Selection) -> bool {
    selection.owned || (selection.all && !selection.is_module() && !selection.sys_only)
}

/// The registry's items that `owned` needs: the constants that its hand-written files name, and the vector types, for
/// typed kernels.
pub fn needs(model: &Model) -> impl Iterator<Item = &str> {
    let named = support::owned::BASE.iter().copied().flat_map(support::owned::constants);
    let named = named.filter(|name| model.constant(name).is_some());
    let items = model.registry().items.values();
    let vectors = items.filter(|item| matches!(item.definition, Definition::Vector { .. }));
    named.chain(vectors.map(|item| item.name.as_str()))
}

/// Plans the module. The error names the first thing that the hand-written files need and the registry or the overlay
/// lacks.
pub fn plan<'a>(
    model: &'a Model,
    selection: &Selection,
    wrappers: &Wrappers<'_, 'a>,
) -> StringResult<Owned<'a>> {
    for file in [support::DRIVER, support::LOADER, support::IMAGE, support::EVENTS] {
        if !wrappers.support.contains_key(&file) {
            needs::check(model, file)?;
            return Err("the core API lacks wrappers".into());
        }
    }
    let mut catalog = TypeCatalog::new(model, wrappers);
    let lists = lists::plan(model, &mut catalog, wrappers.lists);
    let tables = methods::plan(model, &catalog, wrappers.modules);
    let keys = keys::plan(model, &catalog, wrappers.modules);
    let offered = offered(&catalog, &tables);
    let gate = |file: Support| -> StringResult<Gate> {
        if let Some(name) =
            support::owned::constants(file).find(|name| model.constant(name).is_none())
        {
            return Err(format!("the registry has no usable `{name}`"));
        }
        let mut gate = Gate::new();
        for name in support::owned::generated_items(file) {
            let of_item =
                offered.get(name).ok_or_else(|| format!("the overlay gives no `{name}`"))?;
            gate.extend(of_item.iter().cloned());
        }
        gate.sort();
        gate.dedup();
        Ok(gate)
    };
    let base = support::owned::BASE.iter().map(|&file| Ok((file, gate(file)?)));
    let optional =
        support::owned::OPTIONAL.iter().filter_map(|&file| Some(Ok((file, gate(file).ok()?))));
    let cache = support::owned::CACHE.iter().filter(|_| !selection.is_module());
    let cache =
        cache.map(|&file| gate(file).map(|_| (file, vec![Feature::Cache.name().to_owned()])));
    let files: Vec<_> = base.chain(optional).chain(cache).collect::<StringResult<_>>()?;
    keys.check(files.iter().flat_map(|(file, _)| support::owned::names_after(*file, "info::")))?;
    let faults = support::owned::FAULTS.iter().map(|&fault| {
        (names::snake_case(&format!("{fault:?}"), &[]), model.platforms_with(fault).collect())
    });
    Ok(Owned { files, catalog, keys, lists, tables, faults: faults.collect() })
}

/// A warning for each command that has no method, or only an `unsafe` one, because the overlay lacks its effects.
pub fn warnings(model: &Model, wrappers: &Wrappers<'_, '_>) -> Vec<Diagnostic> {
    let commands = wrappers.modules.iter().flat_map(|module| &module.commands);
    let names = BTreeSet::from_iter(commands.map(|command| command.name));
    let warning = |name| {
        let Usage::Calls(calls) = model.usage(name)? else { return None };
        let restriction = missing_effects::restriction(model, name, &calls[0])?;
        Some(model.stated_at(name)?.error(restriction.warning(name)))
    };
    names.into_iter().filter_map(warning).collect()
}

/// The generated types and methods, as `generated_items` spells them, each with its gate.
fn offered(catalog: &TypeCatalog<'_>, tables: &[MethodTable<'_>]) -> HashMap<String, Gate> {
    let methods = tables.iter().flat_map(MethodTable::methods);
    let methods = methods.filter(|method| method.unless.is_empty()).map(|method| {
        let unsafety = if method.duties.is_empty() { "" } else { "unsafe " };
        (format!("{unsafety}{}::{}", method.owner, method.name), method.gate.clone())
    });
    catalog.names().map(|name| (name.to_owned(), Gate::new())).chain(methods).collect()
}
