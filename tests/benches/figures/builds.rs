//! Clean debug builds of a program that prints one constant.

use crate::measure::{Row, cost, medians};
use clbind_testkit::{clbind_dependency, manifest, run, stand_in, write_files};
use std::{fs, process::Command};

/// Returns a function that builds the program from nothing, and gives the seconds.
fn program(dependency: &str, constant: &str) -> impl Fn() -> f64 + use<> {
    let project = tempfile::tempdir().unwrap();
    let source = format!("fn main() {{ println!(\"{{}}\", {constant}); }}");
    let manifest = manifest("hello", dependency);
    write_files(project.path(), &[("Cargo.toml", &manifest), ("src/main.rs", &source)]);
    run(Command::new(env!("CARGO")).current_dir(&project).arg("fetch")).succeeded();
    move || {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(&project).env("CARGO_TARGET_DIR", "target");
        // Cargo neither lints a published dependency nor builds it incrementally, but would do both for ours, by its path.
        cargo.env("CARGO_INCREMENTAL", "0").env("RUSTFLAGS", "--cap-lints=allow");
        let seconds = cost(cargo.args(["build", "--quiet", "--offline"])).seconds;
        fs::remove_dir_all(project.path().join("target")).unwrap();
        seconds
    }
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
        let path = stand_in(name).unwrap();
        let patched = format!("{dependency}[patch.crates-io]\n{name} = {{ path = {path:?} }}");
        let constant = format!("{}::CL_DEVICE_NAME", name.replace('-', "_"));
        let contenders: [&dyn Fn() -> f64; 2] =
            [&program(&patched, &constant), &program(&dependency, &constant)];
        let [ours, original] = medians(11, contenders, |seconds| *seconds);
        Row::ratio(&format!("Build, stand-in for {figure}"), "s", ours, ("the original", original))
            .print();
    }
}

fn ours(features: &[&str]) -> impl Fn() -> f64 + use<> {
    program(&clbind_dependency(features), "clbind::sys::CL_DEVICE_NAME")
}

pub const OCL: &str = "ocl = \"=0.19.7\"\n";
pub const OPENCL3: &str = "opencl3 = \"=0.12.4\"\n";

pub fn owned() {
    let contenders: [&dyn Fn() -> f64; 3] = [
        &ours(&["owned"]),
        &program(OCL, "ocl::ffi::CL_DEVICE_NAME"),
        &program(OPENCL3, "opencl3::device::CL_DEVICE_NAME"),
    ];
    let [ours, ocl, opencl3] = medians(21, contenders, |seconds| *seconds);
    Row::ratio("Build with `owned`", "s", ours, ("ocl", ocl)).within(0.35);
    Row::ratio("Build with `owned`", "s", ours, ("opencl3", opencl3)).within(0.55);
}

pub fn report() {
    let contenders: [&dyn Fn() -> f64; 4] = [
        &ours(&[]),
        &program("opencl-sys = \"=0.6.5\"", "opencl_sys::CL_DEVICE_NAME"),
        &ours(&["core_api", "all-extensions", "experimental", "loader"]),
        &program("cl3 = \"=0.13.2\"", "cl3::device::CL_DEVICE_NAME"),
    ];
    let [default, opencl_sys, whole, cl3] = medians(15, contenders, |seconds| *seconds);
    Row::ratio("Build, default features", "s", default, ("opencl-sys", opencl_sys)).within(0.6);
    Row::ratio("Build, core, all extensions and loader", "s", whole, ("cl3", cl3)).within(0.45);
}
