//! The `clbind-gen` command.

#![warn(clippy::print_stderr, clippy::print_stdout)]

use clap::{Args, CommandFactory, Parser, Subcommand, error::ErrorKind};
use clbind_gen::{
    Input, Selection,
    registry::{Definition, Diagnostic, Interface, Model, Pin, Result, Search, Source, diff::Diff},
};
use etcetera::BaseStrategy;
use std::{
    env, fmt,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

/// Generates Rust bindings for any part of OpenCL from the Khronos registry (cl.xml).
#[derive(Parser)]
#[command(version, subcommand_negates_reqs = true, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    registry: RegistryArgs,
    #[command(flatten)]
    generate: GenerateArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Lists the extensions with their revision, status and commands
    List(RegistryArgs),
    /// Reports what differs between two registries, and what that breaks
    Diff {
        /// The older cl.xml
        old: PathBuf,
        /// The newer cl.xml
        new: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
struct RegistryArgs {
    /// Any release of cl.xml [default: the pinned one, from CL_XML, the cache or the network]
    #[arg(long, value_name = "FILE")]
    registry: Option<PathBuf>,
    /// A further file in the registry's format, such as a vendor's extension
    #[arg(long, value_name = "FILE")]
    extra_registry: Vec<PathBuf>,
    /// Never download
    #[arg(long, global = true)]
    offline: bool,
}

#[derive(Args, Default, PartialEq)]
struct GenerateArgs {
    /// An extension, with or without `cl_`, in any letter case
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    extension: Vec<String>,
    /// The core API up to this version
    #[arg(long, value_name = "X.Y")]
    core: Option<String>,
    /// The whole registry
    #[arg(long)]
    all: bool,
    /// A selection file, to which the other flags add
    #[arg(long, value_name = "FILE")]
    selection: Option<PathBuf>,
    /// A further overlay file
    #[arg(long, value_name = "FILE")]
    overlay: Vec<PathBuf>,
    /// The folder to write to
    #[arg(long, value_name = "DIR", required = true)]
    out: Option<PathBuf>,
    /// The crate's name [default: the folder's]
    #[arg(long)]
    name: Option<String>,
    /// Write a module for an existing crate, not a crate
    #[arg(long)]
    module: bool,
    /// Include `Library::open`, which needs libloading
    #[arg(long)]
    loader: bool,
    /// Include `Library::linked`, which links the OpenCL library
    #[arg(long)]
    link: bool,
    /// Write nothing, and fail if the folder is not up to date
    #[arg(long)]
    check: bool,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let refuse = |message| Cli::command().error(ErrorKind::ArgumentConflict, message).exit();
    let outcome = match cli.command {
        None => generate(&cli.registry, cli.generate),
        Some(_) if cli.generate != GenerateArgs::default() => {
            refuse("the options of generating do not go with a command")
        }
        Some(Command::List(own)) if own.registry.is_some() && cli.registry.registry.is_some() => {
            refuse("--registry is given twice")
        }
        Some(Command::List(own)) => cli
            .registry
            .and(own)
            .load(&mut Selection::default(), false)
            .map(|input| list(input.model())),
        Some(Command::Diff { .. })
            if cli.registry.registry.is_some() || !cli.registry.extra_registry.is_empty() =>
        {
            refuse("`diff` takes its two registries as arguments")
        }
        Some(Command::Diff { old, new, json }) => diff(&old, &new, json),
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

/// Unlike `eprintln!`, it does not panic when the reader has gone away.
fn complain(message: fmt::Arguments<'_>) {
    _ = writeln!(io::stderr(), "{message}");
}

impl RegistryArgs {
    /// The options before a command's name, and those after it.
    fn and(mut self, later: Self) -> Self {
        self.extra_registry.extend(later.extra_registry);
        Self {
            registry: later.registry.or(self.registry),
            offline: self.offline || later.offline,
            ..self
        }
    }

    fn load(&self, selection: &mut Selection, read_only: bool) -> Result<Input> {
        selection.extra_registries.extend_from_slice(&self.extra_registry);
        if let Some(path) = &self.registry {
            return Input::load(Source::read(path)?, selection);
        }
        let pin = Pin::builtin()?;
        let here = env::current_dir().unwrap_or_default();
        let mut search =
            Search::new(here.ancestors().find(|folder| folder.join("registry/pin.toml").is_file()));
        search.cache = search.cache.or_else(|| {
            Some(
                etcetera::choose_base_strategy()
                    .ok()?
                    .cache_dir()
                    .join("clbind")
                    .join(&pin.tag)
                    .join("cl.xml"),
            )
        });
        search.offline |= self.offline;
        search.read_only = read_only;
        let hint =
            |error| Diagnostic::new(format!("{error}\nOr name any release with --registry."));
        Input::load(pin.find(&search).map_err(hint)?, selection)
    }
}

fn generate(registry: &RegistryArgs, args: GenerateArgs) -> Result<String> {
    let out = args.out.expect("clap requires it");
    let mut selection =
        args.selection.as_deref().map(Selection::read).transpose()?.unwrap_or_default();
    selection.extensions.extend(args.extension);
    selection.overlays.extend(args.overlay);
    selection.core = args.core.or(selection.core);
    selection.all |= args.all;
    selection.module |= args.module;
    selection.loader |= args.loader;
    selection.link |= args.link;
    selection.package.name = args.name.or(selection.package.name).or_else(|| crate_name(&out));
    let input = registry.load(&mut selection, args.check)?;
    let output = clbind_gen::generate(&input, &selection)?;
    let changes = output.compare(&out)?;
    if args.check && !changes.is_empty() {
        return Err(Diagnostic::new(format!("{} is not up to date:\n{changes}", out.display())));
    }
    changes.apply()?;
    output.warnings.iter().for_each(|warning| complain(format_args!("warning: {warning}")));
    let (written, removed) = changes.counts();
    Ok(format!(
        "{}\n{}: {written} files written, {removed} removed\n",
        output.summary,
        out.display()
    ))
}

/// The folder's name, in the characters that a crate's may have.
fn crate_name(folder: &Path) -> Option<String> {
    let name = folder
        .file_name()?
        .to_string_lossy()
        .replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    Some(name.trim_start_matches(|c: char| !c.is_ascii_alphabetic()).to_owned())
        .filter(|name| !name.is_empty())
}

fn list(model: &Model) -> String {
    let registry = model.registry();
    let mut extensions: Vec<&Interface> = registry
        .extensions()
        .filter(|extension| !registry.defects.contains_key(&extension.name))
        .collect();
    extensions.sort_by_key(|extension| extension.name.to_lowercase());
    let width = extensions.iter().map(|extension| extension.name.len()).max().unwrap_or(0);
    let row = |[name, revision, status, commands]: [&str; 4]| {
        format!("{name:width$}  {revision:8}  {status:12}  {commands}").trim_end().to_owned() + "\n"
    };
    let mut text = row(["EXTENSION", "REVISION", "STATUS", "COMMANDS"]);
    for extension in extensions {
        let status = match extension {
            Interface { experimental: true, .. } => "experimental",
            Interface { obsoleted_by: Some(_), .. } => "obsolete",
            Interface { promoted_to: Some(_), .. } => "promoted",
            Interface { ratified: true, .. } => "ratified",
            _ => "stable",
        };
        let is_command = |name: &&str| {
            registry
                .items
                .get(*name)
                .is_some_and(|item| matches!(item.definition, Definition::Command(_)))
        };
        let commands: Vec<&str> =
            extension.requires.iter().map(|item| item.name.as_str()).filter(is_command).collect();
        let revision = extension.revision.map_or("-".to_owned(), |revision| revision.to_string());
        text += &row([&extension.name, &revision, status, &commands.join(" ")]);
    }
    text
}

fn diff(old: &Path, new: &Path, json: bool) -> Result<String> {
    let load = |path| Input::load(Source::read(path)?, &Selection::default());
    let (old, new) = (load(old)?, load(new)?);
    for defect in
        [&old, &new].into_iter().flat_map(|input| input.model().registry().defects.values())
    {
        complain(format_args!("warning: {defect}; it is compared as if it were absent"));
    }
    let diff = Diff::between(old.model(), new.model());
    Ok(if json {
        serde_json::to_string_pretty(&diff).expect("a diff is plain data") + "\n"
    } else {
        diff.to_string()
    })
}
