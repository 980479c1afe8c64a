//! The public types of typed kernels: the source with its options, and the generated module.

use super::{
    macros,
    parse::{self, ParsedSource},
};
use crate::{emit, names, plan, report::without_repeats, writer};
use clbind_registry::{Diagnostic, Result, c::is_identifier};
use std::path::{Path, PathBuf};

const VERSIONS: [&str; 4] = ["1.2", "2.0", "3.0", "3.1"];

/// An OpenCL C source, and how to read it. Feature `kernels`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kernels {
    /// The file.
    pub source: PathBuf,
    /// Further files, which follow it in one program.
    pub further_sources: Vec<PathBuf>,
    /// Where its includes are looked for, as by `-I`. The folders of the sources come after these.
    pub include_folders: Vec<PathBuf>,
    /// Macros as `NAME` or `NAME=VALUE`, as by `-D`. The options of a build override them.
    pub defines: Vec<String>,
    /// Macros that are not defined, as by `-U`, even if `defines` or a device has them.
    pub undefines: Vec<String>,
    /// The version of OpenCL C: `1.2`, `2.0`, `3.0` or `3.1`. It starts as `1.2`.
    pub version: String,
    /// The path of the bindings whose module `owned` the output uses. It starts as `clbind`.
    pub bindings: String,
}

/// A module of typed kernels that is not yet written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelModule {
    /// Its Rust source, for `mod` or for `include!`.
    pub text: String,
    /// The source and each file that it includes.
    pub files: Vec<PathBuf>,
    /// The C names of the kernels that it has.
    pub kernels: Vec<String>,
    /// The kernels that were left out, and why.
    pub warnings: Vec<Diagnostic>,
}

impl Kernels {
    /// `source`, with no macros and no folders.
    pub fn new(source: impl Into<PathBuf>) -> Self {
        Self {
            source: source.into(),
            further_sources: Vec::new(),
            include_folders: Vec::new(),
            defines: Vec::new(),
            undefines: Vec::new(),
            version: VERSIONS[0].to_owned(),
            bindings: "clbind".to_owned(),
        }
    }

    /// Adds a file to the program, behind the others.
    #[must_use]
    pub fn file(mut self, source: impl Into<PathBuf>) -> Self {
        self.further_sources.push(source.into());
        self
    }

    /// Adds a folder to look for includes in.
    #[must_use]
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.include_folders.push(folder.into());
        self
    }

    /// Gives a macro a default, as `NAME` or `NAME=VALUE`.
    #[must_use]
    pub fn define(mut self, definition: &str) -> Self {
        self.undefines.retain(|name| name != macros::name(definition));
        self.defines.push(definition.to_owned());
        self
    }

    /// Makes a macro undefined by default.
    #[must_use]
    pub fn undefine(mut self, name: &str) -> Self {
        self.undefines.push(name.to_owned());
        self
    }

    /// Reads the source with libclang, which it loads. The same input gives the same bytes.
    pub fn generate(&self) -> Result<KernelModule> {
        let source = self.read()?;
        let module = plan::kernels::plan(&source.declared, &source.embedded, &self.bindings);
        Ok(KernelModule::of(emit::kernels::file(&module), &[source]))
    }

    /// For a build script: generates, writes `out`, and tells cargo of each file that was read and of any warning.
    pub fn build(&self, out: impl AsRef<Path>) -> Result<()> {
        self.generate()?.build(out.as_ref())
    }

    pub(super) fn sources(&self) -> Vec<PathBuf> {
        [&self.source].into_iter().chain(&self.further_sources).cloned().collect()
    }

    pub(super) fn read(&self) -> Result<ParsedSource> {
        let version = self.version.trim_start_matches("CL");
        if !VERSIONS.contains(&version) {
            return Err(Diagnostic::new(format!(
                "`{}` is no version of OpenCL C; give 1.2, 2.0, 3.0 or 3.1",
                self.version
            )));
        }
        let is_step =
            |step: &str| is_identifier(step) && (step == "crate" || !names::is_keyword(step));
        if !self.bindings.split("::").all(is_step) {
            let message = format!("`{}` is no path of a crate or a module", self.bindings);
            return Err(Diagnostic::new(message));
        }
        let sources = self.sources();
        let defaults = macros::defaults(&self.defines, &self.undefines)?;
        let own_folders = sources.iter().filter_map(|source| source.parent()).map(Path::to_owned);
        let folders = Vec::from_iter(self.include_folders.iter().cloned().chain(own_folders));
        let mut parsed = parse::parse(&sources, &folders, &defaults, version)?;
        if parsed.declared.kernels.is_empty() && parsed.warnings.is_empty() {
            let warning = format!("{} has no kernel", self.source.display());
            parsed.warnings.push(Diagnostic::new(warning));
        }
        Ok(parsed)
    }
}

impl KernelModule {
    /// A module with this text. A file, a kernel or a warning that several sources have is listed once.
    pub(super) fn of(text: String, sources: &[ParsedSource]) -> Self {
        let kernels = sources.iter().flat_map(|source| &source.declared.kernels);
        Self {
            text,
            files: without_repeats(sources.iter().flat_map(|source| &source.files)),
            kernels: without_repeats(kernels.map(|kernel| &kernel.name)),
            warnings: without_repeats(sources.iter().flat_map(|source| &source.warnings)),
        }
    }

    pub(super) fn build(&self, out: &Path) -> Result<()> {
        self.write(out)?;
        // Cargo takes each line for an instruction.
        let one_line = |text: String| text.replace(['\n', '\r'], " ");
        for file in &self.files {
            println!("cargo:rerun-if-changed={}", one_line(file.display().to_string()));
        }
        for warning in &self.warnings {
            println!("cargo:warning={}", one_line(warning.to_string()));
        }
        Ok(())
    }

    /// Whether `out` has this module already. It is an error if that file was not generated.
    pub fn is_written(&self, out: impl AsRef<Path>) -> Result<bool> {
        writer::single::is_up_to_date(out.as_ref(), &self.text)
    }

    /// Writes `out` unless it is up to date. It replaces only a file that was generated, and does so whole or not at
    /// all.
    pub fn write(&self, out: impl AsRef<Path>) -> Result<()> {
        writer::single::write(out.as_ref(), &self.text)
    }
}
