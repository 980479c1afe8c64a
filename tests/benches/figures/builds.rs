//! Clean debug builds of a program that prints one constant.

use crate::measure::{cost, medians, ratio_row};
use clbind_testkit::{manifest, root, run, write_files};
use std::{fs, process::Command};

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

pub fn report() {
    let ours = |features: &[&str]| {
        let dependency = format!(
            "clbind = {{ path = {:?}, features = {features:?} }}",
            root().join("generated")
        );
        program(&dependency, "clbind::sys::CL_DEVICE_NAME")
    };
    let contenders: [&dyn Fn() -> f64; 4] = [
        &ours(&[]),
        &program("opencl-sys = \"=0.6.5\"", "opencl_sys::CL_DEVICE_NAME"),
        &ours(&["core_api", "all-extensions", "experimental", "loader"]),
        &program("cl3 = \"=0.13.2\"", "cl3::device::CL_DEVICE_NAME"),
    ];
    let [default, opencl_sys, whole, cl3] = medians(15, contenders, |seconds| *seconds);
    ratio_row("Build, default features", "s", default, ("opencl-sys", opencl_sys), 0.5);
    ratio_row("Build, core, all extensions and loader", "s", whole, ("cl3", cl3), 0.4);
}
