//! The command line. The doc comments on options and subcommands are the text of `--help`.

use clap::{Args, Parser, Subcommand, builder::PossibleValuesParser};
use clbind_report::rules;
use std::{ffi::OsString, path::PathBuf};

/// Shows what any OpenCL program does, where its time goes, and what it does wrong.
#[derive(Parser)]
#[command(name = "clbind", version)]
pub struct Cli {
    #[command(subcommand)]
    pub tool: Tool,
}

/// The subcommands.
#[derive(Subcommand)]
pub enum Tool {
    /// Logs each call, with its objects by name
    Trace(TraceArgs),
    /// Prints the time of each device, kernel, transfer, build and call at the end, and what stands out
    Profile(ProfileArgs),
    /// Explains the program's mistakes; the exit status is 1 if it has an error and would be 0
    Check(CheckArgs),
    /// Lists the devices with their numbers for CLBIND_DEVICE, the loader, and each driver that gives no device
    Devices {
        /// Write JSON
        #[arg(long)]
        json: bool,
    },
    /// Lists the rules of `check`
    Rules,
    /// Says what a status, a constant, a command, a type or an extension means
    Explain {
        /// Such as -52, 0x1002 or clEnqueueReadBuffer
        #[arg(value_name = "NAME_OR_NUMBER", allow_hyphen_values = true)]
        name: String,
    },
}

/// The arguments that all tools share: the program, and how to run it.
#[derive(Args)]
pub struct RunArgs {
    /// Write to this file, and not to standard error
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Emulate cl_khr_semaphore on the platforms that lack it
    #[arg(long)]
    pub semaphores: bool,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    pub program: Vec<OsString>,
}

/// The arguments of `clbind trace`.
#[derive(Args)]
pub struct TraceArgs {
    /// Show only the calls that fail
    #[arg(long)]
    pub failures: bool,
    /// Show only the commands that match, such as 'clEnqueue*'; several are separated by commas
    #[arg(long, value_name = "PATTERN", value_delimiter = ',')]
    pub only: Vec<String>,
    /// Leave out the line with which each call starts
    #[arg(long)]
    pub brief: bool,
    /// Show long arrays and texts whole
    #[arg(long)]
    pub uncut: bool,
    /// Write JSON Lines, with values uncut
    #[arg(long)]
    pub json: bool,
    /// Save each program's source, options and build log in this folder
    #[arg(long, value_name = "DIR")]
    pub save_programs: Option<PathBuf>,
    #[command(flatten)]
    pub run: RunArgs,
}

/// The arguments of `clbind profile`.
#[derive(Args)]
pub struct ProfileArgs {
    /// Also write a trace that Perfetto opens
    #[arg(long, value_name = "FILE")]
    pub timeline: Option<PathBuf>,
    /// Write the tables as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub run: RunArgs,
}

/// The arguments of `clbind check`.
#[derive(Args)]
pub struct CheckArgs {
    /// Silence this rule; several are separated by commas
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = PossibleValuesParser::new(rules::names()), hide_possible_values = true)]
    pub allow: Vec<String>,
    /// Silence what this file lists; each finding offers a line for it
    #[arg(long, value_name = "FILE")]
    pub suppressions: Vec<PathBuf>,
    /// Let a warning fail the run, as an error does
    #[arg(long)]
    pub deny_warnings: bool,
    /// Also find kernels that write out of bounds, and wait for each command so that a late failure names it
    #[arg(long)]
    pub kernels: bool,
    /// Write JSON Lines
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub run: RunArgs,
}
