//! Each function links, reaches the driver of its handle, and fails cleanly where that driver lacks it.

use crate::published::{Project, Side, dependency, features, package, program, with_drivers};
use clbind_testkit::{
    Need, c_library, declarations, installed, loading_stand_in, need, run, stand_in,
};
use std::{collections::BTreeSet, fs, path::Path};
use tempfile::TempDir;

/// With these, cl3 does not compile in its static mode, on either side.
const BROKEN_IN_CL3: [&str; 2] = ["cl_img_cancel_command", "cl_loader_layers"];

/// `name` with every feature that adds functions.
fn with_all_functions(name: &str) -> Need<String> {
    let hides = |feature: &str| {
        ["default", "dynamic", "opencl_vendor_mesa"].contains(&feature)
            || feature.starts_with("CL_NO_")
            || (name == "cl3" && BROKEN_IN_CL3.contains(&feature))
    };
    let all = features(name)?;
    let features = all.iter().map(String::as_str).filter(|feature| !hides(feature));
    Ok(dependency(name, &Vec::from_iter(features)))
}

/// A folder of drivers built from two_platforms.c, each with its number of platforms, its version and its status.
fn drivers(kinds: &[(u32, &str, i32)]) -> Need<TempDir> {
    let folder = tempfile::tempdir().unwrap();
    for (position, (platforms, version, status)) in kinds.iter().enumerate() {
        let library = folder.path().join(format!("lib{position}.so"));
        let mut compiler = c_library("tests/tests/peers/programs/two_platforms.c", &library)?;
        compiler.args([
            format!("-DPLATFORMS={platforms}"),
            format!("-DVERSION=\"OpenCL {version} two\""),
            format!("-DFIRST_STATUS={status}"),
        ]);
        run(&mut compiler).succeeded();
        fs::write(folder.path().join(format!("{position}.icd")), library.to_str().unwrap())
            .unwrap();
    }
    Ok(folder)
}

fn lines(program: &Path, vendors: &Path) -> Need<BTreeSet<String>> {
    Ok(run(&mut with_drivers(program, vendors)?)
        .succeeded()
        .stdout
        .lines()
        .map(str::to_owned)
        .collect())
}

#[test]
fn unchanged_cl3_calls_extensions_of_two_drivers_in_one_process() {
    let dependencies = need!(with_all_functions("cl3")) + &dependency("opencl-sys", &[]);
    let project = |side| {
        let main = program("cl3_extensions.rs");
        Project::program("extensions", side, "opencl-sys", &dependencies, &main)
    };
    run(need!(project(Side::Original)).cargo().arg("build"))
        .failed_with(&["undefined", "clCreateCommandQueueWithPropertiesKHR"]);

    let project = need!(project(Side::StandIn));
    run(project.cargo().args(["clippy", "--", "-Dwarnings"])).succeeded();
    let found = need!(lines(&project.build(), &need!(installed("vendors"))));
    let expected = [
        "Intel(R) OpenCL: Intel buffer Err(-59)",
        "Intel(R) OpenCL: KHR queue Err(-59)",
        "Intel(R) OpenCL: command buffer Ok(())",
        "Intel(R) OpenCL: semaphore Err(-59)",
        "Portable Computing Language: Intel buffer Ok(())",
        "Portable Computing Language: KHR queue Ok(())",
        "Portable Computing Language: command buffer Ok(())",
        "Portable Computing Language: semaphore Err(-59)",
    ];
    assert_eq!(Vec::from_iter(&found), expected);
}

#[test]
fn each_kind_of_handle_leads_to_its_own_platform_without_allocating() {
    let dependencies = need!(with_all_functions("opencl-sys"));
    let main = program("routes.rs");
    let project =
        need!(Project::program("routes", Side::StandIn, "opencl-sys", &dependencies, &main));
    run(project.cargo().args(["clippy", "--", "-Dwarnings"])).succeeded();
    let program = &project.build();
    // Two dispatch tables; one for two platforms, of which the second has an old revision; and both.
    for (kinds, expected) in [
        (
            &[(1, "3.0", -7000), (1, "3.0", -8000)][..],
            &["-7000: command buffers reached", "-8000: command buffers reached"][..],
        ),
        (
            &[(2, "3.0", -7000)],
            &["-7000: command buffers reached", "-7001: command buffers refused"],
        ),
        (
            &[(2, "3.0", -7000), (1, "3.0", -8000)],
            &[
                "-7000: command buffers reached",
                "-7001: command buffers refused",
                "-8000: command buffers reached",
            ],
        ),
    ] {
        assert_eq!(Vec::from_iter(need!(lines(program, need!(drivers(kinds)).path()))), expected);
    }
}

