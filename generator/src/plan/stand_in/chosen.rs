//! Works out which of the registry's items a stand-in crate has.

use super::{
    own_types,
    picks::{Picked, Picker},
    spelling,
};
use crate::plan::layer::TABLE;
use crate::plan::{
    items,
    types::{RustCode, Style},
};
use crate::profile::Handles;
use clbind_registry::{Definition, Item, Result, api::Closure};

/// The registry's items that a profile's lists select, and how the crate writes their types.
pub struct Chosen<'a> {
    /// The types, constants and macros that are asked for.
    pub picked: Picked<'a>,
    /// The picked items, and the structs without which they or a signature cannot be written.
    pub items: Vec<&'a Item>,
    pub functions: Picked<'a>,
    /// The commands of each `pointer_types` rule.
    pub pointer_types: Vec<Picked<'a>>,
    pub style: Style,
}

pub fn choose<'a>(picker: &mut Picker<'a>) -> Result<Chosen<'a>> {
    let (model, profile) = (picker.model, picker.profile);
    let (file, registry) = (&profile.file, model.registry());
    let absent = picker.pick(&file.absent_commands)?;
    let mut commands = |pick| {
        let is_command = |name: &&str| model.signature(name).is_some() && !absent.contains(name);
        Ok(picker.pick(pick)?.into_iter().filter(is_command).collect())
    };
    let functions: Picked<'a> = commands(&file.functions)?;
    let pointer_types: Vec<Picked<'a>> =
        file.pointer_types.iter().map(|rule| commands(&rule.of)).collect::<Result<_>>()?;
    let mut picked = picker.pick(&file.items)?;
    picked.retain(|name| model.signature(name).is_none() && !file.extra.has(name));

    let mut closure = Closure::new(model, items::check_name);
    let start = profile.location(0);
    let named = file.structs.iter().filter(|(_, stated)| stated.name.is_some());
    let named: Picked<'a> = named
        .map(|(name, _)| name.get_ref().as_str())
        .filter(|name| registry.items.contains_key(*name))
        .collect();
    let commands = functions.iter().chain(pointer_types.iter().flatten());
    for name in commands.filter(|name| !file.old_signatures.contains_key(**name)) {
        closure.require(name, &start)?;
    }
    for (name, at) in own_types::references(picker)? {
        closure.require(name, &profile.location(at.span().start))?;
    }
    // A prefix or a version brings items that the profile's author never saw, so a defect is no error.
    for name in picked.iter().chain(&named) {
        if let Err(defect) = closure.require(name, &start) {
            picker.report.warnings.push(defect.with_outcome("it is left out"));
        }
    }
    let needed = items::emitted(model, closure, &mut picker.report);
    let has_body = |item: &Item| {
        item.definition.members().is_some() || matches!(item.definition, Definition::Vector { .. })
    };
    let is_table = |name: &str| name == TABLE && file.dispatch.is_some();
    let elements: Picked<'a> = needed
        .iter()
        .filter(|item| matches!(item.definition, Definition::Vector { .. }))
        .flat_map(|item| item.definition.references())
        .collect();
    let is_there = |item: &&Item| {
        picked.contains(&*item.name)
            || elements.contains(&*item.name)
            || has_body(item)
            || (item.definition == Definition::Handle && file.style.handles == Handles::Distinct)
            || is_table(&item.name)
    };
    let present: Picked<'a> =
        needed.iter().copied().filter(is_there).map(|item| item.name.as_str()).collect();

    let mut style =
        Style { callback: spelling::pointer(&file.style.callbacks), spellings: Default::default() };
    for (name, rust) in &file.names {
        let Some(item) = registry.items.get(name.get_ref()) else {
            let known = registry.items.keys().map(String::as_str);
            picker.unmatched(name, "name", name.get_ref(), known)?;
            continue;
        };
        if !present.contains(&*item.name) && model.signature(&item.name).is_none() {
            return Err(profile.error(name, format!("`{name}` is not among the profile's `items`")));
        }
        style.spellings.insert(item.name.clone(), RustCode(picker.item_name(rust)?));
    }
    for (name, stated) in &file.structs {
        let Some(rust) = &stated.name else { continue };
        let name = name.get_ref();
        if !picked.contains(name.as_str()) {
            style.spellings.insert(name.clone(), RustCode(picker.item_name(rust)?));
        }
    }
    spelling::replace_absent(model, &mut style, &needed, &present);
    let is_declared = |item: &&Item| present.contains(&*item.name) && !is_table(&item.name);
    let items = needed.into_iter().filter(is_declared).collect();
    Ok(Chosen { picked, items, functions, pointer_types, style })
}
