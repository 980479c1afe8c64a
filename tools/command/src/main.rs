//! The command `clbind`.

#![warn(clippy::print_stderr, clippy::print_stdout)]

mod arguments;
mod check;
mod child;
mod loaders;
mod profile;
mod session;
mod signals;

use anyhow::{Context, Result};
use arguments::{Cli, Tool};
use clap::Parser;
use clbind_report::settings;
use session::Session;
use std::{
    fmt,
    fs::{self, File},
    io::{self, Write},
    path::{self, Path, PathBuf},
    process::{self, ExitStatus},
};

/// As with `env` and `timeout`, a failure of the command itself has a status that few programs use.
const FAILED: i32 = 125;

fn main() {
    let outcome = match Cli::parse().tool {
        Tool::Trace(arguments) => trace(arguments),
        Tool::Profile(arguments) => profile::run(&arguments),
        Tool::Check(arguments) => check::run(arguments),
        Tool::Rules => {
            _ = io::stdout().write_all(check::table().as_bytes());
            return;
        }
    };
    match outcome {
        Ok(status) => child::exit_like(status),
        Err(error) => {
            say(format_args!("{error:#}"));
            process::exit(error.downcast_ref().map_or(FAILED, child::Unstarted::status))
        }
    }
}

/// Unlike `eprintln!`, it does not panic when the reader has gone away.
fn say(message: fmt::Arguments<'_>) {
    _ = writeln!(io::stderr(), "clbind: {message}");
}

/// Outputs are made before the program runs, so that a bad path costs no run.
fn create(path: &Path) -> Result<File> {
    File::create(path).with_context(|| format!("cannot write {}", path.display()))
}

/// An empty file for the layers of all processes to append to, by a path that holds in any directory.
fn shared_output(path: Option<&Path>) -> Result<Option<PathBuf>> {
    path.map(|path| create(path).and_then(|_| Ok(path::absolute(path)?))).transpose()
}

fn trace(arguments: arguments::Trace) -> Result<ExitStatus> {
    let programs = arguments.save_programs.map(|folder| {
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        anyhow::Ok(path::absolute(folder)?)
    });
    let tool = settings::Trace {
        programs: programs.transpose()?,
        output: shared_output(arguments.run.output.as_deref())?,
        patterns: arguments.only,
        only_failures: arguments.failures,
        is_brief: arguments.brief,
        is_uncut: arguments.uncut,
        is_json: arguments.json,
    };
    Session::new(tool, &arguments.run)?.run(&arguments.run, || {})
}
