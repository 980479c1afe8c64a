//! A registry with an overlay applied.

use crate::{
    Constant, Definition, Diagnostic, Interface, Overlay, PropertyList, Query, Registry,
    Requirement, order,
    overlay::{Deprecated, Entries},
    supplement,
};
use std::collections::{BTreeSet, HashMap};

/// Everything that is known of OpenCL: a registry, checked and completed by an overlay.
#[derive(Clone, Debug)]
pub struct Model {
    registry: Registry,
    overlay: Overlay,
    /// For each item, the positions of the interfaces and requirements that name it.
    requirements: HashMap<String, Vec<(usize, usize)>>,
    /// The overlay's patterns for constants.
    pub(crate) prefixes: Vec<String>,
    constants: HashMap<String, Constant>,
    kept: BTreeSet<String>,
    queries: Vec<Query>,
    lists: Vec<PropertyList>,
    unmatched: Vec<(bool, Diagnostic)>,
}

impl Model {
    /// Applies `overlay`. It never fails: see [`Registry::defects`] and [`Self::unmatched`].
    pub fn resolve(mut registry: Registry, overlay: Overlay) -> Self {
        let mut unmatched = Vec::new();
        let mut report = |is_added, diagnostic| unmatched.push((is_added, diagnostic));
        supplement::declare_types(&mut registry, &overlay);
        let kept = supplement::keep_deprecated(&mut registry, &overlay, &mut report);
        let order = order::check(&mut registry);
        let mut requirements: HashMap<String, Vec<_>> = HashMap::new();
        for (owner, interface) in registry.interfaces.iter().enumerate() {
            for (position, requirement) in interface.requires.iter().enumerate() {
                requirements.entry(requirement.name.clone()).or_default().push((owner, position));
            }
        }
        let mut model = Self {
            prefixes: overlay
                .constants
                .keys()
                .filter(|name| name.ends_with('*'))
                .cloned()
                .collect(),
            registry,
            overlay,
            requirements,
            constants: HashMap::new(),
            kept,
            queries: Vec::new(),
            lists: Vec::new(),
            unmatched: Vec::new(),
        };
        model.evaluate_all(order);
        model.queries = model.match_queries(&mut report);
        model.lists = model.match_lists(&mut report);
        model.match_names(&mut report);
        model.unmatched = unmatched;
        model
    }

    fn evaluate_all(&mut self, order: Vec<String>) {
        let list_word = |list: &String| self.overlay.lists.get(list)?.value.words.first().cloned();
        let property_keys = self
            .overlay
            .properties
            .keys()
            .filter_map(|(list, key)| Some((key.clone(), list_word(list)?)));
        let query_keys =
            self.overlay.queries.keys().map(|(key_type, key)| (key.clone(), key_type.clone()));
        let key_types: HashMap<String, String> = property_keys.chain(query_keys).collect();
        for name in order {
            let item = &self.registry.items[&name];
            let outcome = match &item.definition {
                Definition::Constant(expr) => self
                    .type_constant(item, expr, key_types.get(&name).map(String::as_str))
                    .map(Some),
                definition => self.check_expressions(definition).map(|()| None),
            };
            match outcome {
                Ok(constant) => self.constants.extend(constant.map(|constant| (name, constant))),
                Err(cause) => {
                    let inherited = item
                        .definition
                        .references()
                        .into_iter()
                        .find_map(|part| self.registry.defects.get(part));
                    let defect = inherited
                        .cloned()
                        .unwrap_or_else(|| item.location.error(format!("`{name}`: {cause}")));
                    self.registry.defects.insert(name, defect);
                }
            }
        }
    }

