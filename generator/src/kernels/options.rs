//! What to generate typed kernels from, and the result.

use super::parse;
use crate::{emit, names, plan, writer};
use clbind_registry::{Diagnostic, Result, c::is_identifier};
use std::path::{Path, PathBuf};

const VERSIONS: [&str; 3] = ["1.2", "2.0", "3.0"];

/// An OpenCL C source, and how to read it. Feature `kernels`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kernels {
    /// The file.
    pub source: PathBuf,
    /// Where its includes are looked for, as by `-I`.
    pub include_folders: Vec<PathBuf>,
    /// Macros as `NAME` or `NAME=VALUE`, as by `-D`.
    pub defines: Vec<String>,
    /// The version of OpenCL C: `1.2`, `2.0` or `3.0`. It starts as `1.2`.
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
        let (version, bindings) = (VERSIONS[0].to_owned(), "clbind".to_owned());
        Self {
            source: source.into(),
            include_folders: Vec::new(),
            defines: Vec::new(),
            version,
            bindings,
        }
    }

    /// Reads the source with libclang, which it loads. The same input gives the same bytes.
    pub fn generate(&self) -> Result<KernelModule> {
        let version = self.version.trim_start_matches("CL");
        if !VERSIONS.contains(&version) {
            return Err(Diagnostic::new(format!(
                "`{}` is no version of OpenCL C; give 1.2, 2.0 or 3.0",
                self.version
            )));
        }
        let is_step =
            |step: &str| is_identifier(step) && (step == "crate" || !names::is_keyword(step));
        if !self.bindings.split("::").all(is_step) {
            return Err(Diagnostic::new(format!(
                "`{}` is no path of a crate or a module",
                self.bindings
            )));
        }
        let (head, options) = (self.head()?, format!("-cl-std=CL{version}"));
        let parsed = parse::parse(&self.source, &self.include_folders, &head, &options)?;
        // A device takes 1.2 by default. If PoCL 7.1 is told so, it has no functions for images.
        let options = if version == VERSIONS[0] { String::new() } else { options };
        let file = plan::origin::file_name(&self.source);
        let module =
            plan::kernels::plan(&parsed.declared, [&file, &parsed.text, &options, &self.bindings]);
        let mut warnings = parsed.warnings;
        if module.kernels.is_empty() && warnings.is_empty() {
            warnings.push(Diagnostic::new(format!("{} has no kernel", self.source.display())));
        }
        let kernels = parsed.declared.kernels.iter().map(|kernel| kernel.name.clone()).collect();
        Ok(KernelModule {
            text: emit::kernels::file(&module),
            files: parsed.files,
            kernels,
            warnings,
        })
    }

    /// For a build script: generates, writes `out`, and tells cargo of each file that was read and of any warning.
    pub fn build(&self, out: impl AsRef<Path>) -> Result<()> {
        let module = self.generate()?;
        module.write(out)?;
        // Cargo takes each line for an instruction.
        let one_line = |text: String| text.replace(['\n', '\r'], " ");
        for file in &module.files {
            println!("cargo:rerun-if-changed={}", one_line(file.display().to_string()));
        }
        module
            .warnings
            .iter()
            .for_each(|warning| println!("cargo:warning={}", one_line(warning.to_string())));
        Ok(())
    }

    /// The macros go into the source, so that no driver has to split options at spaces and quotes.
    fn head(&self) -> Result<String> {
        let mut head = String::from("#line 1 \"-D\"\n");
        for define in &self.defines {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            let is_one_line = !define.contains(char::is_control)
                && !define.contains("/*")
                && !define.trim_end().ends_with('\\');
            if !is_one_line || !is_identifier(name.split('(').next().unwrap_or_default()) {
                return Err(Diagnostic::new(format!(
                    "{define:?} is not `NAME` or `NAME=VALUE` on one line"
                )));
            }
            head += &format!("#define {name} {value}\n");
        }
        Ok(head)
    }
}

impl KernelModule {
    /// Whether `out` has this module already. It is an error if that file was not generated.
    pub fn is_written(&self, out: impl AsRef<Path>) -> Result<bool> {
        writer::single::is_up_to_date(out.as_ref(), &self.text)
    }

    /// Writes `out` unless it is up to date. It replaces only a file that was generated, and does so whole or not at all.
    pub fn write(&self, out: impl AsRef<Path>) -> Result<()> {
        writer::single::write(out.as_ref(), &self.text)
    }
}
