//! The facts that a layer needs to print a call's arguments safely, such as whether the driver has read a pointer.

use super::mistakes::keys;
use crate::{Model, c::Declaration, overlay::Entries};
use std::collections::BTreeSet;

impl Model {
    /// The error statuses which prove that the driver has read what `parameter` points to. After any other error, the
    /// pointer or its count may be invalid.
    pub(crate) fn read_on_failure(&self, command: &str, parameter: &Declaration) -> &[String] {
        listed_for(&self.overlay.read_on_failure, command, parameter)
    }

    /// Whether a call can succeed without reading what `parameter` points to.
    pub fn is_maybe_ignored(&self, command: &str, parameter: &Declaration) -> bool {
        keys(command, parameter).iter().any(|key| self.overlay.maybe_ignored.contains_key(key))
    }

    /// The commands whose objects make `command` ignore `parameter`, when such an object is its first argument.
    pub fn ignored_if_made_by(&self, command: &str, parameter: &Declaration) -> &[String] {
        listed_for(&self.overlay.ignored_if_made_by, command, parameter)
    }

    /// The group of constants that a parameter or a key called `name` takes, where its C type does not tell.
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

/// The names in the most specific entry of `table` for `parameter`.
fn listed_for<'a>(
    table: &'a Entries<Vec<String>>,
    command: &str,
    parameter: &Declaration,
) -> &'a [String] {
    let entry = keys(command, parameter).iter().find_map(|key| table.get(key));
    entry.map_or(&[], |entry| &entry.value)
}
