//! Applies an overlay to a registry.

mod additions;
mod constants;
mod keys;
mod order;
mod sizes;
mod supplement;
mod unmatched;

use crate::{Definition, Model, Overlay, Registry, c::Type, model::Mismatches};
use sizes::Sizes;
use std::collections::HashMap;

impl Model {
    /// Applies `overlay`. It never fails: see [`Registry::defects`] and [`Self::all_unmatched`].
    pub fn resolve(mut registry: Registry, overlay: Overlay) -> Self {
        let mut mismatches = Mismatches::default();
        let from_vendors = overlay
            .supplement
            .iter()
            .flat_map(|supplement| supplement::add(&mut registry, supplement))
            .collect();
        additions::declare_types(&mut registry, &overlay);
        let deprecated_names = additions::keep_deprecated(&mut registry, &overlay, &mut mismatches);
        additions::require_enumerators(&mut registry);
        registry.adjust_parameters();
        let order = order::check(&mut registry);
        let mut requirements: HashMap<String, Vec<_>> = HashMap::new();
        for (owner, interface) in registry.interfaces.iter().enumerate() {
            for (position, requirement) in interface.requires.iter().enumerate() {
                requirements.entry(requirement.name.clone()).or_default().push((owner, position));
            }
        }
        let prefixes = overlay.constants.keys().filter(|name| name.ends_with('*'));
        let mut model = Self {
            prefixes: prefixes.cloned().collect(),
            registry,
            overlay,
            requirements,
            constants: HashMap::new(),
            deprecated_names,
            from_vendors,
            queries: Vec::new(),
            lists: Vec::new(),
            unmatched: Mismatches::default(),
        };
        model.evaluate_all(&order);
        if !model.registry.enumerations.is_empty() {
            model.choose_enumeration_bases();
            model.evaluate_all(&order);
        }
        model.lists = model.match_lists(&mut mismatches);
        model.queries = model.match_queries(&mut mismatches);
        model.match_names(&mut mismatches);
        model.unmatched = mismatches;
        model
    }

    fn choose_enumeration_bases(&mut self) {
        for (name, enumerators) in &self.registry.enumerations {
            let value = |name: &String| self.constants.get(name)?.natural[1].integer();
            let values: Vec<i128> = enumerators.iter().filter_map(value).collect();
            let Some(item) = self.registry.items.get_mut(name) else { continue };
            match sizes::enumeration_base(&values) {
                Ok(base) => item.definition = Definition::Alias(Type::Named(base.to_owned())),
                Err(cause) => {
                    let defect = item.location.error(format!("`{name}`: {cause}"));
                    self.registry.defects.insert(name.clone(), defect);
                }
            }
        }
    }

    /// For each key and enumerator, the type of its property list, its query or its enumeration.
    fn key_types(&self) -> HashMap<String, String> {
        let mut types = HashMap::new();
        for (list, key) in self.overlay.properties.keys() {
            if let Some(word) =
                self.overlay.lists.get(list).and_then(|list| list.value.words.first())
            {
                types.insert(key.clone(), word.clone());
            }
        }
        for (key_type, key) in self.overlay.queries.keys() {
            types.insert(key.clone(), key_type.clone());
        }
        for (ty, names) in &self.registry.enumerations {
            types.extend(names.iter().map(|name| (name.clone(), ty.clone())));
        }
        types
    }

    fn evaluate_all(&mut self, order: &[String]) {
        let key_types = self.key_types();
        let mut sizes = Sizes::default();
        for name in order {
            let item = &self.registry.items[name];
            let outcome = match &item.definition {
                Definition::Constant(expr) => self
                    .type_constant(item, expr, key_types.get(name).map(String::as_str))
                    .map(Some),
                definition => self
                    .check_expressions(definition)
                    .and_then(|()| sizes.add(self, name, definition))
                    .map(|()| None),
            };
            match outcome {
                Ok(constant) => {
                    self.constants.extend(constant.map(|constant| (name.clone(), constant)))
                }
                Err(cause) => {
                    let parts = item.definition.references();
                    let inherited =
                        parts.into_iter().find_map(|part| self.registry.defects.get(part));
                    let defect = inherited
                        .cloned()
                        .unwrap_or_else(|| item.location.error(format!("`{name}`: {cause}")));
                    self.registry.defects.insert(name.clone(), defect);
                }
            }
        }
    }
}
