//! The checkout that a task works in, and the running of programs there.

use clbind_gen::registry::{Pin, Search, Source};
use std::{env, path::PathBuf, process::Command};

pub use xtask::interface::Result;

/// A checkout of clbind, and the places where its cl.xml is looked for.
pub struct Project {
    pub root: PathBuf,
    pub search: Search,
}

impl Project {
    pub fn pin_file(&self) -> PathBuf {
        self.root.join("registry").join("pin.toml")
    }

    pub fn pin(&self) -> Result<Pin> {
        Ok(Source::read(self.pin_file())?.parse_toml()?)
    }

    pub fn cargo(&self) -> Command {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.current_dir(&self.root);
        if self.search.offline {
            cargo.env("CARGO_NET_OFFLINE", "true");
        }
        cargo
    }
}

/// Runs a command with its output on our terminal. It is an error if the command fails.
pub fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().to_string_lossy().into_owned();
    match command.status().map_err(|error| format!("cannot run {program}: {error}"))? {
        status if status.success() => Ok(()),
        status => Err(format!("{program} failed ({status})").into()),
    }
}

/// Runs a command and returns what it prints.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|error| format!("cannot run {program}: {error}"))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => {
            Err(format!("{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim())
                .into())
        }
    }
}
