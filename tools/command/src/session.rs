//! One run of a program under a tool's layer.

use crate::{
    arguments::RunArgs,
    child,
    loaders::{self, Loaders},
    output::print_message,
};
use anyhow::{Context, Result, bail};
use clbind_observe::process::now;
use clbind_report::{
    remote_flag::FlagListener,
    settings::{LAYERS, Settings, ToolSettings},
};
use std::{
    env::{
        self,
        consts::{DLL_PREFIX, DLL_SUFFIX},
    },
    fs::Permissions,
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    process::{Command, ExitStatus},
};
use tempfile::TempDir;

/// One run of a program: the layer's settings, and the temporary folder and the socket that they refer to.
pub struct Session<T> {
    pub settings: Settings<T>,
    /// Tells whether any process has loaded the layer.
    pub loaded: FlagListener,
    /// When the program was started, by `now`.
    pub started: u64,
    _folder: TempDir,
}

impl<T: ToolSettings> Session<T> {
    pub fn new(tool: T, run: &RunArgs) -> Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("clbind-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .context("cannot make a temporary folder")?;
        let loaded = FlagListener::new().context("cannot make a socket")?;
        let settings = Settings {
            folder: folder.path().to_owned(),
            start: now(),
            layers: layers(T::NAME, run)?,
            loaded: loaded.flag.clone(),
            tool,
        };
        Ok(Self { started: settings.start, settings, loaded, _folder: folder })
    }

    /// Runs the program to its end, and calls `meanwhile` now and then. It warns if the layer was never loaded.
    pub fn run(&mut self, run: &RunArgs, mut meanwhile: impl FnMut()) -> Result<ExitStatus> {
        let mut command = Command::new(&run.program[0]);
        command.args(&run.program[1..]).env(LAYERS, &self.settings.layers);
        command.env(Settings::<T>::variable(), serde_json::to_string(&self.settings)?);
        loaders::replace(&mut command, &self.settings.folder)
            .context("cannot replace the OpenCL loader")?;
        let mut loaders = Loaders::default();
        self.started = now();
        let status = child::run(&mut command, |id| {
            if !self.loaded.is_set() {
                loaders.scan_process(id);
            }
            meanwhile();
        })?;
        if !self.loaded.is_set() {
            print_message(format_args!(
                "the program never loaded the layer, so nothing was seen. {}",
                loaders.likely_cause()
            ));
        }
        Ok(status)
    }
}

/// The value for `OPENCL_LAYERS`: the semaphore emulation, the user's own layers, then the tool. The last is nearest to
/// the program. So the tool sees the program's own calls, and all layers can use the emulation.
fn layers(tool: &str, run: &RunArgs) -> Result<String> {
    let mut layers = Vec::from_iter(run.semaphores.then(|| layer("semaphore_layer")).transpose()?);
    let (theirs, own) = (env::var_os(LAYERS).unwrap_or_default(), layer(tool)?);
    for path in env::split_paths(&theirs).filter(|path| !path.as_os_str().is_empty()) {
        // A layer can run only once in a process.
        if path != own && !layers.contains(&path) {
            layers.push(path);
        }
    }
    layers.push(own);
    let joined = env::join_paths(layers).context("a loader cannot take the path of the layers")?;
    joined.into_string().ok().context("the path of a layer is not UTF-8")
}

/// The path of a layer's library: in `lib/clbind` of an installation, or beside the command in a build.
fn layer(name: &str) -> Result<PathBuf> {
    let (command, file) = (env::current_exe()?, format!("{DLL_PREFIX}clbind_{name}{DLL_SUFFIX}"));
    let prefix = command.ancestors().nth(2).unwrap_or(&command);
    let places = [prefix.join("lib/clbind").join(&file), command.with_file_name(file)];
    match places.iter().find(|path| path.exists()) {
        Some(path) => Ok(path.clone()),
        None => bail!(
            "{} is missing; `cargo xtask install` installs the command with its layers",
            places[0].display()
        ),
    }
}
