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
    /// Whether to write a module whose `mod.rs` can be given to `include!`, as a build script needs.
    pub include: bool,
    /// Whether to write `sys` and nothing else, so that the output has no dependency.
    pub sys_only: bool,
    /// Whether a module has `Library::open`, or a crate has the feature `loader` by default.
    pub loader: bool,
    /// Whether a module has `Library::linked`, or a crate has the feature `link` by default.
    pub link: bool,
    /// Whether a module has `names`, or a crate has that feature by default.
    pub names: bool,
    /// Whether a module has `fd`, or a crate has the feature `std` by default.
    pub std: bool,
    /// Whether a crate has the features `implement` and `layer`, by default. With `all` it has them anyway,
    /// but not by default.
    pub layer: bool,
    /// Whether it has the module `owned`, and with that the core API up to at least 1.2, `Library::open`, `names` and
    /// `fd`. A crate has the feature by default. With `all` a crate has it anyway, but not by default.
    pub owned: bool,
    /// Further overlay files.
    pub overlays: Vec<PathBuf>,
    /// Further files in the registry's format, such as a vendor's extension.
    pub extra_registries: Vec<PathBuf>,
    /// The crate's metadata.
    pub package: Package,
    /// The command that the output names as making it again; by default one of `clbind-gen`.
    pub command: Option<String>,
    #[serde(rename = "format")]
    _format: Option<u32>,
    #[serde(skip)]
    pub(crate) file: Option<SelectionFile>,
}

/// The file that a selection was read from, for messages and for the command that the output names.
#[derive(Clone, Debug)]
pub(crate) struct SelectionFile {
    pub path: PathBuf,
    source: Source,
    /// How many of the further registries, and of the overlays, it names.
    pub further_files: [usize; 2],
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
        let further = selection.overlays.iter_mut().chain(&mut selection.extra_registries);
        for path in further.chain(&mut selection.package.readme) {
            *path = folder.join(&*path);
        }
        let further_files = [selection.extra_registries.len(), selection.overlays.len()];
        selection.file = Some(SelectionFile { path: path.to_owned(), source, further_files });
        Ok(selection)
    }

    pub(crate) fn is_module(&self) -> bool {
        self.module || self.include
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
        match self.file.as_ref().and_then(|file| locate(&file.source)) {
            Some(location) => location.error(message),
            None => clbind_registry::Diagnostic::new(message),
        }
    }
}
