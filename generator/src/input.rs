//! The registry and overlay that a run generates from.

use crate::Selection;
use clbind_registry::{Diagnostic, Model, Overlay, Pin, Registry, Result, Source};
use std::path::PathBuf;

/// A registry with its overlay.
#[derive(Clone, Debug)]
pub struct Input {
    pub(crate) model: Model,
    pub(crate) is_strict: bool,
    /// The further registries and overlays that it was loaded with.
    further: Vec<PathBuf>,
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
        Ok(Self {
            model: Model::resolve(registry, overlay),
            is_strict: false,
            further: selection.further_files().cloned().collect(),
        })
    }

    /// Makes an overlay entry that matches nothing, or does not fit, an error and not a warning.
    #[must_use]
    pub fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// Files are read when an input is loaded, so a later selection can add none.
    pub(crate) fn check_loaded(&self, selection: &Selection) -> Result<()> {
        match selection.further_files().find(|path| !self.further.contains(path)) {
            Some(path) => Err(Diagnostic::new(format!(
                "the selection names {}, but the input was loaded without it; give this selection to `Input::load`",
                path.display()
            ))),
            None => Ok(()),
        }
    }

    /// What the registry and the overlay say.
    pub fn model(&self) -> &Model {
        &self.model
    }
}
