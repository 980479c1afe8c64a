//! Clean debug builds of a program that prints one constant.

use crate::measure::{cost, medians, ratio_row};
use clbind_testkit::{manifest, root, run, snapshot, stand_in, write_files};
use std::{fs, path::Path, process::Command};
use tempfile::TempDir;

/// Returns a function that builds the program from nothing, and gives the seconds.
fn program(dependency: &str, constant: &str) -> impl Fn() -> f64 + use<> {
    let project = tempfile::tempdir().unwrap();
    let source = format!("fn main() {{ println!(\"{{}}\", {constant}); }}");
    write_files(
        project.path(),
        &[("Cargo.toml", &manifest("hello", dependency)), ("src/main.rs", &source)],
    );
    run(Command::new(env!("CARGO")).current_dir(&project).arg("fetch")).succeeded();
    move || {
        let mut cargo = Command::new(env!("CARGO"));
        // Cargo builds no published dependency incrementally, but would build ours so, by its path.
        cargo.current_dir(&project).env("CARGO_INCREMENTAL", "0").env("CARGO_TARGET_DIR", "target");
        let seconds = cost(cargo.args(["build", "--quiet", "--offline"])).seconds;
        fs::remove_dir_all(project.path().join("target")).unwrap();
        seconds
    }
}

/// `source` with `loop {}` for the body of each function, but for those that constants or types depend on.
fn without_bodies(source: &str) -> String {
    let (mut text, mut lines) = (String::new(), source.split_inclusive('\n'));
    let mut indent = None;
    while let Some(line) = lines.next() {
        text += line;
        let code = line.trim();
        if !code.starts_with("//") && code.split(' ').any(|word| word == "fn") {
            let is_needed = code.contains("const ") || code.contains("-> impl");
            indent = (!is_needed).then(|| line.len() - line.trim_start().len());
        }
        if let Some(indent) =
            indent.take_if(|_| code.ends_with(['{', ';'])).filter(|_| code.ends_with('{'))
        {
            let end = format!("{}}}\n", " ".repeat(indent));
            text.extend(["loop {}\n", lines.find(|line| *line == end).unwrap()]);
        }
    }
    text
}

/// The crate with its whole interface and next to no code: the least that any tuning could leave.
fn interface_alone() -> TempDir {
    let copy = tempfile::tempdir().unwrap();
    for (path, bytes) in snapshot(&root().join("generated")) {
        let text = String::from_utf8(bytes).unwrap();
        let text = if path.ends_with(".rs") {
            without_bodies(&text).replace("#![no_std]", "#![no_std] #![allow(warnings)]")
        } else {
            text
        };
        write_files(copy.path(), &[(&path, &text)]);
    }
    copy
}

/// A hello program on each stand-in, beside the same on the original.
pub fn stand_ins() {
    const STATIC: &str = r#"features = ["static", "CL_VERSION_1_1", "CL_VERSION_1_2", "CL_VERSION_2_0", "CL_VERSION_2_1",
        "CL_VERSION_2_2", "CL_VERSION_3_0", "cl_khr_command_buffer", "cl_khr_semaphore", "cl_intel_unified_shared_memory"]"#;
    for (figure, name, version, features) in [
        ("opencl-sys", "opencl-sys", "0.6.5", "features = []"),
        ("opencl-sys with functions", "opencl-sys", "0.6.5", STATIC),
        ("cl-sys", "cl-sys", "0.4.3", "features = []"),
    ] {
        let dependency = format!("[dependencies.{name}]\nversion = \"={version}\"\n{features}\n");
        let patched = format!(
            "{dependency}[patch.crates-io]\n{name} = {{ path = {:?} }}",
            stand_in(name).unwrap()
        );
        let constant = format!("{}::CL_DEVICE_NAME", name.replace('-', "_"));
        let contenders: [&dyn Fn() -> f64; 2] =
            [&program(&patched, &constant), &program(&dependency, &constant)];
        let [ours, original] = medians(11, contenders, |seconds| *seconds);
        ratio_row(&format!("Build, stand-in for {figure}"), "s", ours, ("the original", original));
    }
}

pub fn report() {
    let (generated, interface) = (root().join("generated"), interface_alone());
    let ours = |path: &Path, features: &[&str]| {
        program(
            &format!("clbind = {{ path = {path:?}, features = {features:?} }}"),
            "clbind::sys::CL_DEVICE_NAME",
        )
    };
    let everything = ["core_api", "all-extensions", "experimental", "loader"];
    let contenders: [&dyn Fn() -> f64; 7] = [
        &ours(&generated, &[]),
        &ours(interface.path(), &[]),
        &program("bytemuck = \"1.14\"", "bytemuck::cast::<u8, i8>(1)"),
        &program("opencl-sys = \"=0.6.5\"", "opencl_sys::CL_DEVICE_NAME"),
        &ours(&generated, &everything),
        &ours(interface.path(), &everything),
        &program("cl3 = \"=0.13.2\"", "cl3::device::CL_DEVICE_NAME"),
    ];
    let [default, interface, bytemuck, opencl_sys, whole, whole_interface, cl3] =
        medians(15, contenders, |seconds| *seconds);
    let peer = ("opencl-sys", opencl_sys);
    ratio_row("Build, default features", "s", default, peer);
    ratio_row("The same with empty function bodies", "s", interface, peer);
    ratio_row("The same with bytemuck alone", "s", bytemuck, peer);
    ratio_row("Build, core, all extensions and loader", "s", whole, ("cl3", cl3));
    ratio_row("The same with empty function bodies", "s", whole_interface, ("cl3", cl3));
}
