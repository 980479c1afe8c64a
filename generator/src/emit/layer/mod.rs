//! The modules `implement` and `layer`.

mod description;
mod functions;
mod methods;
mod records;
mod tables;

pub use tables::dispatch_table;

use super::file::Source;
use crate::plan::Plan;

pub fn files<'a>(plan: &'a Plan<'_>) -> Vec<Source<'a>> {
    let Some(layer) = &plan.layer else { return Vec::new() };
    let mut files = vec![
        Source::new("layer/commands/mod.rs", || description::file(layer)),
        Source::new("layer/mod.rs", || methods::module(layer)),
        Source::new("layer/entering.rs", || functions::entering(layer)),
        Source::new("layer/passing.rs", || methods::next(layer)),
        Source::new("implement/refusing.rs", || functions::refusing(layer)),
        Source::new("implement/mod.rs", || tables::module(plan, layer)),
        Source::new("layer/arguments.rs", || methods::arguments(layer)),
    ];
    files.extend(records::modules(layer).into_iter().map(|module| {
        Source::new(format!("layer/commands/{module}.rs"), move || records::file(layer, module))
    }));
    files
}
