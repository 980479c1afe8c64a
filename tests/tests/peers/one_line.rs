//! Each line of the table in docs/migrating.md, from a git URL and outside the checkout.

use crate::published::{Project, dependency, program, source, with_drivers};
use clbind_testkit::{c_library, copy_folder, installed, manifest, need, root, run, write_files};
use std::{fs, path::Path, process::Command};

pub const SQUARES: &str = "[0, 1, 4, 9]\n";
pub const STATIC: [&str; 4] = ["static", "CL_VERSION_1_1", "CL_VERSION_1_2", "CL_VERSION_2_0"];

/// A repository with the checkout's manifests and stand-ins, as they are now. Cargo reads all manifests in it.
fn repository(folder: &Path) -> String {
    let listed = run(Command::new("git").current_dir(root()).args(["ls-files", "*Cargo.toml"]));
    for path in listed.succeeded().stdout.lines() {
        write_files(folder, &[(path, &fs::read_to_string(root().join(path)).unwrap())]);
    }
    copy_folder(&root().join("stand-ins"), &folder.join("stand-ins"));
    for command in ["init", "add .", "-c user.name=test -c user.email=test@localhost commit -m all"]
    {
        run(Command::new("git").current_dir(folder).args(command.split(' '))).succeeded();
    }
    format!("file://{}", folder.display())
}

/// The line that the manual gives for `binding`, such as `opencl3 0.9`.
fn line_for(binding: &str) -> String {
    let manual = fs::read_to_string(root().join("docs/migrating.md")).unwrap();
    let row = manual.lines().find(|line| line.starts_with('|') && line.contains(binding)).unwrap();
    row.split('`').find(|code| code.contains("git = ")).unwrap().to_owned()
}

#[test]
fn each_binding_runs_a_kernel_with_its_line() {
    need!(source("opencl-sys"));
    let folder = tempfile::tempdir().unwrap();
    let url = repository(&folder.path().join("clbind"));
    let as_gpu = folder.path().join("as_gpu.so");
    run(&mut need!(c_library("tests/tests/peers/programs/as_gpu.c", &as_gpu))).succeeded();
    let newest = [&STATIC[..], &["CL_ENABLE_BETA_EXTENSIONS"]].concat();
    for (binding, name, features, main) in [
        ("opencl3 0.12", "opencl3", &newest[..], "opencl3_kernel.rs"),
        ("opencl3 0.12", "opencl3", &["default"], "opencl3_kernel.rs"),
        ("cl3 0.12 ", "cl3@0.12", &STATIC, "cl3_kernel.rs"),
        ("opencl3 0.11", "opencl3@0.11", &["default"], "opencl3_kernel.rs"),
        ("cl3 0.11 ", "cl3@0.11", &STATIC, "cl3_kernel.rs"),
        ("opencl3 0.10", "opencl3@0.10", &["default"], "opencl3_kernel.rs"),
        ("opencl3 0.9", "opencl3@0.9", &["default"], "opencl3_kernel.rs"),
        ("rust-gpu-tools 0.7", "rust-gpu-tools", &["opencl"], "gpu_tools_kernel.rs"),
        ("ocl 0.19", "ocl", &[], "ocl_kernel.rs"),
    ] {
        let (project, line) = (Project { folder: folder.path().join("user") }, line_for(binding));
        let manifest = manifest("one-line", &dependency(name, features));
        let manifest = format!("{manifest}\n[patch.crates-io]\n{}\n", line.replace("URL", &url));
        _ = fs::remove_dir_all(&project.folder);
        write_files(&project.folder, &[("Cargo.toml", &manifest), ("src/main.rs", &program(main))]);
        let built = &project.build();
        let lock = fs::read_to_string(project.folder.join("Cargo.lock")).unwrap();
        assert!(lock.contains(&url) && !lock.contains("patch.unused"), "{binding}: {lock}");
        let mut command = need!(with_drivers(built, &need!(installed("vendors/pocl.icd"))));
        if name == "rust-gpu-tools" {
            command.env("LD_PRELOAD", &as_gpu).env("HOME", folder.path());
        }
        assert_eq!(run(&mut command).succeeded().stdout, SQUARES, "{binding}");
    }
}
