//! The registry and overlay that a run generates from.

use crate::Selection;
use clbind_registry::{Diagnostic, Model, Overlay, Pin, Registry, Release, Result, Source};
use std::{path::PathBuf, thread};

/// A registry with its overlay.
#[derive(Clone, Debug)]
pub struct Input {
    pub(crate) model: Model,
    pub(crate) is_strict: bool,
    pub(crate) release: Release,
    /// The further registries and overlays that it was loaded with, each with its SHA-256.
    pub(crate) extra_files: Vec<(PathBuf, String)>,
    /// The selection that names those files.
    pub(crate) loaded_for: Selection,
}

impl Input {
    /// Applies the built-in overlay to `registry`, with the further files that `selection` names.
    /// It is strict if `registry` is the pinned release.
    pub fn load(registry: Source, selection: &Selection) -> Result<Self> {
        let input = Self::read(registry, Overlay::builtin, selection)?;
        let is_pinned = input.release.sha256 == Pin::builtin()?.sha256;
        Ok(input.strict(is_pinned))
    }

    /// Like [`Self::load`], but with `overlay` in the place of the built-in one. The result is not strict.
    pub fn with_overlay(registry: Source, overlay: Overlay, selection: &Selection) -> Result<Self> {
        Self::read(registry, || Ok(overlay), selection)
    }

    /// `overlay` runs on another thread while the registry is parsed.
    fn read(
        registry: Source,
        overlay: impl FnOnce() -> clbind_registry::Result<Overlay> + Send,
        selection: &Selection,
    ) -> Result<Self> {
        let mut extra_files = Vec::new();
        let mut read = |path: &PathBuf| {
            let source = Source::read(path)?;
            extra_files.push((path.clone(), Release::of(&source)?.sha256));
            Ok(source)
        };
        let additions = selection.extra_registries.iter().map(&mut read);
        let sources = [Ok(registry)].into_iter().chain(additions).collect::<Result<Vec<_>>>()?;
        let (registry, (release, overlay)) = thread::scope(|scope| {
            let rest = scope.spawn(|| (Release::of(&sources[0]), overlay()));
            (Registry::parse(&sources), rest.join().expect("hashing and parsing do not panic"))
        });
        let (mut overlay, registry, release) = (overlay?, registry?, release?);
        for path in &selection.overlays {
            overlay.extend(&read(path)?)?;
        }
        let model = Model::resolve(registry, overlay);
        Ok(Self { model, is_strict: false, release, extra_files, loaded_for: selection.clone() })
    }

    /// Sets the release tag that the output names, for a registry that this version does not know by its hash.
    #[must_use]
    pub fn tagged(mut self, tag: &str) -> Self {
        self.release.tag = Some(tag.to_owned());
        self
    }

    /// Makes an overlay entry that matches nothing, or does not fit, an error and not a warning.
    #[must_use]
    pub fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// Refuses a selection that names a file which was not read when the input was loaded.
    pub(crate) fn check_loaded(&self, selection: &Selection) -> Result<()> {
        let is_unread = |path: &&PathBuf| self.extra_files.iter().all(|(read, _)| read != *path);
        match selection.further_files().find(is_unread) {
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
