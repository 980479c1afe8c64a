//! Where the build scripts send the linker on Windows. The originals ask about the host, so they are compiled as if
//! it were Windows; the stand-ins ask cargo about the target.

use crate::published::{Project, Side, dependency, source};
use clbind_testkit::{assert_mentions, installed, need, root, run, stand_in};
use std::{fs, process::Command};

const VARIABLES: [&str; 5] =
    ["OPENCL_PATH", "OPENCL_ROOT", "INTELOCLSDKROOT", "AMDAPPSDKROOT", "CUDA_PATH"];

#[test]
fn the_linker_is_sent_where_the_originals_send_it() {
    let folder = tempfile::tempdir().unwrap();
    let compiled = |name: &str, text: String| {
        fs::write(folder.path().join("build.rs"), text).unwrap();
        let arguments = ["--edition=2021", "build.rs", "-o", name];
        run(Command::new("rustc").current_dir(&folder).args(arguments)).succeeded();
        folder.path().join(name)
    };
    for (name, script) in [
        ("opencl-sys", "build.rs"),
        ("opencl-sys@0.4", "build.rs"),
        ("opencl-sys@0.2", "windows-sdk/build.rs"),
        ("cl-sys", "windows-sdk/build.rs"),
    ] {
        let ours =
            compiled("ours", fs::read_to_string(need!(stand_in(name)).join(script)).unwrap());
        for arch in ["x86_64", "x86"] {
            let text = fs::read_to_string(need!(source(name)).join("build.rs"))
                .unwrap()
                .replace("cfg!(windows)", "true");
            let is_64_bit = (arch == "x86_64").to_string();
            let original =
                compiled("original", text.replace("cfg!(target_arch = \"x86_64\")", &is_64_bit));
            for subset in 0..1 << VARIABLES.len() {
                let folders = |script, target: &str| {
                    let set =
                        VARIABLES.iter().enumerate().filter(|(bit, _)| subset >> bit & 1 == 1);
                    let mut command = Command::new(script);
                    command
                        .env_clear()
                        .envs(set.map(|(_, name)| (name, format!("/sdk of/{name}"))));
                    let printed = run(command.env(target, "").env("CARGO_CFG_TARGET_ARCH", arch))
                        .succeeded()
                        .stdout;
                    printed
                        .lines()
                        .filter(|line| line.contains("link-search"))
                        .map(str::to_owned)
                        .collect::<Vec<_>>()
                };
                let expected = folders(&original, "CARGO_CFG_WINDOWS");
                assert!(subset < 16 || !expected.is_empty());
                assert_eq!(folders(&ours, "CARGO_CFG_WINDOWS"), expected);
                assert_eq!(folders(&ours, "CARGO_CFG_UNIX"), [""; 0]);
            }
        }
    }
}

#[test]
fn the_folder_reaches_a_program_for_windows() {
    let rust = need!(installed("rust/bin"));
    for name in ["opencl-sys", "opencl-sys@0.5", "opencl-sys@0.4", "opencl-sys@0.2", "cl-sys"] {
        let title = format!("windows-{name}");
        let dependencies = dependency(name, &[]);
        let project =
            need!(Project::program(&title, Side::StandIn, name, &dependencies, "fn main() {}"));
        let mut cargo = Command::new(rust.join("cargo"));
        cargo
            .current_dir(&project.folder)
            .env("RUSTC", rust.join("rustc"))
            .env("CARGO_TARGET_DIR", root().join("target/oldest"));
        let sdk = tempfile::tempdir().unwrap();
        let log = run(cargo
            .args(["check", "--verbose", "--target=x86_64-pc-windows-msvc"])
            .env("CUDA_PATH", sdk.path()))
        .succeeded()
        .stderr;
        let program = log
            .lines()
            .find(|line| line.contains("--crate-type bin") && line.contains("src/main.rs"))
            .unwrap();
        assert_mentions(program, &[&format!("-L native={}/lib/x64", sdk.path().display())]);
    }
}
