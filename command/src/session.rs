//! One run of a program under a tool's layer.

use crate::{arguments::Run, child, loaders::Loaders, say};
use anyhow::{Context, Result, bail};
use clbind_observe::process::now;
use clbind_report::settings::{Settings, Tool};
use std::{
    env::{
        self,
        consts::{DLL_PREFIX, DLL_SUFFIX},
    },
    path::PathBuf,
    process::{Command, ExitStatus},
};
use tempfile::TempDir;

const LAYERS: &str = "OPENCL_LAYERS";

pub struct Session<T> {
    pub settings: Settings<T>,
    _folder: TempDir,
}

impl<T: Tool> Session<T> {
    pub fn new(tool: T) -> Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("clbind-")
            .tempdir()
            .context("cannot make a temporary folder")?;
        Ok(Self {
            settings: Settings { folder: folder.path().to_owned(), start: now(), tool },
            _folder: folder,
        })
    }

    /// `meanwhile` is called now and then while the program runs.
    pub fn run(&self, run: &Run, mut meanwhile: impl FnMut()) -> Result<ExitStatus> {
        let mut command = Command::new(&run.program[0]);
        command.args(&run.program[1..]);
        command.env(Settings::<T>::variable(), serde_json::to_string(&self.settings)?);
        // The last is nearest to the program, so the tool sees what the program does, and every layer the emulation.
        let mut layers =
            Vec::from_iter(run.semaphores.then(|| layer("semaphore_layer")).transpose()?);
        let (theirs, own) = (env::var_os(LAYERS).unwrap_or_default(), layer(T::NAME)?);
        for path in env::split_paths(&theirs).filter(|path| !path.as_os_str().is_empty()) {
            // A layer can run only once in a process.
            if path != own && !layers.contains(&path) {
                layers.push(path);
            }
        }
        layers.push(own);
        command.env(
            LAYERS,
            env::join_paths(layers).context("a loader cannot take the path of the layers")?,
        );

        let mut loaders = Loaders::default();
        let status = child::run(&mut command, |id| {
            if !self.settings.were_taken_up() {
                loaders.look_into(id);
            }
            meanwhile();
        })?;
        if !self.settings.were_taken_up() {
            say(format_args!(
                "the program never loaded the layer, so nothing was seen. {}",
                loaders.likely_cause()
            ));
        }
        Ok(status)
    }
}

/// The layers are installed beside `bin`, or built beside the command.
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
