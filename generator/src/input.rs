//! The registry and overlay that a run generates from.

use crate::Selection;
use clbind_registry::{Model, Overlay, Pin, Registry, Result, Source};

/// A registry with its overlay.
#[derive(Clone, Debug)]
pub struct Input {
    pub(crate) model: Model,
    pub(crate) is_strict: bool,
}

impl Input {
    /// Applies the built-in overlay to `registry`, with the further files that `selection` names.
    /// It is strict if `registry` is the pinned release.
    pub fn load(registry: Source, selection: &Selection) -> Result<Self> {
        let is_pinned = registry.sha256() == Pin::builtin()?.sha256;
        Ok(Self::with_overlay(registry, Overlay::builtin()?, selection)?.strict(is_pinned))
    }

    /// The same with another overlay in the place of the built-in one. It is not strict.
    pub fn with_overlay(
        registry: Source,
        mut overlay: Overlay,
        selection: &Selection,
    ) -> Result<Self> {
        let additions = selection.extra_registries.iter().map(Source::read);
        let sources = [Ok(registry)].into_iter().chain(additions).collect::<Result<Vec<_>>>()?;
        let registry = Registry::parse(&sources)?;
        for path in &selection.overlays {
            overlay.extend(&Source::read(path)?)?;
        }
        Ok(Self { model: Model::resolve(registry, overlay), is_strict: false })
    }

    /// Makes an overlay entry that matches nothing, or does not fit, an error and not a warning.
    #[must_use]
    pub fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// What the registry and the overlay say.
    pub fn model(&self) -> &Model {
        &self.model
    }
}
