//! The command line of `clbind-gen`, and the loading of the files that it names.

use clap::{Args, CommandFactory, Parser, Subcommand, error::ErrorKind};
use clbind_gen::{
    Input, Selection,
    registry::{Diagnostic, Pin, Result, Search, Source},
};
use etcetera::BaseStrategy;
use std::{env, path::PathBuf};

/// Generates Rust bindings for any part of OpenCL from the Khronos registry (cl.xml).
#[derive(Parser)]
#[command(version, subcommand_negates_reqs = true, arg_required_else_help = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub registry: RegistryArgs,
    #[command(flatten)]
    pub selection: SelectionArgs,
    #[command(flatten)]
    pub output: OutputArgs,
}

/// The subcommands. Without one, bindings are generated.
#[derive(Subcommand)]
pub enum Command {
    /// Lists the extensions with their revision, status and commands
    List(RegistryArgs),
    /// Lists the built-in profiles of stand-ins, or prints one as a start for your own
    Profiles {
        /// The profile to print
        name: Option<PathBuf>,
    },
    /// Prints the model as JSON, for generators in other languages; all of it unless a part is selected
    Export {
        #[command(flatten)]
        registry: RegistryArgs,
        #[command(flatten)]
        selection: SelectionArgs,
    },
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
    /// Writes a Rust module with a typed method for each kernel of an OpenCL C source; needs libclang
    Kernels(KernelArgs),
}

/// The options that say which registry files are read.
#[derive(Args)]
pub struct RegistryArgs {
    /// Any release of cl.xml [default: the pinned one, from CL_XML, the cache or the network]
    #[arg(long, value_name = "FILE")]
    pub registry: Option<PathBuf>,
    /// A further file in the registry's format, such as a vendor's extension
    #[arg(long, value_name = "FILE")]
    pub extra_registry: Vec<PathBuf>,
    /// Never download
    #[arg(long, global = true)]
    pub offline: bool,
}

/// The options that say which parts of OpenCL are wanted.
#[derive(Args, Default, PartialEq)]
pub struct SelectionArgs {
    /// An extension, with or without `cl_`, in any letter case
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub extension: Vec<String>,
    /// The core API up to this version
    #[arg(long, value_name = "X.Y")]
    pub core: Option<String>,
    /// The whole registry
    #[arg(long)]
    pub all: bool,
    /// A selection file, to which the other flags add
    #[arg(long, value_name = "FILE")]
    pub selection: Option<PathBuf>,
    /// A further overlay file
    #[arg(long, value_name = "FILE")]
    pub overlay: Vec<PathBuf>,
}

/// The options that say where the bindings go, and what they include.
#[derive(Args, Default, PartialEq)]
pub struct OutputArgs {
    /// The folder to write to
    #[arg(long, value_name = "DIR", required = true)]
    pub out: Option<PathBuf>,
    /// Write a stand-in for another -sys crate: a name that `profiles` lists, or a profile of your own
    #[arg(long, value_name = "NAME|FILE", conflicts_with_all = [
        "extension", "core", "all", "selection", "name", "module", "include", "sys_only", "link",
        "names", "std", "layer", "owned",
    ])]
    pub profile: Option<PathBuf>,
    /// The crate's name [default: the folder's]
    #[arg(long)]
    pub name: Option<String>,
    /// Write a module for an existing crate, not a crate
    #[arg(long)]
    pub module: bool,
    /// Write a module whose mod.rs can be given to `include!`
    #[arg(long)]
    pub include: bool,
    /// Write `sys` alone, which has no dependency
    #[arg(long)]
    pub sys_only: bool,
    /// Include `Library::open`, or make a stand-in open OpenCL at run time; needs libloading
    #[arg(long)]
    pub loader: bool,
    /// Include `Library::linked`, which links the OpenCL library
    #[arg(long)]
    pub link: bool,
    /// Include the module `names`, which prints values by name
    #[arg(long)]
    pub names: bool,
    /// Include the module `fd`, which needs std
    #[arg(long)]
    pub std: bool,
    /// Include the modules `implement` and `layer`, for writing drivers and layers
    #[arg(long)]
    pub layer: bool,
    /// Include the module `owned`, a safe binding whose types own their objects, and what it needs
    #[arg(long)]
    pub owned: bool,
    /// Write nothing, and fail if the folder is not up to date
    #[arg(long)]
    pub check: bool,
}

