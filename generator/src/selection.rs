//! What to generate, as flags or a selection file give it.

use clbind_registry::{Result, Source};
use serde::Deserialize;
use std::path::{Path, PathBuf};

const FORMAT: u32 = 1;

/// What to generate. The fields are the keys of a selection file.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Selection {
    /// Extensions, with or without `cl_` and in any letter case.
    pub extensions: Vec<String>,
    /// The newest core version to include, such as `1.2`.
    pub core: Option<String>,
    /// Every core version, extension and declaration.
    pub all: bool,
    /// The crate's default features. Without it they are all of its modules.
    pub default_features: Option<Vec<String>>,
    /// Whether to write a module for an existing crate, and not a crate.
    pub module: bool,
    /// Whether a module has `Library::open`, or a crate has the feature `loader` by default.
    pub loader: bool,
    /// Whether a module has `Library::linked`, or a crate has the feature `link` by default.
    pub link: bool,
    /// Further overlay files.
    pub overlays: Vec<PathBuf>,
    /// Further files in the registry's format, such as a vendor's extension.
    pub extra_registries: Vec<PathBuf>,
    /// The crate's metadata.
    pub package: Package,
    #[serde(rename = "format")]
    _format: Option<u32>,
    #[serde(skip)]
    source: Option<Source>,
}

/// The metadata of a generated crate.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Package {
    /// Its name; by default `opencl-bindings`.
    pub name: Option<String>,
    /// Its version; by default 0.1.0.
    pub version: Option<String>,
    /// One line about it.
    pub description: Option<String>,
    /// The address of its repository.
    pub repository: Option<String>,
    /// A Markdown file that becomes its README and the front page of its documentation.
    pub readme: Option<PathBuf>,
}

impl Selection {
    /// Reads a selection file. Paths in it are relative to its folder.
    pub fn read(path: &Path) -> Result<Self> {
        let source = Source::read(path)?;
        let mut selection: Self = source.parse_format("selection", FORMAT)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        for path in selection
            .overlays
            .iter_mut()
            .chain(&mut selection.extra_registries)
            .chain(&mut selection.package.readme)
        {
            *path = folder.join(&*path);
        }
        selection.source = Some(source);
        Ok(selection)
    }

    pub(crate) fn further_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.extra_registries.iter().chain(&self.overlays)
    }

    /// An error about `value`, at its line if a selection file has it.
    pub(crate) fn error(&self, value: &str, message: String) -> clbind_registry::Diagnostic {
        let locate = |source: &Source| {
            let offset = ['"', '\'']
                .iter()
                .find_map(|quote| source.text().find(&format!("{quote}{value}{quote}")))?;
            Some(source.location(offset))
        };
        match self.source.as_ref().and_then(locate) {
            Some(location) => location.error(message),
            None => clbind_registry::Diagnostic::new(message),
        }
    }
}
