//! Decides what each module re-exports: its own items, the core constants that its commands take, and the builders of
//! its property lists.

use super::{
    lists::{self, List},
    macros,
    module::Module,
};
use crate::report::Report;
use clbind_registry::{
    Definition, Item, Model, Result,
    c::{Primitive, Type},
    suggestion,
};
use std::collections::{BTreeSet, HashMap, HashSet};

/// The most re-exports in all modules. Modules can share their items, so the size of the input does not bound that of
/// the output.
const MAX_EXPORTS: usize = 1 << 17;

pub fn add<'a>(
    model: &'a Model,
    modules: &mut [Module<'a>],
    lists: &[List<'a>],
    report: &mut Report,
) -> Result<()> {
    let core_constants = core_constants(model);
    let mut extended: HashMap<&str, Vec<&str>> = HashMap::new();
    for list in lists {
        let keys = list.setters.iter().map(|setter| &setter.property.key);
        for (owner, _) in keys.flat_map(|key| model.requirements(key)) {
            extended.entry(&owner.name).or_default().push(&list.facts.name);
        }
    }
    let mut total = 0;
    for module in modules {
        let mut kinds: Vec<&str> = lists::taken_by(module).collect();
        let taken = lists.iter().filter(|list| kinds.contains(&list.facts.name.as_str()));
        module.exports = items(model, module, taken, &core_constants);
        total += module.exports.len();
        if total > MAX_EXPORTS {
            let message = format!(
                "the modules have more constants and types than the limit of {MAX_EXPORTS}"
            );
            return Err(module.interfaces[0].location.error(message));
        }
        for interface in &module.interfaces {
            kinds.extend(extended.get(interface.name.as_str()).into_iter().flatten());
        }
        let mut seen = HashSet::new();
        kinds.retain(|kind| seen.insert(*kind));
        module.main_list = main_list(model, module, &kinds, report)?;
        kinds.retain(|kind| Some(*kind) != module.main_list);
        module.lists = kinds;
    }
    Ok(())
}

/// The core's constants by their types, leaving out plain numbers and truth values.
fn core_constants(model: &Model) -> HashMap<&str, Vec<&str>> {
    let is_specific = |ty: &str| match model.registry().items.get(ty).map(|item| &item.definition) {
        Some(Definition::Alias(Type::Named(of))) => {
            Primitive::named(of).is_none() && ty != "cl_bool"
        }
        definition => definition.is_some(),
    };
    let mut by_type: HashMap<&str, Vec<&str>> = HashMap::new();
    for name in model.registry().items.keys().filter(|name| model.is_core(name)) {
        if let Some(constant) =
            model.constant(name).filter(|constant| is_specific(&constant.type_name))
        {
            by_type.entry(&constant.type_name).or_default().push(name);
        }
    }
    by_type
}

fn items<'a: 'l, 'l>(
    model: &'a Model,
    module: &Module<'a>,
    taken: impl Iterator<Item = &'l List<'a>>,
    core_constants: &HashMap<&'a str, Vec<&'a str>>,
) -> BTreeSet<&'a str> {
    let required = module
        .interfaces
        .iter()
        .flat_map(|interface| &interface.requires)
        .map(|requirement| &model.registry().items[&requirement.name]);
    let is_exported = |item: &&Item| {
        !matches!(item.definition, Definition::Command(_)) && macros::is_emitted(model, item)
    };
    let mut exports: BTreeSet<&str> =
        required.filter(is_exported).map(|item| item.name.as_str()).collect();
    let mut value_types: HashSet<&str> =
        module.commands.iter().flat_map(|command| &command.uses.value_types).copied().collect();
    let properties = taken.flat_map(|list| &list.setters).map(|setter| setter.property);
    for property in properties.filter(|property| model.is_core(&property.key)) {
        exports.insert(&property.key);
        value_types.extend(property.value.name());
    }
    for (ty, constants) in value_types.into_iter().filter_map(|ty| core_constants.get_key_value(ty))
    {
        exports.extend(constants.iter().chain([ty]));
    }
    exports
}

/// The kind of list that a module calls `Properties`. If it has several, the overlay names one; where an older overlay
/// does not, it is the first.
fn main_list<'a>(
    model: &'a Model,
    module: &Module<'a>,
    kinds: &[&'a str],
    report: &mut Report,
) -> Result<Option<&'a str>> {
    let Some(extension) = module.extension() else { return Ok(None) };
    match (model.naming().main_list(&extension.name), kinds) {
        (Some(stated), _) if kinds.contains(&stated) => return Ok(Some(stated)),
        (Some(stated), _) => {
            let location = model.stated_at(&extension.name).expect("it states the list");
            let hint = suggestion(stated, kinds.iter().copied());
            let cause = format!("`{}` neither takes nor adds to a list `{stated}`{hint}", extension.name);
            report.misfit(location, &cause, "the entry's `list` is ignored")?;
        }
        (None, [first, _, ..]) => report.warnings.push(extension.location.error(format!(
            "`{}` has several property lists and its overlay entry no `list`, so `Properties` is `{first}`",
            extension.name
        ))),
        (None, _) => {}
    }
    Ok(kinds.first().copied())
}
