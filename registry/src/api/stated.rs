//! Simple look-ups in the overlay: facts on extensions, the faults of platforms, and the line that states an entry.

use crate::{
    Location, Model,
    overlay::{ExtensionEntry, Fault},
};

impl Model {
    /// The duties that come with the use of a property key, a query key or a memory flag, a sentence each.
    pub fn constant_duties(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        let entry = self.overlay.constant_duties.get(name);
        let duty_names = entry.into_iter().flat_map(|entry| &entry.value);
        duty_names.filter_map(|name| self.overlay.duty(name).ok())
    }

    /// Whether the loader or a layer serves `extension`, so that no platform lists it.
    pub fn is_in_library(&self, extension: &str) -> bool {
        self.extension_entry(extension).is_some_and(|entry| entry.in_library)
    }

    /// The names of the platforms that implement the commands of `extension` without listing it.
    pub fn unlisted_on(&self, extension: &str) -> &[String] {
        self.extension_entry(extension).map_or(&[], |entry| &entry.unlisted_on)
    }

    /// Other extensions that have the commands of `extension`, although the registry does not say so.
    pub fn also_in(&self, extension: &str) -> &[String] {
        self.extension_entry(extension).map_or(&[], |entry| &entry.also_in)
    }

    /// The names of the platforms that are known to have `fault`.
    pub fn platforms_with(&self, fault: Fault) -> impl Iterator<Item = &str> {
        let having =
            self.overlay.faults.iter().filter(move |(_, entry)| entry.value.contains(&fault));
        having.map(|(platform, _)| platform.as_str())
    }

    /// The names of the platforms that pass `CL_COMPLETE` to the callback of a command that has failed. On those, the
    /// callback can query the event for its real status; on others that query may deadlock.
    pub fn platforms_that_hide_failures(&self) -> impl Iterator<Item = &str> {
        self.overlay.hides_failures.keys().map(String::as_str)
    }

    /// How other revisions of `extension` differ from the registry's, a sentence each.
    pub fn differences(&self, extension: &str) -> &[String] {
        self.extension_entry(extension).map_or(&[], |entry| &entry.differences)
    }

    /// The address of the specification of a command or an extension, if the overlay gives it one of its own.
    pub fn reference(&self, name: &str) -> Option<&str> {
        let of_command = self.overlay.commands.get(name).map(|entry| &entry.value.reference);
        of_command.or(self.extension_entry(name).map(|entry| &entry.reference))?.as_deref()
    }

    /// Where the overlay describes a command or an extension.
    pub fn stated_at(&self, name: &str) -> Option<&Location> {
        let of_command = self.overlay.commands.get(name).map(|entry| &entry.location);
        of_command.or(self.overlay.extensions.get(name).map(|entry| &entry.location))
    }

    fn extension_entry(&self, name: &str) -> Option<&ExtensionEntry> {
        self.overlay.extensions.get(name).map(|entry| &entry.value)
    }
}
