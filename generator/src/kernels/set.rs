//! Several modules of typed kernels that are generated together.

use super::options::{KernelModule, Kernels};
use crate::{emit, names, plan};
use clbind_registry::{Diagnostic, Result, c::is_identifier};
use std::path::Path;

/// Several modules of typed kernels in one Rust file. Feature `kernels`.
///
/// A struct that is the same in several of them is one type. Modules of the same files are variants: their programs
/// have a trait in common, for generic code.
#[derive(Clone, Debug, Default)]
pub struct KernelSet {
    modules: Vec<(String, Kernels)>,
}

impl KernelSet {
    /// A set with no module.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a module of this name.
    #[must_use]
    pub fn module(mut self, name: &str, kernels: Kernels) -> Self {
        self.modules.push((name.to_owned(), kernels));
        self
    }

    /// Reads the sources as [`Kernels::generate`] does.
    pub fn generate(&self) -> Result<KernelModule> {
        self.check()?;
        let read = |(name, kernels): &(String, Kernels)| {
            kernels
                .read()
                .map_err(|error| Diagnostic::new(format!("in the module `{name}`:\n{error}")))
        };
        let sources = self.modules.iter().map(read).collect::<Result<Vec<_>>>()?;
        let members = self.modules.iter().zip(&sources).map(|((name, kernels), source)| {
            plan::kernels::set::Member {
                name,
                sources: kernels.sources(),
                module: plan::kernels::plan(&source.declared, &source.embedded, &kernels.bindings),
            }
        });
        let text = emit::kernels::set::file(&plan::kernels::set::plan(members.collect()));
        Ok(KernelModule::of(text, &sources))
    }

    /// For a build script, as [`Kernels::build`].
    pub fn build(&self, out: impl AsRef<Path>) -> Result<()> {
        self.generate()?.build(out.as_ref())
    }

    fn check(&self) -> Result<()> {
        let (_, first) =
            self.modules.first().ok_or_else(|| Diagnostic::new("the set has no module"))?;
        for (place, (name, kernels)) in self.modules.iter().enumerate() {
            let cause = if !is_identifier(name) || names::is_keyword(name) || name == "generated" {
                "cannot be the name of a module"
            } else if self.modules[..place].iter().any(|(earlier, _)| earlier == name) {
                "is the name of two modules"
            } else if kernels.bindings != first.bindings {
                "has other bindings than the first module"
            } else {
                continue;
            };
            return Err(Diagnostic::new(format!("`{name}` {cause}")));
        }
        Ok(())
    }
}