/// The options of the subcommand `kernels`.
#[derive(Args)]
pub struct KernelArgs {
    /// The OpenCL C source; several files are one program
    #[arg(value_name = "FILE.cl", required = true)]
    pub sources: Vec<PathBuf>,
    /// A folder with files that it includes
    #[arg(short = 'I', value_name = "DIR")]
    pub include_folders: Vec<PathBuf>,
    /// The default of a macro, which the options of a build override
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// A macro that is undefined by default
    #[arg(short = 'U', value_name = "NAME")]
    pub undefines: Vec<String>,
    /// Starts one of several modules. It has the files, -I, -D and -U that follow, and those before the first module
    #[arg(long = "module", value_name = "NAME")]
    pub modules: Vec<String>,
    /// The version of OpenCL C: 1.2, 2.0, 3.0 or 3.1 [default: 1.2]
    #[arg(long, value_name = "X.Y")]
    pub cl_std: Option<String>,
    /// The crate or the module that has `owned` [default: clbind]
    #[arg(long, value_name = "PATH")]
    pub bindings: Option<String>,
    /// The file to write
    #[arg(long, value_name = "FILE.rs")]
    pub out: PathBuf,
    /// Write nothing, and fail if the file is not up to date
    #[arg(long)]
    pub check: bool,
}

pub fn refuse(message: &str) -> ! {
    Cli::command().error(ErrorKind::ArgumentConflict, message).exit()
}

fn once<T>(option: &str, earlier: Option<T>, later: Option<T>) -> Option<T> {
    if earlier.is_some() && later.is_some() {
        refuse(&format!("{option} is given twice"));
    }
    earlier.or(later)
}

/// Whether the pinned registry is written to the cache once it is found.
#[derive(PartialEq)]
pub enum Cache {
    Filled,
    Untouched,
}

impl RegistryArgs {
    /// The options before a command's name, and those after it.
    pub fn and(mut self, later: Self) -> Self {
        self.extra_registry.extend(later.extra_registry);
        let registry = once("--registry", self.registry, later.registry);
        Self { registry, offline: self.offline || later.offline, ..self }
    }

    pub fn load(&self, selection: &mut Selection, cache: Cache) -> Result<Input> {
        selection.extra_registries.extend_from_slice(&self.extra_registry);
        if let Some(path) = &self.registry {
            return Input::load(Source::read(path)?, selection);
        }
        let pin = Pin::builtin()?;
        let here = env::current_dir().unwrap_or_default();
        let mut search =
            Search::new(here.ancestors().find(|folder| folder.join("registry/pin.toml").is_file()));
        search.cache = search.cache.or_else(|| {
            let folder = etcetera::choose_base_strategy().ok()?.cache_dir();
            Some(folder.join("clbind").join(&pin.tag).join("cl.xml"))
        });
        search.offline |= self.offline;
        search.read_only = cache == Cache::Untouched;
        let hint =
            |error| Diagnostic::new(format!("{error}\nOr name any release with --registry."));
        Input::load(pin.find(&search).map_err(hint)?, selection)
    }
}

impl SelectionArgs {
    /// The options before a command's name, and those after it.
    pub fn and(self, later: Self) -> Self {
        Self {
            extension: [self.extension, later.extension].concat(),
            core: once("--core", self.core, later.core),
            all: self.all || later.all,
            selection: once("--selection", self.selection, later.selection),
            overlay: [self.overlay, later.overlay].concat(),
        }
    }

    pub fn read(self) -> Result<Selection> {
        let mut selection =
            self.selection.as_deref().map(Selection::read).transpose()?.unwrap_or_default();
        selection.extensions.extend(self.extension);
        selection.overlays.extend(self.overlay);
        selection.core = self.core.or(selection.core);
        selection.all |= self.all;
        Ok(selection)
    }
}
