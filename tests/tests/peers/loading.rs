//! Programs on a stand-in where the OpenCL library is missing, or has only the symbols of OpenCL 1.2.

use crate::{
    one_line::{SQUARES, STATIC},
    published::{Project, Side, dependency, executables, program, source, with_drivers},
};
use clbind_testkit::{assert_mentions, commands_up_to, installed, need, root, run};
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// Builds with no folder in which the linker could find OpenCL.
fn built_without_sdk(project: &Project) -> Vec<PathBuf> {
    executables(project.cargo().env_remove("LIBRARY_PATH").arg("build"))
}

/// Makes `folder` hide any OpenCL of the system behind a library with `source`.
fn library(folder: &Path, source: &str) {
    fs::write(folder.join("library.c"), source).unwrap();
    for name in ["libOpenCL.so", "libOpenCL.so.1"] {
        let arguments = ["-shared", "-fPIC", "library.c", "-o", name];
        run(Command::new("cc").current_dir(folder).args(arguments)).succeeded();
    }
}

fn runs_with_and_without_opencl(program: &Path) {
    let needed = run(Command::new("readelf").arg("--dynamic").arg(program)).succeeded().stdout;
    assert!(needed.contains("libc.so") && !needed.contains("OpenCL"), "{needed}");
    let ran = run(&mut need!(with_drivers(program, &need!(installed("vendors"))))).succeeded();
    assert_eq!(ran.stdout, SQUARES);

    let nothing = tempfile::tempdir().unwrap();
    library(nothing.path(), "int unrelated;");
    let ran = run(Command::new(program).env("LD_LIBRARY_PATH", nothing.path()));
    assert!(ran.stderr.starts_with("Error: "), "{}", ran.stderr);
    assert!(
        ["-59", "CL_INVALID_OPERATION"].iter().any(|status| ran.stderr.contains(status)),
        "{}",
        ran.stderr
    );
}

#[test]
fn the_feature_loader_needs_no_sdk() {
    need!(source("ocl"));
    let programs = built_without_sdk(&Project { folder: root().join("tests/no-sdk") });
    assert_eq!(programs.len(), 2);
    programs.iter().for_each(|program| runs_with_and_without_opencl(program));

    // The feature reaches the sources that a neighbour has.
    for (binding, sys) in [("cl3@0.11", "opencl-sys@0.4"), ("cl3@0.12", "opencl-sys@0.5")] {
        let dependencies = dependency(binding, &STATIC) + &dependency(sys, &["loader"]);
        let (name, main) = (format!("feature-{binding}"), program("cl3_kernel.rs"));
        let project = need!(Project::program(&name, Side::StandIn, sys, &dependencies, &main));
        runs_with_and_without_opencl(&built_without_sdk(&project)[0]);
    }
}

#[test]
fn the_flag_loader_needs_no_sdk() {
    for (binding, features, sys, main) in [
        ("ocl", &[][..], "cl-sys", "ocl_kernel.rs"),
        ("cl3@0.11", &STATIC, "opencl-sys@0.4", "cl3_kernel.rs"),
    ] {
        let (name, dependencies) = (format!("flag-{binding}"), dependency(binding, features));
        let project =
            need!(Project::program(&name, Side::Loading, sys, &dependencies, &program(main)));
        runs_with_and_without_opencl(&built_without_sdk(&project)[0]);
    }
}

const NEWER_CALL: &str = "fn main() { unsafe {
    let (mut platform, mut status) = (std::ptr::null_mut(), 0);
    assert_eq!(SYS::clGetPlatformIDs(1, &mut platform, std::ptr::null_mut()), 0);
    assert_eq!(SYS::clRetainDevice(platform), 12);
    let queue = SYS::clCreateCommandQueueWithProperties(platform, platform, std::ptr::null(), &mut status);
    print!(\"{queue:?} {status}\");
} }";

/// A library that exports `names`. Its one platform claims OpenCL 3.0.
fn library_with(folder: &Path, names: BTreeSet<String>) {
    let mut source = String::from("#include <string.h>\n#include <stddef.h>\n");
    for name in names {
        source += &match &*name {
            "clGetPlatformIDs" => "int clGetPlatformIDs(int room, void **all, int *count) {
                static int one; if (all) *all = &one; if (count) *count = 1; return 0; }\n"
                .to_owned(),
            "clGetPlatformInfo" => {
                "int clGetPlatformInfo(void *of, int key, size_t room, char *text, size_t *size) {
                if (text) strcpy(text, \"OpenCL 3.0 \"); if (size) *size = 12; return 0; }\n"
                    .to_owned()
            }
            _ => format!("int {name}(void) {{ return 12; }}\n"),
        };
    }
    library(folder, &source);
}

#[test]
fn a_library_of_opencl_1_2_links_and_a_newer_call_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    library_with(folder.path(), need!(commands_up_to("1.2")));
    for (sys, own, features) in [
        ("opencl-sys", "opencl_sys", &STATIC[..]),
        ("opencl-sys@0.2", "opencl_sys", &STATIC[1..]),
        ("cl-sys", "cl_sys", &["default", "opencl_version_2_0"]),
    ] {
        let (name, main) = (format!("old-{sys}"), NEWER_CALL.replace("SYS", own));
        let ran = |side| {
            let project = Project::program(&name, side, sys, &dependency(sys, features), &main)?;
            let mut cargo = project.cargo();
            cargo.env("LIBRARY_PATH", folder.path()).env("LD_LIBRARY_PATH", folder.path());
            clbind_testkit::Need::Ok(run(cargo.arg("run")))
        };
        assert_mentions(
            &need!(ran(Side::Original)).stderr,
            &["undefined", "clCreateCommandQueueWithProperties"],
        );
        assert_eq!(need!(ran(Side::StandIn)).succeeded().stdout, "0x0 -59");
    }
}
