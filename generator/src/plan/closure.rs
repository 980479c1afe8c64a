//! The items of `sys`: those that are asked for, and all that they are built from.

use super::{Report, macros::is_emitted};
use crate::names;
use clbind_registry::{Definition, Diagnostic, Item, Location, Model, Requirement, Result};
use std::collections::HashMap;

pub struct Closure<'a> {
    model: &'a Model,
    items: HashMap<&'a str, &'a Item>,
}

impl<'a> Closure<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, items: HashMap::new() }
    }

    /// Adds an item that is asked for at `location`. On an error nothing is added.
    pub fn require(&mut self, name: &str, location: &Location) -> Result<()> {
        let registry = self.model.registry();
        let mut found = HashMap::new();
        let mut pending = vec![(name, location)];
        while let Some((name, location)) = pending.pop() {
            if self.items.contains_key(name) || found.contains_key(name) {
                continue;
            }
            if let Some(defect) = registry.defects.get(name) {
                return Err(defect.clone());
            }
            let item = registry
                .items
                .get(name)
                .ok_or_else(|| location.error(format!("`{name}` is required, but not declared")))?;
            let is_constant =
                matches!(item.definition, Definition::Constant(_) | Definition::Macro { .. });
            let is_pointer_type = name
                .strip_suffix("_fn")
                .is_some_and(|command| registry.items.contains_key(command));
            if !names::is_free_for_item(name, is_constant) || is_pointer_type {
                return Err(item
                    .location
                    .error(format!("`{name}` cannot be a name in the Rust bindings")));
            }
            found.insert(item.name.as_str(), item);
            let type_name = self
                .model
                .constant(name)
                .map(|constant| constant.type_name.as_str())
                .or(self.model.macro_type(name));
            let declared_type = type_name.filter(|ty| registry.items.contains_key(*ty));
            pending.extend(
                item.definition
                    .references()
                    .into_iter()
                    .chain(declared_type)
                    .chain(registry.enumerators(name).iter().map(String::as_str))
                    .map(|part| (part, &item.location)),
            );
        }
        self.items.extend(found);
        Ok(())
    }

    /// Adds the core's statuses, which any function may return. One with a defect is left out.
    pub fn require_statuses(&mut self) {
        let model = self.model;
        let core = model.registry().interfaces.iter().filter(|interface| interface.core.is_some());
        for Requirement { name, location, .. } in core.flat_map(|interface| &interface.requires) {
            if model.constant(name).is_some_and(|constant| constant.is_status) {
                _ = self.require(name, location);
            }
        }
    }

    /// Adds what no core version or extension lists. A defect there is outside all of them.
    pub fn require_the_rest(&mut self, report: &mut Report) {
        let registry = self.model.registry();
        let undeclared =
            registry.defects.iter().filter(|(name, _)| !registry.items.contains_key(*name));
        let mut defects: Vec<Diagnostic> = undeclared.map(|(_, defect)| defect.clone()).collect();
        defects.extend(
            registry
                .items
                .values()
                .filter_map(|item| self.require(&item.name, &item.location).err()),
        );
        defects.dedup();
        report.warnings.extend(
            defects.iter().map(|defect| Diagnostic::new(format!("{defect}; it is left out"))),
        );
    }

    /// The items in the order of the registry, without the macros that cannot be translated.
    pub fn finish(self, report: &mut Report) -> Vec<&'a Item> {
        let mut items: Vec<&Item> = self.items.into_values().collect();
        items.sort_by_key(|item| item.order);
        items.retain(|item| {
            let is_kept = is_emitted(self.model, item);
            if !is_kept {
                let message = format!("the macro `{}` is left out: it needs an integer type in the overlay's [constants], and a body of integer operations", item.name);
                report.warnings.push(item.location.error(message));
            }
            is_kept
        });
        let is_untyped = |item: &&&Item| {
            self.model.constant(&item.name).is_some_and(|constant| constant.is_untyped)
        };
        report.warnings.extend(items.iter().filter(is_untyped).map(|item| {
            item.location.error(format!(
                "the overlay gives `{}` no type, so it has its literal's",
                item.name
            ))
        }));
        items
    }
}
