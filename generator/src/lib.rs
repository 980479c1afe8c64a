#![doc = include_str!("../README.md")]

mod emit;
mod export;
mod input;
#[cfg(feature = "kernels")]
mod kernels;
mod names;
mod plan;
mod profile;
mod report;
mod scope;
mod selection;
mod summary;
mod support;
mod writer;

pub use clbind_registry as registry;
pub use export::export;
pub use input::Input;
#[cfg(feature = "kernels")]
pub use kernels::{
    options::{KernelModule, Kernels},
    set::KernelSet,
};
pub use profile::Profile;
pub use selection::{Package, Selection};
pub use summary::Summary;
pub use writer::Changes;

use clbind_registry::{Diagnostic, Result};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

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

/// Generates the selection and all that it depends on. The same input gives the same bytes.
///
/// It is an error if the selection names an overlay or a registry that `input` was loaded without.
pub fn generate(input: &Input, selection: &Selection) -> Result<Output> {
    input.check_loaded(selection)?;
    let plan = plan::Plan::new(input, selection)?;
    Ok(Output { files: emit::files(&plan), summary: plan.summary(), warnings: plan.warnings })
}

/// Generates a crate that can take the place of the one that `profile` describes.
pub fn stand_in(input: &Input, profile: &Profile) -> Result<Output> {
    let plan = plan::stand_in::StandIn::new(input, profile)?;
    let files = emit::stand_in::files(&plan);
    Ok(Output { files, summary: plan.summary, warnings: plan.warnings })
}

/// Generates a stand-in for each profile, in a folder named after its crate and its series, such as
/// `opencl-sys-0.6`. Of the crates whose sources would be the same, one has them and the others re-export it.
///
/// The summary is the first crate's. It is an error if two profiles are for one series of one crate.
pub fn stand_ins(input: &Input, profiles: &[Profile]) -> Result<Output> {
    let plans = profiles.iter().map(|profile| plan::stand_in::StandIn::new(input, profile));
    let plans = plans.collect::<Result<Vec<_>>>()?;
    let mut folders = BTreeSet::new();
    if let Some(plan) = plans.iter().find(|plan| !folders.insert(plan.package.folder())) {
        return Err(Diagnostic::new(format!("two profiles are for {}", plan.package.folder())));
    }
    let warnings = report::without_repeats(plans.iter().flat_map(|plan| &plan.warnings));
    let first = plans.first().ok_or_else(|| Diagnostic::new("there is no profile"))?;
    Ok(Output { files: emit::stand_in::side_by_side(&plans), summary: first.summary, warnings })
}

impl Output {
    /// Finds what writing to `folder` would change, and writes nothing. It is an error if a file
    /// that was not generated is in the way.
    pub fn compare<'a>(&'a self, folder: &Path) -> Result<Changes<'a>> {
        Changes::find(&self.files, folder)
    }
}
