//! The model: a registry with an overlay applied. Its queries on OpenCL are in [`api`](crate::api).

mod constant;
mod keys;
mod mismatches;

pub use constant::Constant;
pub use keys::{Property, PropertyList, Query};
pub(crate) use mismatches::{MAX_SUGGESTIONS, Mismatch, Mismatches};

use crate::{
    Definition, Diagnostic, Interface, Overlay, Registry, Requirement,
    c::{Signature, StringResult},
    not_in_registry,
    overlay::Deprecated,
};
use std::collections::{BTreeSet, HashMap};

/// Everything that is known of OpenCL: a registry, checked and completed by an overlay.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) registry: Registry,
    pub(crate) overlay: Overlay,
    /// For each item, the positions of the interfaces and requirements that name it.
    pub(crate) requirements: HashMap<String, Vec<(usize, usize)>>,
    /// The keys of the overlay's `[constants]` that end in `*`.
    pub(crate) prefixes: Vec<String>,
    pub(crate) constants: HashMap<String, Constant>,
    /// The names that Khronos has removed, and that the overlay declares so that old code still compiles.
    pub(crate) deprecated_names: BTreeSet<String>,
    /// The items and extensions that come from the overlay's XML files, and not from Khronos.
    pub(crate) from_vendors: BTreeSet<String>,
    pub(crate) queries: Vec<Query>,
    pub(crate) lists: Vec<PropertyList>,
    pub(crate) unmatched: Mismatches,
}

impl Model {
    /// The registry, with the overlay's declarations added and all defects recorded.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The type and value of a constant that has no defect.
    pub fn constant(&self, name: &str) -> Option<&Constant> {
        self.constants.get(name)
    }

    /// The core versions and extensions that require an item, in the order of the file.
    pub fn requirements(&self, name: &str) -> impl Iterator<Item = (&Interface, &Requirement)> {
        self.requirements.get(name).into_iter().flatten().map(|&(owner, position)| {
            let interface = &self.registry.interfaces[owner];
            (interface, &interface.requires[position])
        })
    }

    /// Whether some core version has the item.
    pub fn is_core(&self, name: &str) -> bool {
        self.requirements(name).any(|(owner, _)| owner.core.is_some())
    }

    /// The overlay's entry for an item or an extension that Khronos has removed, and that the overlay still declares.
    pub fn deprecated(&self, name: &str) -> Option<&Deprecated> {
        self.deprecated_names.get(name).map(|name| &self.overlay.deprecated[name].value)
    }

    /// Whether an item or an extension comes from the overlay's supplement, and not from Khronos.
    pub fn is_from_vendor(&self, name: &str) -> bool {
        self.from_vendors.contains(name)
    }

    /// Where the overlay's declarations for `extension` were taken from, if the overlay adds the extension or some of
    /// its items.
    pub fn vendor_source(&self, extension: &Interface) -> Option<&str> {
        let mut names = extension.requires.iter().map(|item| &item.name).chain([&extension.name]);
        let entry = self.overlay.sources.get(&extension.name)?;
        names.any(|name| self.is_from_vendor(name)).then_some(&entry.value)
    }

    /// Whether the registry declares `name` without a defect.
    pub(crate) fn is_usable(&self, name: &str) -> bool {
        self.registry.items.contains_key(name) && !self.registry.defects.contains_key(name)
    }

    pub(crate) fn item_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.registry.items.keys().map(String::as_str)
    }

    pub(crate) fn extension_names(&self) -> impl Iterator<Item = &str> {
        self.registry.extensions().map(|extension| extension.name.as_str())
    }

    pub(crate) fn constant_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.item_names().filter(|name| self.constant(name).is_some())
    }

    pub(crate) fn type_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.item_names().filter(|name| self.registry.is_type(name))
    }

    pub(crate) fn command_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.item_names().filter(|name| self.signature(name).is_some())
    }

    /// The signature of the command `name`, if the registry has one.
    pub fn signature(&self, name: &str) -> Option<&Signature> {
        match self.registry.definition(name)? {
            Definition::Command(signature) => Some(signature),
            _ => None,
        }
    }

    pub(crate) fn check_command(&self, name: &str) -> StringResult<&Signature> {
        self.signature(name).ok_or_else(|| not_in_registry("command", name, self.command_names()))
    }

    /// The value of a constant that is an integer.
    pub fn integer(&self, name: &str) -> Option<i128> {
        self.constant(name)?.value.integer()
    }

    /// The typed keys of the `clGet*Info` commands.
    pub fn queries(&self) -> &[Query] {
        &self.queries
    }

    /// The kinds of property list.
    pub fn property_lists(&self) -> &[PropertyList] {
        &self.lists
    }

    /// The kind of property list whose words have this C type.
    pub fn property_list_of(&self, word: &str) -> Option<&PropertyList> {
        self.lists.iter().find(|list| list.words.iter().any(|known| known == word))
    }

    /// The name under which drivers list an extension.
    pub fn advertised_name<'a>(&'a self, extension: &'a Interface) -> &'a str {
        let facts = self.overlay.extensions.get(&extension.name);
        facts.and_then(|facts| facts.value.advertised_as.as_deref()).unwrap_or(&extension.name)
    }

    /// The memory flags with which a driver keeps the host pointer of a new memory object.
    pub fn retaining_flags(&self) -> impl Iterator<Item = &str> {
        self.overlay
            .retaining_flags
            .keys()
            .map(String::as_str)
            .filter(|name| self.constant(name).is_some())
    }

    /// A message for each overlay entry that matches nothing in the registry, those of added files first. With any
    /// release but the pinned one, it is normal that some built-in entries are among them.
    pub fn all_unmatched(&self) -> impl Iterator<Item = &Diagnostic> {
        self.added_unmatched().chain(&self.unmatched.builtin)
    }

    /// The same messages, but only for the files that were added with [`Overlay::extend`].
    pub fn added_unmatched(&self) -> impl Iterator<Item = &Diagnostic> {
        self.unmatched.added.iter()
    }
}
