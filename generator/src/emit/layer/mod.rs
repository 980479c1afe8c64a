//! The modules `implement` and `layer`.

mod description;
mod functions;
mod methods;
mod tables;

pub use tables::dispatch_table;

use crate::plan::Plan;

pub fn files(plan: &Plan<'_>) -> Vec<(String, String)> {
    let Some(layer) = &plan.layer else { return Vec::new() };
    let files = [
        ("implement/mod.rs", tables::module(plan, layer)),
        ("implement/refusing.rs", functions::refusing(layer)),
        ("layer/mod.rs", methods::module(layer)),
        ("layer/passing.rs", methods::next(layer)),
        ("layer/entering.rs", functions::entering(layer)),
        ("layer/commands.rs", description::file(layer)),
    ];
    files.map(|(path, file)| (path.to_owned(), file.finish())).into()
}
