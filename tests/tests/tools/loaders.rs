//! The command under each ICD loader, and with programs that open and close one.

use crate::programs::*;
use clbind_testkit::{Need, assert_mentions, installed, need, root, run, system, write_files};
use std::{env, ffi::OsString, fs, os::unix::fs::PermissionsExt, process::Command};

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
    let [host, library] = ["host", "libplug_in.so"].map(|name| folder.path().join(name));
    let compile = |output| {
        let mut compiler = Command::new(system("cc")?);
        compiler.arg(root().join("tests/tests/tools/plug_in.c")).arg("-o").arg(output);
        Need::Ok(compiler)
    };
    run(compile(&host)?.arg("-ldl")).succeeded();
    compile_with_opencl(compile(&library)?.args(["-DPLUG_IN", "-shared", "-fPIC"]))?;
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

/// A folder with a loader that knows no layers and no platform, as `libOpenCL.so.1` and `libOpenCL.so`. It also has two
/// programs that list platforms: `linked`, which names that folder, and `opening`, which opens the second name.
fn with_old_loader() -> Need<tempfile::TempDir> {
    let folder = tempfile::tempdir().unwrap();
    let rpath = format!("-Wl,--disable-new-dtags,-rpath,{}", folder.path().display());
    let opening = "#include <dlfcn.h>\nint main(void) { int n, (*f)(int, void *, int *) = \
                   dlsym(dlopen(\"libOpenCL.so\", RTLD_NOW), \"clGetPlatformIDs\"); return !!f(0, 0, &n); }";
    for (source, arguments) in [
        (
            "int clGetPlatformIDs(void) { return -1001; }",
            &["-shared", "-Wl,-soname,libOpenCL.so.1", "-olibOpenCL.so.1"][..],
        ),
        (
            "int clGetPlatformIDs(int, void *, int *); int main(void) { int n; return !!clGetPlatformIDs(0, 0, &n); }",
            &["libOpenCL.so.1", &rpath, "-olinked"],
        ),
        (opening, &["-ldl", "-oopening"]),
    ] {
        fs::write(folder.path().join("source.c"), source).unwrap();
        run(Command::new(system("cc")?).current_dir(&folder).arg("source.c").args(arguments))
            .succeeded();
    }
    std::os::unix::fs::symlink("libOpenCL.so.1", folder.path().join("libOpenCL.so")).unwrap();
    Ok(folder)
}

#[test]
fn a_loader_without_layers_is_replaced_in_one_line() {
    let (old, good) = (need!(with_old_loader()), need!(installed("lib")));
    let old_first = env::join_paths([old.path(), &good]).unwrap();
    for (program, path) in [("linked", good.as_os_str()), ("opening", &old_first)] {
        let mut command = need!(clbind("pocl", "trace --brief"));
        command.arg(old.path().join(program)).env("LD_LIBRARY_PATH", path);
        let told = run(&mut command).succeeded().stderr;
        let [old, good] =
            [old.path(), &good].map(|folder| folder.join("libOpenCL.so.1").display().to_string());
        let line = format!("clbind: {old} cannot load layers, so the program gets {good}\n");
        assert_mentions(&told, &[&line, "clGetPlatformIDs("]);
        assert_eq!(told.matches("clbind: ").count(), 1, "{told}");
    }
}

#[test]
fn a_wheels_loader_without_layers_is_replaced() {
    let old = need!(with_old_loader());
    for (prefix, libraries) in [("", "wheel.libs"), ("", "wheel/.libs"), (".local", "wheel.libs")] {
        let environment = tempfile::tempdir().unwrap();
        let packages = environment.path().join(prefix).join("lib/python3.9/site-packages");
        let folder = packages.join(libraries);
        let script = format!("#!/bin/sh\nexec {}/linked", old.path().display());
        write_files(environment.path(), &[("bin/pytest", &script)]);
        fs::create_dir_all(&folder).unwrap();
        fs::copy(old.path().join("libOpenCL.so.1"), folder.join("libOpenCL-3f0a.so.1")).unwrap();
        let program = environment.path().join("bin/pytest");
        fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
        let mut command = need!(clbind("pocl", "trace --brief"));
        command.arg(program).env("HOME", environment.path()).env_remove("PYTHONUSERBASE");
        let told = run(&mut command).succeeded().stderr;
        assert_mentions(&told, &["libOpenCL-3f0a.so.1 cannot load layers", "clGetPlatformIDs("]);
    }
}

#[test]
fn a_loader_that_a_script_chooses_is_named_with_the_remedy() {
    let old = need!(with_old_loader());
    let script = format!("LD_PRELOAD={}/libOpenCL.so.1 sleep 1; true", old.path().display());
    let told = run(need!(clbind("pocl", "profile sh -c")).arg(script)).stderr;
    let good = need!(installed("lib"));
    let remedy = format!("does not support layers. Run it with LD_PRELOAD={}", good.display());
    assert_mentions(&told, &["Its OpenCL loader", &remedy]);
}

#[test]
fn without_a_better_loader_the_package_is_named() {
    let old = need!(with_old_loader());
    let mut command = need!(clbind("pocl", "profile true"));
    let told = run(command.env("LD_LIBRARY_PATH", old.path()).env_remove("CONDA_PREFIX")).stderr;
    if told.contains("so the program gets") {
        return clbind_testkit::report_skip("the system has a loader that loads layers");
    }
    assert_mentions(&told, &["The system's OpenCL loader", "ocl-icd-libopencl1"]);
}

#[test]
fn the_other_loader_gets_the_drivers_that_a_variable_names() {
    let (old, empty) = (need!(with_old_loader()), tempfile::tempdir().unwrap());
    let driver = fs::read_to_string(need!(installed("vendors/pocl.icd"))).unwrap();
    let mut command = need!(clbind("pocl", "trace"));
    command.env("OCL_ICD_VENDORS", empty.path()).env("OCL_ICD_FILENAMES", driver.trim());
    run(command.arg(old.path().join("linked"))).succeeded();
}
