//! Which core versions and extensions an item comes from, and which Cargo features it depends on.

use super::meaning::CommandMeaning;
use clbind_registry::{Model, Version, c::is_identifier};

/// The most extensions that an item's docs name. No real item is in more.
const MAX_OWNERS: usize = 16;

/// A `cfg` condition: that a Cargo feature is on, or that it is off.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Condition<'a> {
    pub feature: &'a str,
    pub is_on: bool,
}

/// What an item means, where it comes from, and whether it is deprecated. Its docs and attributes say all that.
#[derive(Clone, Default)]
pub struct Provenance<'a> {
    /// What it means. Its docs start with that.
    pub summary: Option<&'a str>,
    /// For a command of `sys`, its parameters and its statuses.
    pub command: Option<CommandMeaning<'a>>,
    /// The first core version, and the extensions, that have it.
    pub owners: Vec<&'a str>,
    pub deprecated_in: Option<Version>,
    pub deprecation: Option<Deprecation<'a>>,
    pub is_from_vendor: bool,
}

/// Marks a name that Khronos has removed and the overlay still declares. Its item gets `#[deprecated]`.
#[derive(Clone, Copy)]
pub struct Deprecation<'a> {
    pub replacement: Option<&'a str>,
}

/// The first core version that has the item `name`.
pub fn first_version(model: &Model, name: &str) -> Option<Version> {
    model.requirements(name).filter_map(|(owner, _)| owner.core).min()
}

impl<'a> Provenance<'a> {
    pub fn of(model: &'a Model, name: &str) -> Self {
        let mut owners: Vec<_> = model.requirements(name).take(MAX_OWNERS).collect();
        owners.dedup_by(|later, earlier| {
            later.0.name == earlier.0.name || (later.0.core.is_some() && earlier.0.core.is_some())
        });
        Self {
            summary: model.summary(name),
            command: None,
            owners: owners.iter().map(|(owner, _)| owner.name.as_str()).collect(),
            deprecated_in: owners.first().and_then(|(_, requirement)| requirement.deprecated_in),
            deprecation: Deprecation::of(model, name),
            is_from_vendor: model.is_from_vendor(name),
        }
    }

    /// The same, with the parameters and the statuses if `name` is a command.
    pub fn in_full(model: &'a Model, name: &str) -> Self {
        let command =
            model.signature(name).map(|signature| CommandMeaning::of(model, name, signature));
        Self { command, ..Self::of(model, name) }
    }
}

impl<'a> Deprecation<'a> {
    pub fn of(model: &'a Model, name: &str) -> Option<Self> {
        let replacement = model.deprecated(name)?.replacement.as_deref();
        Some(Self { replacement: replacement.filter(|name| is_identifier(name)) })
    }
}
