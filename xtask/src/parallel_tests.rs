//! Runs all tests as two `cargo test` side by side. One alone leaves a core idle, since most of its tests wait in turn
//! for one small build.

use crate::{
    console::say,
    project::{self, Project, Result},
    prove,
};
use std::{
    fs::{self, File},
    process::Command,
};

/// The test programs of the second run. They take about as long as all the others.
const SECOND: [&str; 4] = ["abi", "command", "peers", "tasks"];

/// `cargo_test` gives the command for some arguments. The second run's output is shown when both have ended.
pub fn run(project: &Project, cargo_test: impl Fn(&[String]) -> Result<Command>) -> Result<()> {
    let with_flag = |name: &str| format!("--test={name}");
    let is_first = |name: &String| !SECOND.contains(&name.as_str()) && name != prove::PROGRAM;
    let others = programs(project)?.into_iter().filter(is_first);
    let first = Vec::from_iter(others.map(|name| with_flag(&name)));
    let mut build = cargo_test(&["--no-run".to_owned()])?;
    project::run(&mut build)?;
    let units = unit_tests(&mut build)?;

    let log = project.root.join("target/second-tests.log");
    fs::create_dir_all(project.root.join("target"))?;
    let (mut second, file) = (cargo_test(&SECOND.map(with_flag))?, File::create(&log)?);
    second.env("CLBIND_SCRATCH", "scratch-2").stdout(file.try_clone()?).stderr(file);
    let (mut first, mut docs) = (cargo_test(&first)?, cargo_test(&["--doc".to_owned()])?);
    let mut second = second.spawn()?;
    let mut outcome = project::run(&mut first).and(project::run(&mut docs));
    for program in units {
        outcome = outcome
            .and(project::run(Command::new(project.root.join(program)).current_dir(&project.root)));
    }
    let status = second.wait()?;
    say!("{}", String::from_utf8_lossy(&fs::read(log)?));
    outcome?;
    status.success().then_some(()).ok_or_else(|| format!("cargo test failed ({status})").into())
}

/// The programs with unit tests that `build` has built. `cargo test --lib` would also build one for each library that has
/// none.
fn unit_tests(build: &mut Command) -> Result<Vec<String>> {
    let listed = build.args(["--color", "never"]).output()?.stderr;
    let listed = String::from_utf8_lossy(&listed);
    let lines = listed.lines().filter(|line| line.trim_start().starts_with("Executable unittests"));
    let paths = Vec::from_iter(
        lines.filter_map(|line| Some(line.split_once('(')?.1.strip_suffix(')')?.to_owned())),
    );
    if paths.is_empty() {
        Err(format!("cargo has not listed the unit tests:\n{listed}").into())
    } else {
        Ok(paths)
    }
}

/// The names of all the workspace's test programs. Cargo lists them when `--test` has no name.
fn programs(project: &Project) -> Result<Vec<String>> {
    let listed = project.cargo().args(["test", "--workspace", "--test"]).output()?.stderr;
    let listed = String::from_utf8_lossy(&listed);
    let names = Vec::from_iter(
        listed.lines().filter_map(|line| line.strip_prefix("    ")).map(String::from),
    );
    match SECOND.iter().all(|name| names.iter().any(|own| own == name)) {
        true => Ok(names),
        false => Err(format!("cargo has not listed the test programs:\n{listed}").into()),
    }
}
