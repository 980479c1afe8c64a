//! The command `clbind`, which runs an OpenCL program under the tracer, the profiler or the checker.

#![warn(clippy::print_stderr, clippy::print_stdout, clippy::undocumented_unsafe_blocks)]

mod arguments;
mod check;
mod child;
mod devices;
mod explain;
mod loaders;
mod output;
mod profile;
mod session;
mod signals;

use anyhow::{Context, Result};
use arguments::{Cli, Tool, TraceArgs};
use clap::Parser;
use clbind_report::settings::TraceSettings;
use output::{print, print_message, shared_output};
use session::Session;
use std::{
    fs, path,
    process::{self, ExitStatus},
};

fn main() {
    let outcome = match Cli::parse().tool {
        Tool::Trace(arguments) => trace(arguments),
        Tool::Profile(arguments) => profile::run(&arguments),
        Tool::Check(arguments) => check::run(arguments),
        Tool::Devices { json: true } => return print(&format!("{:#}\n", devices::survey())),
        Tool::Devices { json: false } => return print(&devices::text(&devices::survey())),
        Tool::Rules => return print(&check::table()),
        Tool::Explain { name } => match explain::text(&name) {
            Ok(text) => return print(&text),
            Err(error) => {
                print_message(format_args!("{error}"));
                process::exit(1)
            }
        },
    };
    match outcome {
        Ok(status) => child::exit_like(status),
        Err(error) => {
            print_message(format_args!("{error:#}"));
            process::exit(error.downcast_ref().map_or(child::FAILED, child::SpawnError::status))
        }
    }
}

fn trace(arguments: TraceArgs) -> Result<ExitStatus> {
    let programs = arguments.save_programs.map(|folder| {
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        anyhow::Ok(path::absolute(folder)?)
    });
    let tool = TraceSettings {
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
