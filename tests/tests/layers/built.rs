//! The libraries under test, and the programs that load them.

use clbind::{Library, core_api};
pub use clbind_testkit::{CHILD, built as library, child};
use clbind_testkit::{INSTALL, Need, Ran, installed, root, run, system};
use std::{env, fs, path::Path, process::Command};
use tempfile::TempDir;

pub const TRACE: &str = "libclbind_trace.so";
pub const SEMAPHORE: &str = "libclbind_semaphore_layer.so";
pub const DRIVER: &str = "examples/libdriver.so";
pub const PROBING: &str = "examples/libprobing_layer.so";

/// The number of platforms, behind the pinned loader, which knows of layers.
pub fn platforms() -> Need<usize> {
    installed("lib")?;
    let library = Library::open().map_err(|_| format!("there is no OpenCL library; {INSTALL}"))?;
    let platforms = core_api::Functions::new(&library).get_platform_ids();
    platforms.map(|all| all.len()).map_err(|_| format!("there is no OpenCL driver; {INSTALL}"))
}

pub fn clinfo() -> Need<Command> {
    Ok(Command::new(installed("pocl/bin/clinfo")?))
}

/// A program of this folder, and the folder that it is built in. It links the loader only if it calls it.
pub fn c_program(source: &str) -> Need<(Command, TempDir)> {
    let (folder, mut compiler) = (tempfile::tempdir().unwrap(), Command::new(system("cc")?));
    compiler
        .current_dir(&folder)
        .arg(root().join("tests/tests/layers").join(source))
        .arg("-I")
        .arg(installed("pocl/include")?);
    compiler.args(["-pthread", "-ldl", "-Wl,--as-needed", "-lOpenCL", "-L"]).arg(installed("lib")?);
    run(&mut compiler).succeeded();
    let mut program = Command::new(folder.path().join("a.out"));
    program.env("LD_LIBRARY_PATH", installed("lib")?);
    Ok((program, folder))
}

/// The last of `layers` is nearest to the program.
pub fn under<'a>(command: &'a mut Command, layers: &[&Path]) -> &'a mut Command {
    command.env("OPENCL_LAYERS", env::join_paths(layers).unwrap())
}

/// Runs a program under `layers`, of which one is the tracer, and returns the log too.
pub fn logged_whole(command: &mut Command, layers: &[&Path]) -> (Ran, String) {
    let log = tempfile::NamedTempFile::new().unwrap();
    let ran = run(under(command, layers).env("CLBIND_TRACE", log.path()));
    (ran, fs::read_to_string(log).unwrap())
}

/// The same, without the time, the process and the thread that start each line.
pub fn logged(command: &mut Command, layers: &[&Path]) -> (Ran, String) {
    let (ran, log) = logged_whole(command, layers);
    (ran, log.lines().flat_map(|line| [without_lead(line), "\n"]).collect())
}

pub fn without_lead(line: &str) -> &str {
    line.splitn(3, ' ').last().unwrap()
}
