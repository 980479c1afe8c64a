//! The same work on PoCL through `owned`, ocl and opencl3. It is a program of its own, since ocl links OpenCL.

use crate::{
    builds::{OCL, OPENCL3, clbind},
    measure::Row,
};
use clbind_testkit::{installed, manifest, root, run, write_files};
use std::process::Command;

pub fn report() {
    let (project, dependencies) =
        (tempfile::tempdir().unwrap(), clbind(&["owned"]) + OCL + OPENCL3);
    let files = [
        ("Cargo.toml", &*manifest("calls", &dependencies)),
        ("src/main.rs", include_str!("programs/owned_calls.rs")),
    ];
    write_files(project.path(), &files);
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(&project).env("CARGO_TARGET_DIR", root().join("target/scratch"));
    cargo.env("LIBRARY_PATH", installed("lib").unwrap()).args(["run", "--quiet", "--release"]);
    for line in run(&mut cargo).succeeded().stdout.lines() {
        let (figure, times) = line.split_once(": ").unwrap();
        let times = Vec::from_iter(times.split(' ').map(|time| time.parse::<f64>().unwrap()));
        let peer = if times[1] < times[2] { ("ocl", times[1]) } else { ("opencl3", times[2]) };
        Row::ratio(&format!("`owned` on PoCL, {figure}"), "ns", times[0], peer).within(1.);
    }
}
