//! The command under each ICD loader, and with programs that open and close one.

use crate::programs::*;
use clbind_testkit::{Need, assert_mentions, installed, need, root, run, system};
use std::{env, ffi::OsString, path::PathBuf, process::Command};

/// The values of `LD_LIBRARY_PATH` for ocl-icd and for Khronos's loader, whose build needs Intel's libraries.
fn loaders() -> Need<[OsString; 2]> {
    let khronos = installed("khronos/libOpenCL.so.1")?.with_file_name("");
    Ok([installed("lib")?.into(), env::join_paths([khronos, installed("intel/lib")?]).unwrap()])
}

fn with_plug_in(
    arguments: &str,
    function: &str,
    turns: &str,
) -> Need<(Command, tempfile::TempDir)> {
    let folder = tempfile::tempdir().unwrap();
    let [host, library]: [PathBuf; 2] =
        ["host", "libplug_in.so"].map(|name| folder.path().join(name));
    let compile = |output| {
        let mut compiler = Command::new(system("cc")?);
        compiler.arg(root().join("tests/tests/tools/plug_in.c")).arg("-o").arg(output);
        Need::Ok(compiler)
    };
    run(compile(&host)?.arg("-ldl")).succeeded();
    let mut compiler = compile(&library)?;
    compiler
        .args(["-DPLUG_IN", "-shared", "-fPIC", "-lOpenCL", "-I"])
        .arg(installed("pocl/include")?);
    run(compiler.arg("-L").arg(installed("lib")?)).succeeded();
    let mut command = clbind("pocl", arguments)?;
    command.args([host, library]).args([function, turns]);
    Ok((command, folder))
}

#[test]
fn each_tool_works_under_each_loader_and_sees_a_child() {
    let (timed, mistakes) = (need!(program("timed")), need!(program("mistakes")));
    for loader in need!(loaders()) {
        for (tool, child, code, seen) in [
            ("trace", format!("{} work", timed.display()), 0, "> clEnqueueNDRangeKernel("),
            ("profile", format!("{} work", timed.display()), 0, "kernel \"slow\""),
            ("check", format!("{} race wrong", mistakes.display()), 1, "error[race]"),
        ] {
            let mut command = need!(case("pocl", &format!("{tool} --semaphores"), "timed parent"));
            let ran = run(command.env("LD_LIBRARY_PATH", &loader).env("CHILD", child));
            assert_mentions(&ran.stderr, &[seen]);
            assert_eq!(ran.code, Some(code), "{tool} {loader:?}");
        }
    }
}

#[test]
fn a_plug_in_may_be_closed_while_its_kernel_runs() {
    for loader in need!(loaders()) {
        let (mut command, _folder) = need!(with_plug_in("profile", "leave", "1"));
        let ran = run(command.env("LD_LIBRARY_PATH", loader)).succeeded();
        assert_mentions(&ran.stderr, &["clEnqueueTask"]);
    }
}

#[test]
fn calls_that_bypass_the_checker_cause_no_error() {
    for loader in need!(loaders()) {
        let (mut command, _folder) = need!(with_plug_in("check --allow leak", "extend", "2"));
        let ran = run(command.env("LD_LIBRARY_PATH", loader)).succeeded();
        // This shows that some calls did bypass it.
        assert_mentions(&ran.stderr, &["warning[", "-handle]"]);
    }
}
