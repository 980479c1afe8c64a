//! The `clbind-gen` command.

#![warn(clippy::print_stderr, clippy::print_stdout)]

mod arguments;
mod kernels;
mod list;
mod messages;

use arguments::{Cache, Cli, Command, OutputArgs, RegistryArgs, SelectionArgs, refuse};
use clap::{CommandFactory, FromArgMatches};
use clbind_gen::{
    Input, Profile, Selection,
    registry::{Diagnostic, Result, Source, diff::Diff},
};
use messages::{complain, warn};
use std::{
    io::{self, Write},
    path::Path,
    process::ExitCode,
};

fn main() -> ExitCode {
    const MISPLACED: &str = "the options of generating do not go with a command";
    let matches = Cli::command().get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let has_registry = cli.registry.registry.is_some() || !cli.registry.extra_registry.is_empty();
    let outcome = match cli.command {
        None => generate(&cli.registry, cli.selection, cli.output),
        Some(_) if cli.output != OutputArgs::default() => refuse(MISPLACED),
        Some(Command::Export { registry, selection }) => {
            export(&cli.registry.and(registry), cli.selection.and(selection))
        }
        Some(_) if cli.selection != SelectionArgs::default() => refuse(MISPLACED),
        Some(Command::List(own)) => {
            let input = cli.registry.and(own).load(&mut Selection::default(), Cache::Filled);
            input.map(|input| list::list(input.model()))
        }
        Some(Command::Diff { .. }) if has_registry => {
            refuse("`diff` takes its two registries as arguments")
        }
        Some(Command::Kernels(_)) if has_registry => refuse("`kernels` reads no registry"),
        Some(Command::Profiles { .. }) if has_registry => refuse("`profiles` reads no registry"),
        Some(Command::Profiles { name: None }) => list::profiles(),
        Some(Command::Profiles { name: Some(name) }) => {
            Profile::find(&name).map(|profile| profile.text().to_owned())
        }
        Some(Command::Kernels(args)) => {
            kernels::run(&args, matches.subcommand_matches("kernels").unwrap_or(&matches))
        }
        Some(Command::Diff { old, new, json }) => diff(&old, &new).map(|diff| {
            if json {
                serde_json::to_string_pretty(&diff).expect("a diff is plain data") + "\n"
            } else {
                diff.to_string()
            }
        }),
    };
    match outcome.map(|text| io::stdout().write_all(text.as_bytes())) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        // A reader such as `head` has seen enough.
        Ok(Err(error)) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
        Ok(Err(error)) => complain(format_args!("error: cannot print: {error}")),
        Err(error) => complain(format_args!("error: {error}")),
    }
    ExitCode::FAILURE
}

fn export(registry: &RegistryArgs, selection: SelectionArgs) -> Result<String> {
    let mut selection = selection.read()?;
    let input = registry.load(&mut selection, Cache::Filled)?;
    let (export, warnings) = clbind_gen::export(&input, &selection)?;
    warn(&warnings);
    Ok(serde_json::to_string_pretty(&export).expect("an export is plain data") + "\n")
}

fn generate(registry: &RegistryArgs, selection: SelectionArgs, args: OutputArgs) -> Result<String> {
    let (out, mut selection) = (args.out.expect("clap requires it"), selection.read()?);
    selection.module |= args.module;
    selection.include |= args.include;
    selection.sys_only |= args.sys_only;
    selection.loader |= args.loader;
    selection.link |= args.link;
    selection.names |= args.names;
    selection.std |= args.std;
    selection.layer |= args.layer;
    selection.owned |= args.owned;
    selection.package.name = args.name.or(selection.package.name).or_else(|| crate_name(&out));
    let profile = args.profile.as_deref().map(Profile::find).transpose()?;
    let cache = if args.check { Cache::Untouched } else { Cache::Filled };
    let input = registry.load(&mut selection, cache)?;
    let output = match profile {
        Some(profile) => clbind_gen::stand_in(&input, &profile.loader(args.loader)),
        None => clbind_gen::generate(&input, &selection),
    }?;
    let changes = output.compare(&out)?;
    if args.check && !changes.is_empty() {
        return Err(Diagnostic::new(format!("{} is not up to date:\n{changes}", out.display())));
    }
    changes.apply()?;
    warn(&output.warnings);
    let (written, removed) = changes.counts();
    let (summary, out) = (output.summary, out.display());
    Ok(format!("{summary}\n{out}: {written} files written, {removed} removed\n"))
}

/// The folder's name, in the characters that a crate's may have.
fn crate_name(folder: &Path) -> Option<String> {
    let name = folder.file_name()?.to_string_lossy();
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    let name = name.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
    (!name.is_empty()).then(|| name.to_owned())
}

fn diff(old: &Path, new: &Path) -> Result<Diff> {
    let load = |path| Input::load(Source::read(path)?, &Selection::default());
    let (old, new) = (load(old)?, load(new)?);
    for defect in
        [&old, &new].into_iter().flat_map(|input| input.model().registry().defects.values())
    {
        complain(format_args!("warning: {defect}; it is compared as if it were absent"));
    }
    Ok(Diff::between(old.model(), new.model()))
}
