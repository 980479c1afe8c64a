//! `clbind-gen kernels`: turns its arguments into a module of typed kernels, and writes or checks that.

use crate::{
    arguments::{KernelArgs, refuse},
    messages::warn,
};
use clap::ArgMatches;
use clbind_gen::{
    KernelModule, KernelSet, Kernels,
    registry::{Diagnostic, Result},
};
use std::path::PathBuf;

/// Runs the subcommand, and returns what it prints. `matches` gives the order of the arguments, which decides their
/// module.
pub fn run(args: &KernelArgs, matches: &ArgMatches) -> Result<String> {
    let (module, out) = (args.generate(matches)?, args.out.display());
    warn(&module.warnings);
    if !args.check {
        module.write(&args.out)?;
    } else if !module.is_written(&args.out)? {
        return Err(Diagnostic::new(format!("{out} is not up to date")));
    }
    Ok(format!("{out}: kernels: {}\n", module.kernels.len()))
}

/// The values of an argument, each with its place on the command line.
fn placed<'a, T>(
    matches: &'a ArgMatches,
    id: &str,
    values: &'a [T],
) -> impl Iterator<Item = (usize, &'a T)> {
    matches.indices_of(id).into_iter().flatten().zip(values)
}

impl KernelArgs {
    fn generate(&self, matches: &ArgMatches) -> Result<KernelModule> {
        let starts = Vec::from_iter(placed(matches, "modules", &self.modules).map(|(at, _)| at));
        let kernels = |number: usize| {
            self.kernels(matches, |at| {
                [0, number].contains(&starts.partition_point(|start| *start < at))
            })
        };
        if starts.is_empty() {
            return kernels(0).generate();
        }
        let add =
            |set: KernelSet, (number, name): (usize, &String)| set.module(name, kernels(number));
        (1..).zip(&self.modules).fold(KernelSet::new(), add).generate()
    }

    /// The source and the options of one module. `has` tells whether a position on the command line belongs to it.
    fn kernels(&self, matches: &ArgMatches, has: impl Fn(usize) -> bool) -> Kernels {
        let paths =
            |id, paths| placed(matches, id, paths).filter(|(at, _)| has(*at)).map(|(_, path)| path);
        let mut sources = paths("sources", &self.sources);
        let first: &PathBuf = sources.next().unwrap_or_else(|| refuse("each module needs a file"));
        let mut kernels = sources.fold(Kernels::new(first), Kernels::file);
        kernels = paths("include_folders", &self.include_folders).fold(kernels, Kernels::include);
        let defines = placed(matches, "defines", &self.defines).map(|(at, text)| (at, text, true));
        let undefines =
            placed(matches, "undefines", &self.undefines).map(|(at, name)| (at, name, false));
        let mut macros = Vec::from_iter(defines.chain(undefines).filter(|(at, ..)| has(*at)));
        macros.sort();
        for (_, text, is_defined) in macros {
            kernels = if is_defined { kernels.define(text) } else { kernels.undefine(text) };
        }
        kernels.version = self.cl_std.clone().unwrap_or(kernels.version);
        kernels.bindings = self.bindings.clone().unwrap_or(kernels.bindings);
        kernels
    }
}
