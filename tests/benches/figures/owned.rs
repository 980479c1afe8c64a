//! The same work on PoCL through `owned`, ocl and opencl3. It is a program of its own, since ocl links OpenCL.

use crate::{
    builds::{OCL, OPENCL3},
    measure::Row,
};
use clbind_testkit::{clbind_dependency, installed, manifest, root, run, write_files};
use std::{path::Path, process::Command};

/// Runs a program that uses `turns`, and returns each figure with the times of its contenders.
pub fn times(project: &Path, dependencies: &str, main: &str) -> Vec<(String, Vec<f64>)> {
    let files = [
        ("Cargo.toml", &*manifest("calls", dependencies)),
        ("src/main.rs", main),
        ("src/turns.rs", include_str!("programs/turns.rs")),
    ];
    write_files(project, &files);
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(project).env("CARGO_TARGET_DIR", root().join("target/scratch"));
    cargo.env("LIBRARY_PATH", installed("lib").unwrap()).args(["run", "--quiet", "--release"]);
    let figure = |line: &str| {
        let (figure, times) = line.split_once(": ").unwrap();
        (figure.to_owned(), times.split(' ').map(|time| time.parse().unwrap()).collect())
    };
    run(&mut cargo).succeeded().stdout.lines().map(figure).collect()
}

pub fn report() {
    let project = tempfile::tempdir().unwrap();
    let dependencies = clbind_dependency(&["owned"]) + OCL + OPENCL3;
    let main = include_str!("programs/owned_calls.rs");
    for (figure, times) in times(project.path(), &dependencies, main) {
        let peer = if times[1] < times[2] { ("ocl", times[1]) } else { ("opencl3", times[2]) };
        Row::ratio(&format!("`owned` on PoCL, {figure}"), "ns", times[0], peer).within(1.3);
    }
}
