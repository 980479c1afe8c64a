//! `clbind-gen kernels`.

use crate::{arguments::refuse, warn};
use clap::{ArgMatches, Args};
use clbind_gen::{
    KernelModule, KernelSet, Kernels,
    registry::{Diagnostic, Result},
};
use std::path::PathBuf;

#[derive(Args)]
pub struct KernelArgs {
    /// The OpenCL C source; several files are one program
    #[arg(value_name = "FILE.cl", required = true)]
    sources: Vec<PathBuf>,
    /// A folder with files that it includes
    #[arg(short = 'I', value_name = "DIR")]
    include_folders: Vec<PathBuf>,
    /// The default of a macro, which the options of a build override
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// A macro that is undefined by default
    #[arg(short = 'U', value_name = "NAME")]
    undefines: Vec<String>,
    /// Starts one of several modules. It has the files, -I, -D and -U that follow, and those before the first module
    #[arg(long = "module", value_name = "NAME")]
    modules: Vec<String>,
    /// The version of OpenCL C: 1.2, 2.0, 3.0 or 3.1 [default: 1.2]
    #[arg(long, value_name = "X.Y")]
    cl_std: Option<String>,
    /// The crate or the module that has `owned` [default: clbind]
    #[arg(long, value_name = "PATH")]
    bindings: Option<String>,
    /// The file to write
    #[arg(long, value_name = "FILE.rs")]
    out: PathBuf,
    /// Write nothing, and fail if the file is not up to date
    #[arg(long)]
    check: bool,
}

/// `matches` tells the order of the arguments.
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

    /// The source of one module, whose arguments are at the places that it `has`.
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
