//! The names that the overlay suggests for bindings. They are not facts about OpenCL, so nothing in [`api`](crate::api)
//! depends on them.

use crate::{Model, Property, PropertyList, Query, overlay::RoleEntry};

/// The overlay's suggestions for names in bindings.
#[derive(Clone, Copy, Debug)]
pub struct Naming<'a>(&'a Model);

impl Model {
    /// What the overlay says on the names in bindings.
    pub fn naming(&self) -> Naming<'_> {
        Naming(self)
    }
}

impl<'a> Naming<'a> {
    /// The name for a command's wrapper, if the one derived from its C name will not do.
    pub fn command(self, command: &str) -> Option<&'a str> {
        self.0.overlay.commands.get(command)?.value.name.as_deref()
    }

    /// The suffix for the wrapper of `command`, or of its `variant`, that passes null for the data `parameter`.
    pub fn null_form(
        self,
        command: &str,
        variant: Option<&str>,
        parameter: &str,
    ) -> Option<&'a str> {
        let entry = &self.0.overlay.commands.get(command)?.value;
        let own = variant.and_then(|variant| entry.forms.get(variant)?.params.get(parameter));
        match own.or(entry.params.get(parameter))? {
            RoleEntry::Value { null_form, .. } => null_form.as_deref(),
            _ => None,
        }
    }

    /// Parts of command names that do not split at their capitals, each with its snake case.
    pub fn words(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.overlay.words.iter().map(|(word, entry)| (word.as_str(), entry.value.as_str()))
    }

    /// The start of a query key's name that bindings may leave out. It may be empty.
    pub fn query_prefix(self, query: &'a Query) -> &'a str {
        &query.prefix
    }

    /// The start of the names of a list's keys that bindings may leave out. It may be empty.
    pub fn list_prefix(self, list: &'a PropertyList) -> &'a str {
        &list.prefix
    }

    /// Names for functions that start a list with this key, each with the constant that it gives as the value.
    pub fn constructors(self, property: &'a Property) -> &'a [(String, String)] {
        &property.constructors
    }

    /// What a constant was called in older releases.
    pub fn former_name(self, constant: &str) -> Option<&'a str> {
        self.0.overlay.former_name(constant)
    }

    /// The kind of property list that counts as an extension's own, if it uses several.
    pub fn main_list(self, extension: &str) -> Option<&'a str> {
        self.0.overlay.extensions.get(extension)?.value.list.as_deref()
    }
}
