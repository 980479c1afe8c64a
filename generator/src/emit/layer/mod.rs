//! Writes the modules `implement` and `layer`, with which users write drivers and layers.

mod description;
mod functions;
mod methods;
mod records;
mod tables;

pub use tables::dispatch_table;

use super::file::RustFile;
use crate::plan::Plan;

pub fn files<'a>(plan: &'a Plan<'_>) -> Vec<RustFile<'a>> {
    let Some(layer) = &plan.layer else { return Vec::new() };
    let mut files = vec![
        RustFile::new("layer/commands/mod.rs", || description::file(layer)),
        RustFile::new("layer/mod.rs", || methods::module(layer)),
        RustFile::new("layer/entering.rs", || functions::entering(layer)),
        RustFile::new("layer/passing.rs", || methods::next(layer)),
        RustFile::new("implement/refusing.rs", || functions::refusing(layer)),
        RustFile::new("implement/mod.rs", || tables::module(plan, layer)),
        RustFile::new("layer/arguments.rs", || methods::arguments(layer)),
    ];
    files.extend(records::modules(layer).into_iter().map(|module| {
        RustFile::new(format!("layer/commands/{module}.rs"), move || records::file(layer, module))
    }));
    files
}
