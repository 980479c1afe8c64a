#![doc = include_str!("../README.md")]

mod emit;
mod input;
mod names;
mod plan;
mod selection;
mod support;
mod writer;

pub use clbind_registry as registry;
pub use input::Input;
pub use selection::{Package, Selection};
pub use writer::Changes;

use clbind_registry::{Diagnostic, Result};
use std::{collections::BTreeMap, fmt, path::Path};

/// Generated files that are not yet written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The text of each file, by its path below the output folder.
    pub files: BTreeMap<String, String>,
    /// What was left out or left raw.
    pub warnings: Vec<Diagnostic>,
    /// How much was generated.
    pub summary: Summary,
}

/// How much was generated.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// Extensions, with those that the selected ones depend on.
    pub extensions: usize,
    /// Commands in function tables.
    pub commands: usize,
    /// Those of them that have a wrapper.
    pub wrapped: usize,
    /// Constants and macros.
    pub constants: usize,
    /// Typed query keys.
    pub queries: usize,
}

/// Generates the selection and all that it depends on. The same input gives the same bytes.
///
/// It is an error if the selection names an overlay or a registry that `input` was loaded without.
pub fn generate(input: &Input, selection: &Selection) -> Result<Output> {
    input.check_loaded(selection)?;
    let plan = plan::Plan::new(input, selection)?;
    Ok(Output { files: emit::files(&plan)?, summary: plan.summary(), warnings: plan.warnings })
}

impl Output {
    /// Finds what writing to `folder` would change, and writes nothing. It is an error if a file
    /// that was not generated is in the way.
    pub fn compare<'a>(&'a self, folder: &Path) -> Result<Changes<'a>> {
        Changes::find(&self.files, folder)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { extensions, commands, wrapped, constants, queries } = self;
        write!(
            f,
            "extensions: {extensions}, commands: {commands} ({wrapped} wrapped), constants and macros: {constants}, typed queries: {queries}"
        )
    }
}
