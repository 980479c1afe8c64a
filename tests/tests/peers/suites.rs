//! The bindings' own tests, on both sides and on each CPU driver.

use crate::published::{Project, Side, executables, source, with_drivers};
use clbind_testkit::{Need, assert_mentions, built, installed, need, run, snapshot};
use clbind_tests::findings;
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// Seconds after which a test counts as failed.
const LIMIT: &str = "120";

/// The suites that also run under `clbind check`.
const CHECKED: [&str; 3] = ["ocl", "ocl-core", "opencl3-dynamic"];

/// With OpenCL 3.1 the original does not link, since the pinned loader is older.
const STATIC: &str = "--features=static,CL_ENABLE_BETA_EXTENSIONS,CL_VERSION_1_1,CL_VERSION_1_2,CL_VERSION_2_0,CL_VERSION_2_1,CL_VERSION_2_2,CL_VERSION_3_0";

/// The tests ask for a CPU in the place of a GPU, and one path in them that does not compile is mended. One of ocl's
/// exits while its kernel runs, which can crash PoCL, so it is made to wait.
const MENDS: [(&str, &str); 4] = [
    ("(CL_DEVICE_TYPE_GPU", "(2"),
    (", CL_DEVICE_TYPE_GPU)", ", 2)"),
    ("  opencl3::device::", "  crate::device::"),
    ("kernel_diff.enq()?;", "kernel_diff.enq()?; pro_que.finish()?;"),
];

/// A copy of a binding, in which only the tests are changed.
fn copy(binding: &str, name: &str, side: Side, sys: &str) -> Need<Project> {
    let mut files = Vec::new();
    let published = snapshot(&source(binding)?);
    for (path, bytes) in published.into_iter().filter(|(path, _)| path != "Cargo.lock") {
        let Ok(text) = String::from_utf8(bytes) else { continue };
        let (mut is_test, mut mended) = (path.starts_with("tests/"), String::new());
        for line in text.split_inclusive('\n') {
            is_test |= line.starts_with("mod tests {");
            let mends = MENDS.iter().filter(|_| is_test || line.trim_start().starts_with("///"));
            mended += &mends.fold(line.to_owned(), |line, (from, to)| line.replace(from, to));
        }
        // In its own repository, ocl gets this feature of a test dependency from a sibling crate.
        let rand = "[dev-dependencies.rand]\nversion = \"0.8\"\n";
        let mended =
            mended.replace(&format!("{rand}\n"), &format!("{rand}features = [\"small_rng\"]\n\n"));
        let workspace = if path == "Cargo.toml" { "\n[workspace]\n" } else { "" };
        files.push((path, mended + workspace));
    }
    let files: Vec<(&str, &str)> = files.iter().map(|(path, text)| (&**path, &**text)).collect();
    Project::new(name, side, sys, &files)
}

/// Each test has a process of its own, so that a crash ends no other. `attempt` runs one, and says whether it passed.
/// Returns their number, and those that pass.
fn passing_programs(
    programs: &[PathBuf],
    driver: &Path,
    attempt: impl Fn(&mut Command, &Path, [&str; 3]) -> bool,
) -> Need<(usize, BTreeSet<String>)> {
    let (mut count, mut passed) = (0, BTreeSet::new());
    for program in programs {
        let target = program.file_name().unwrap().to_str().unwrap().split('-').next().unwrap();
        let listing = run(with_drivers(program, driver)?.args(["--list", "--format=terse"]))
            .succeeded()
            .stdout;
        for test in listing.lines().filter_map(|line| line.strip_suffix(": test")) {
            let mut command = with_drivers("timeout".as_ref(), driver)?;
            count += 1;
            let has_passed =
                attempt(command.arg(LIMIT), program, ["--include-ignored", "--exact", test]);
            passed.extend(has_passed.then(|| format!("{target} {test}")));
        }
    }
    Ok((count, passed))
}

