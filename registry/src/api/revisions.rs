//! Which revisions of an extension have the registry's signatures.

use crate::{Interface, Model, Version, overlay::Revisions};
use std::ops::RangeInclusive;

impl Model {
    /// The revisions with which bindings for `extension` work. None means that all do.
    ///
    /// The overlay's ranges count only if they hold this registry's revision; otherwise an
    /// experimental extension is compatible with itself alone. Each end has all three numbers, and
    /// `u16::MAX` stands for any.
    pub fn compatible_revisions(&self, extension: &Interface) -> Vec<RangeInclusive<Version>> {
        let with_patch =
            |version: Version, patch| Version { patch: version.patch.or(Some(patch)), ..version };
        let Some(own) = extension.revision.map(|own| with_patch(own, 0)) else { return Vec::new() };
        let newest = Version { major: u16::MAX, minor: u16::MAX, patch: None };
        let range = |Revisions { from, to }: &Revisions| {
            with_patch(*from, 0)..=with_patch(to.unwrap_or(newest), u16::MAX)
        };
        let facts = self.overlay.extensions.get(&extension.name);
        let stated: Vec<_> =
            facts.iter().flat_map(|entry| &entry.value.revisions).map(range).collect();
        match stated.iter().any(|range| range.contains(&own)) {
            true => stated,
            false => Vec::from_iter(extension.experimental.then_some(own..=own)),
        }
    }
}
