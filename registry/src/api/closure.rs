//! The transitive closure of a set of items: those items, and every type and constant that they refer to.

use crate::{Diagnostic, Item, Location, Model, Result};
use std::collections::HashMap;

/// A set of items that also holds every item that they refer to, so that their declarations compile by themselves.
#[derive(Clone, Debug)]
pub struct Closure<'a> {
    model: &'a Model,
    check: fn(&Model, &Item) -> Result<()>,
    items: HashMap<&'a str, &'a Item>,
}

impl<'a> Closure<'a> {
    /// An empty set. `check` may refuse an item, which then counts as a defect.
    pub fn new(model: &'a Model, check: fn(&Model, &Item) -> Result<()>) -> Self {
        Self { model, check, items: HashMap::new() }
    }

    /// Adds an item and all that it refers to. An error names `location`, and leaves the set as it was.
    pub fn require(&mut self, name: &str, location: &Location) -> Result<()> {
        let (model, registry) = (self.model, self.model.registry());
        let (mut found, mut pending) = (HashMap::new(), vec![(name, location)]);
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
            (self.check)(model, item)?;
            found.insert(item.name.as_str(), item);
            let type_name = model
                .constant(name)
                .map(|constant| constant.type_name.as_str())
                .or_else(|| model.macro_type(name));
            let declared_type = type_name.filter(|ty| registry.items.contains_key(*ty));
            let enumerators = registry.enumerators(name).iter().map(String::as_str);
            let parts =
                item.definition.references().into_iter().chain(declared_type).chain(enumerators);
            pending.extend(parts.map(|part| (part, &item.location)));
        }
        self.items.extend(found);
        Ok(())
    }

    /// Adds the core's statuses, which any command may return. One with a defect is left out.
    pub fn require_statuses(&mut self) {
        let model = self.model;
        let core = model.registry().interfaces.iter().filter(|interface| interface.core.is_some());
        for requirement in core.flat_map(|interface| &interface.requires) {
            if model.constant(&requirement.name).is_some_and(|constant| constant.is_status) {
                _ = self.require(&requirement.name, &requirement.location);
            }
        }
    }

    /// Adds every other usable item of the registry, and returns a warning for each that has a defect.
    pub fn require_the_rest(&mut self) -> Vec<Diagnostic> {
        let registry = self.model.registry();
        let undeclared =
            registry.defects.iter().filter(|(name, _)| !registry.items.contains_key(*name));
        let mut defects: Vec<Diagnostic> = undeclared.map(|(_, defect)| defect.clone()).collect();
        for item in registry.items.values() {
            defects.extend(self.require(&item.name, &item.location).err());
        }
        defects.dedup();
        defects.into_iter().map(|defect| defect.with_outcome("it is left out")).collect()
    }

    pub(crate) fn size(&self) -> usize {
        self.items.len()
    }

    /// Whether it has the item.
    pub fn contains(&self, name: &str) -> bool {
        self.items.contains_key(name)
    }

    /// The items, in the order of the registry.
    pub fn items(self) -> Vec<&'a Item> {
        let mut items: Vec<&Item> = self.items.into_values().collect();
        items.sort_by_key(|item| item.order);
        items
    }
}
