//! Matches the names in a profile against the registry.

use crate::{
    names,
    plan::provenance::Condition,
    profile::{Name, Pick, Profile},
    report::Report,
};
use clbind_registry::{Model, Result, c::is_identifier, not_in_registry, suggestion};
use std::collections::BTreeSet;

/// The C names that one of a profile's lists selects.
pub type Picked<'a> = BTreeSet<&'a str>;

/// Resolves a profile's lists of names against the registry, and reports those that match nothing.
pub struct Picker<'a> {
    pub model: &'a Model,
    pub profile: &'a Profile,
    pub report: Report,
    /// The registry's names, and the profile's extra ones.
    known: Picked<'a>,
}

impl<'a> Picker<'a> {
    pub fn new(model: &'a Model, profile: &'a Profile, report: Report) -> Self {
        let own = profile.file.extra.names().map(Name::get_ref);
        let known = model.registry().items.keys().chain(own).map(String::as_str).collect();
        Self { model, profile, report, known }
    }

    /// Reports that `name` is not among `known`. With any release but the pinned one, that is only a warning.
    pub fn unmatched<'k>(
        &mut self,
        at: &Name,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Result<()> {
        let message = not_in_registry(what, name, known);
        self.report.refuse_or_warn(self.profile.error(at, message), "the entry is ignored")
    }

    pub fn pick(&mut self, pick: &Pick) -> Result<Picked<'a>> {
        let (mut picked, interfaces) = (Picked::new(), &self.model.registry().interfaces);
        for entry in pick {
            let name = entry.get_ref().trim_start_matches('!');
            let interface = interfaces.iter().find(|interface| interface.name == name);
            let matches: Vec<&str> = match (interface, name.strip_suffix('*')) {
                (Some(interface), _) => {
                    interface.requires.iter().map(|requirement| requirement.name.as_str()).collect()
                }
                (None, Some(prefix)) => {
                    self.known.iter().copied().filter(|name| name.starts_with(prefix)).collect()
                }
                (None, None) => self.known.get(name).into_iter().copied().collect(),
            };
            // A vendor's name from our supplement is picked only by itself or by its extension, never by a
            // prefix.
            let is_named = self.model.is_from_vendor(name) || entry.get_ref().starts_with('!');
            let is_wanted = |name: &&str| {
                is_named || !self.model.is_from_vendor(name) || self.profile.file.extra.has(name)
            };
            let matches: Vec<&str> = matches.into_iter().filter(is_wanted).collect();
            if matches.is_empty() && interface.is_none() {
                let interface_names = interfaces.iter().map(|interface| interface.name.as_str());
                let known = self.known.clone().into_iter().chain(interface_names);
                self.unmatched(entry, "name, version or extension", name, known)?;
            }
            match entry.get_ref().starts_with('!') {
                true => matches.into_iter().for_each(|name| _ = picked.remove(name)),
                false => picked.extend(matches),
            }
        }
        Ok(picked)
    }

    /// Returns `name` if a Rust item can have it. An error points to `at` in the profile.
    pub fn rust_name(&self, at: &Name, name: String) -> Result<String> {
        if is_identifier(&name) && names::is_free_for_item(&name) {
            return Ok(name);
        }
        Err(self.profile.error(at, format!("`{name}` cannot be a name in the Rust bindings")))
    }

    /// Checks the name of a type, a constant or a function.
    pub fn item_name(&self, name: &Name) -> Result<String> {
        self.rust_name(name, name.get_ref().clone())
    }

    /// Checks the name of a field, a module or another crate's item.
    pub fn identifier(&self, name: &Name) -> Result<String> {
        match is_identifier(name.get_ref()) && !names::is_keyword(name.get_ref()) {
            true => Ok(name.get_ref().clone()),
            false => Err(self.profile.error(name, format!("`{name}` cannot be a name in Rust"))),
        }
    }

    /// The condition that a feature of the profile is on or, if `name` starts with `!`, off.
    pub fn condition(&self, name: &'a Name) -> Result<Condition<'a>> {
        let (file, feature) = (&self.profile.file, name.get_ref().trim_start_matches('!'));
        let declared = file.features.keys().chain(file.hiding_features.keys());
        let known = declared.map(|name| name.get_ref().as_str());
        if known.clone().any(|known| known == feature) {
            return Ok(Condition { feature, is_on: feature == name.get_ref() });
        }
        let hint = suggestion(feature, known);
        Err(self.profile.error(name, format!("the profile has no feature `{feature}`{hint}")))
    }
}