/// The same with the tests in its documentation. Under `clbind check` the others end the same, if there is a `checked` name.
fn passing(
    project: &Project,
    programs: &[PathBuf],
    flags: &[&str],
    driver: &Path,
    checked: Option<&str>,
) -> Need<(usize, BTreeSet<String>)> {
    let (mut count, mut passed) =
        passing_programs(programs, driver, |command, program, arguments| {
            let ran = run(command.current_dir(&project.folder).arg(program).args(arguments));
            ran.success && ran.stdout.contains("1 passed")
        })?;
    if let Some(name) = checked {
        let log = project.folder.join("findings.jsonl");
        let (_, under_check) =
            passing_programs(programs, driver, |command, program, arguments| {
                command
                    .current_dir(&project.folder)
                    .arg(built("clbind"))
                    .args(["check", "--json", "-o"])
                    .arg(&log);
                let ran = run(command.arg(program).args(arguments));
                findings::assert_all_are_real(name, &log);
                // A test that makes no OpenCL call is not checked.
                matches!(ran.code, Some(0 | 1 | 125)) && ran.stdout.contains("1 passed")
            })?;
        assert_eq!(under_check, passed, "{name} under `clbind check` on {driver:?}");
    }
    let mut cargo = project.cargo();
    cargo
        .args(["test", "--doc"])
        .args(flags)
        .env("LD_LIBRARY_PATH", installed("lib")?)
        .env("OCL_ICD_VENDORS", driver);
    // Some of them may fail, but they must have run.
    let documented = run(&mut cargo).stdout;
    assert_mentions(&documented, &["test result: "]);
    let is_run = |line: &&str| line.starts_with("test src/") && !line.ends_with("ignored");
    for line in documented.lines().filter(is_run) {
        count += 1;
        passed.extend(line.strip_suffix(" ... ok").map(str::to_owned));
    }
    Ok((count, passed))
}

fn compare(binding: &str, name: &str, sys: &str, flags: &[&str]) {
    let drivers: Vec<PathBuf> = fs::read_dir(need!(installed("vendors")))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert_eq!(drivers.len(), 2);
    let mut sides = Vec::new();
    for side in [Side::Original, Side::StandIn] {
        let project = need!(copy(binding, name, side, sys));
        let programs =
            executables(project.cargo().args(["test", "--no-run", "--tests"]).args(flags));
        assert_eq!(project.is_patched(sys), side == Side::StandIn);
        let checked = Some(name).filter(|name| side == Side::Original && CHECKED.contains(name));
        let on_each =
            drivers.iter().map(|driver| passing(&project, &programs, flags, driver, checked));
        sides.push(need!(on_each.collect::<Need<Vec<_>>>()));
    }
    for ((driver, (count, original)), (_, ours)) in drivers.iter().zip(&sides[0]).zip(&sides[1]) {
        let driver = driver.file_stem().unwrap().display();
        println!(
            "{name} on {driver}: of {count} tests, {} pass on the original and {} on the stand-in",
            original.len(),
            ours.len()
        );
        assert!(
            original.len() * 2 > *count,
            "too few of {name}'s tests pass on {driver} to prove anything"
        );
        let lost: Vec<_> = original.difference(ours).collect();
        assert!(lost.is_empty(), "{name} on {driver}: {lost:?}");
    }
}

#[test]
fn cl3_dynamic() {
    compare("cl3", "cl3-dynamic", "opencl-sys", &[]);
}

#[test]
fn cl3_static() {
    compare("cl3", "cl3-static", "opencl-sys", &["--no-default-features", STATIC]);
}

#[test]
fn opencl3_dynamic() {
    compare("opencl3", "opencl3-dynamic", "opencl-sys", &[]);
}

#[test]
fn opencl3_static() {
    compare("opencl3", "opencl3-static", "opencl-sys", &["--no-default-features", STATIC]);
}

#[test]
fn cl3_0_9() {
    compare("cl3@0.9", "cl3-0.9", "opencl-sys@0.2", &[]);
}

#[test]
fn opencl3_0_9() {
    compare("opencl3@0.9", "opencl3-0.9", "opencl-sys@0.2", &[]);
}

#[test]
fn ocl_core() {
    compare("ocl-core", "ocl-core", "cl-sys", &[]);
}

#[test]
fn ocl() {
    compare("ocl", "ocl", "cl-sys", &[]);
}