/// Splits at the commas outside brackets.
fn parameters(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ',' && depth == 0
    };
    list.split(is_separator).map(str::trim).filter(|ty| !ty.is_empty()).collect()
}

/// A program that calls each function of `name` but those of OpenCL 1.0, and prints its status or its result.
fn calls_of_all(name: &str) -> Need<(String, usize)> {
    let folder = declarations(name)?;
    let listing =
        xtask::interface::list(&|path| fs::read_to_string(folder.join(path)).ok()).unwrap();
    let (mut calls, mut count) = (String::new(), 0);
    for (path, rest) in listing
        .iter()
        .filter(|line| !line.contains("[feature = \"loader\"]"))
        .filter_map(|line| line.split_once(": unsafe extern \"system\" fn("))
    {
        let (list, result) = rest.split(" [").next().unwrap().rsplit_once(')').unwrap();
        let types = parameters(list);
        let argument = |ty: &&str| match *ty {
            "*mut c_void" => "object",
            "*mut i32" => "&mut status",
            _ => "std::mem::zeroed()",
        };
        let call =
            format!("sys::{path}({})", types.iter().map(argument).collect::<Vec<_>>().join(", "));
        calls += &match (result, types.last()) {
            (" -> i32", _) => format!("assert_eq!({call}, -59, {path:?});\n"),
            ("", _) => format!("{call};\n"),
            (_, Some(&"*mut i32")) => {
                format!("status = 0; assert!({call}.is_null() && status == -59, {path:?});\n")
            }
            _ => format!("assert!({call}.is_null(), {path:?});\n"),
        };
        count += 1;
    }
    let head = format!(
        "use {} as sys; fn main() {{ unsafe {{ let (mut object, mut status) = (std::ptr::null_mut(), 0);",
        package(name).replace('-', "_")
    );
    let main = format!(
        "{head}\nassert_eq!(sys::clGetPlatformIDs(1, &mut object, std::ptr::null_mut()), 0);\n{calls}}} }}"
    );
    Ok((main, count))
}

/// The loader would jump through the driver's empty slots.
#[test]
fn every_function_links_and_is_an_error_on_a_driver_that_lacks_it() {
    let vendors = need!(drivers(&[(1, "1.0", 0)]));
    for (name, expected) in [("opencl-sys", 165), ("opencl-sys@0.2", 153), ("cl-sys", 52)] {
        let (main, count) = need!(calls_of_all(name));
        // The loader itself has this one.
        let main: String =
            main.split_inclusive('\n').filter(|line| !line.contains("OCLICD")).collect();
        let title = format!("all-{name}");
        let dependencies = need!(with_all_functions(name));
        let project = need!(Project::program(&title, Side::StandIn, name, &dependencies, &main));
        run(&mut need!(with_drivers(&project.build(), vendors.path()))).succeeded();
        assert_eq!(count, expected);
    }
}

#[test]
fn the_stand_ins_pass_clippy_and_rustdoc() {
    let folders = ["opencl-sys", "opencl-sys@0.2", "cl-sys"].map(stand_in);
    for folder in folders.into_iter().chain([loading_stand_in("opencl-sys@0.4")]) {
        let project = Project { folder: need!(folder) };
        for arguments in [
            "clippy --workspace -- -Dwarnings",
            "clippy --workspace --all-features -- -Dwarnings",
            "doc --all-features --no-deps",
        ] {
            run(project.cargo().args(arguments.split(' ')).env("RUSTDOCFLAGS", "-Dwarnings"))
                .succeeded();
        }
    }
}
