//! What someone who watches a call can tell from it.

use super::mistakes::keys;
use crate::{Model, c::Declaration, overlay::Entries};
use std::collections::BTreeSet;

impl Model {
    /// The failures by which a driver shows that it has read what `parameter` points to. After any
    /// other, the pointer or its count may be wrong.
    pub(crate) fn read_on_failure(&self, command: &str, parameter: &Declaration) -> &[String] {
        listed_for(&self.overlay.read_on_failure, command, parameter)
    }

    /// Whether a call can succeed without reading what `parameter` points to.
    pub fn is_maybe_ignored(&self, command: &str, parameter: &Declaration) -> bool {
        keys(command, parameter).iter().any(|key| self.overlay.maybe_ignored.contains_key(key))
    }

    /// The call ignores `parameter` if one of these commands has made the object in its first parameter.
    pub fn ignored_if_made_by(&self, command: &str, parameter: &Declaration) -> &[String] {
        listed_for(&self.overlay.ignored_if_made_by, command, parameter)
    }

    /// The group of a parameter or of the value of a key, by their name, where the type does not tell.
    pub fn group_used_by(&self, name: &str) -> Option<&str> {
        let mut groups = self.overlay.groups.iter();
        let found = groups.rfind(|(_, entry)| entry.value.used_by.iter().any(|user| user == name));
        found.map(|(group, _)| group.as_str())
    }

    /// The types of handle whose references are counted: those that some command releases.
    pub fn counted_handles(&self) -> BTreeSet<&str> {
        self.handle_names().filter(|handle| self.retain_and_release(handle).is_some()).collect()
    }
}

/// The names in the narrowest entry of `table` that speaks of `parameter`.
fn listed_for<'a>(
    table: &'a Entries<Vec<String>>,
    command: &str,
    parameter: &Declaration,
) -> &'a [String] {
    let entry = keys(command, parameter).iter().find_map(|key| table.get(key));
    entry.map_or(&[], |entry| &entry.value)
}
