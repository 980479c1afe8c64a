//! The libraries under test, and the programs that load them.

use clbind_testkit::{Need, Ran, installed, root, run, run_traced, system};
use clbind_tests::drivers;
use std::{path::Path, process::Command};
use tempfile::TempDir;

pub const DRIVER: &str = "examples/libdriver.so";
pub const PROBING: &str = "examples/libprobing_layer.so";

/// The number of platforms, behind the pinned loader, which knows of layers.
pub fn platforms() -> Need<usize> {
    installed("lib")?;
    Ok(drivers::platforms()?.len())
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

/// As [`run_traced`], without the time, the process and the thread that start each line.
pub fn logged(command: &mut Command, layers: &[&Path]) -> (Ran, String) {
    let (ran, log) = run_traced(command, layers);
    (ran, log.lines().flat_map(|line| [without_lead(line), "\n"]).collect())
}

pub fn without_lead(line: &str) -> &str {
    line.splitn(3, ' ').last().unwrap()
}