    fn match_names(&self, report: &mut dyn FnMut(bool, Diagnostic)) {
        fn check<T>(
            entries: &Entries<T>,
            report: &mut dyn FnMut(bool, Diagnostic),
            lacks: impl Fn(&str, &T) -> Option<String>,
        ) {
            for (name, entry) in entries {
                if let Some(what) = lacks(name, &entry.value) {
                    report(
                        entry.is_added,
                        entry.location.error(format!("the registry has no {what}")),
                    );
                }
            }
        }
        let Self { registry, overlay, .. } = self;
        let unless =
            |found: bool, kind: &str, name: &str| (!found).then(|| format!("{kind} `{name}`"));
        let is_command = |name: &str| {
            matches!(
                registry.items.get(name).map(|item| &item.definition),
                Some(Definition::Command(_))
            )
        };
        let extensions: BTreeSet<&str> =
            registry.extensions().map(|extension| extension.name.as_str()).collect();
        check(&overlay.commands, report, |name, _| unless(is_command(name), "command", name));
        check(&overlay.extensions, report, |name, _| {
            unless(extensions.contains(name), "extension", name)
        });
        check(&overlay.retaining_flags, report, |name, ()| {
            unless(self.constant(name).is_some(), "constant", name)
        });
        check(&overlay.former_names, report, |name, _| {
            unless(self.constant(name).is_some(), "constant", name)
        });
        check(&overlay.query_prefixes, report, |name, _| {
            unless(registry.is_type(name), "type", name)
        });
        check(&overlay.vectors, report, |name, _| unless(registry.is_type(name), "type", name));
        check(&overlay.words, report, |word, _| {
            unless(registry.items.keys().any(|name| name.contains(word)), "name with", word)
        });
        check(&overlay.constants, report, |name, ty| {
            let is_named = |item: &String| {
                name.strip_suffix('*').map_or(item == name, |prefix| item.starts_with(prefix))
            };
            let first = registry.items.range(name.trim_end_matches('*').to_owned()..).next();
            unless(first.is_some_and(|(item, _)| is_named(item)), "constant", name)
                .or_else(|| {
                    unless(ty == "status" || registry.primitive(ty).is_some(), "number type", ty)
                })
                .or_else(|| {
                    let fits = self
                        .constant(name)
                        .is_none_or(|constant| constant.is_status || constant.type_name == *ty);
                    unless(fits, &format!("`{name}` that fits"), ty)
                })
        });
    }

    /// The registry, with the overlay's declarations added and all defects recorded.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The overlay.
    pub fn overlay(&self) -> &Overlay {
        &self.overlay
    }

    /// The type and value of a constant that has no defect.
    pub fn constant(&self, name: &str) -> Option<&Constant> {
        self.constants.get(name)
    }

    /// The core versions and extensions that bring an item, in the order of the file.
    pub fn requirements(&self, name: &str) -> impl Iterator<Item = (&Interface, &Requirement)> {
        self.requirements.get(name).into_iter().flatten().map(|&(owner, position)| {
            let interface = &self.registry.interfaces[owner];
            (interface, &interface.requires[position])
        })
    }

    /// The overlay's entry for an item or extension that only it keeps alive.
    pub fn deprecated(&self, name: &str) -> Option<&Deprecated> {
        self.kept.get(name).map(|name| &self.overlay.deprecated[name].value)
    }

    /// The typed keys of the `clGet*Info` commands.
    pub fn queries(&self) -> &[Query] {
        &self.queries
    }

    /// The kinds of property list.
    pub fn property_lists(&self) -> &[PropertyList] {
        &self.lists
    }

    /// The memory flags with which a driver keeps the host pointer of a new memory object.
    pub fn retaining_flags(&self) -> impl Iterator<Item = &str> {
        self.overlay
            .retaining_flags
            .keys()
            .map(String::as_str)
            .filter(|name| self.constant(name).is_some())
    }

    /// The overlay's entries that match nothing in the registry. Against any release but the
    /// pinned one that is normal for the built-in entries, which `only_added` leaves out.
    pub fn unmatched(&self, only_added: bool) -> impl Iterator<Item = &Diagnostic> {
        self.unmatched
            .iter()
            .filter(move |(is_added, _)| *is_added || !only_added)
            .map(|(_, diagnostic)| diagnostic)
    }
}
