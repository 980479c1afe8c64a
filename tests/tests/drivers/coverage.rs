//! Which commands run on a real driver, and that the recording driver has all the others.

use crate::{SCENARIOS, queries::ANSWERED, rig::*};
use clbind_testkit::{INSTALL, need, root, snapshot};
use std::{collections::BTreeSet, fs};

/// Each command with its module and its wrappers.
fn commands() -> Vec<(String, String, Vec<String>)> {
    let (mut module, mut commands) = (String::new(), Vec::new());
    for line in fs::read_to_string(root().join("generated/COVERAGE.md")).unwrap().lines() {
        let mut names = line.split('`').skip(1).step_by(2).map(str::to_owned);
        if line.starts_with("## ") {
            module = names.next().unwrap();
        } else if line.starts_with("| `") {
            let command = names.next().unwrap();
            commands.push((
                command,
                module.clone(),
                names.filter(|_| !line.contains("Raw only")).collect(),
            ));
        }
    }
    assert_eq!(commands.len(), 252);
    commands
}

/// The words of each source file in a folder of tests.
fn words(folder: &str) -> Vec<BTreeSet<String>> {
    let split = |bytes: Vec<u8>| {
        let text = String::from_utf8(bytes).unwrap();
        text.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned).collect()
    };
    snapshot(&root().join("tests/tests").join(folder)).into_values().map(split).collect()
}

#[test]
fn each_wrapper_is_in_a_test() {
    let files = [words("drivers"), words("recorded")].concat();
    let mut untested = Vec::new();
    for (_, module, wrappers) in commands() {
        let has = |file: &BTreeSet<String>, wrapper| {
            file.contains(wrapper) && (module == "core_api" || file.contains(&module))
        };
        untested.extend(
            wrappers
                .iter()
                .filter(|wrapper| !files.iter().any(|file| has(file, *wrapper)))
                .map(|wrapper| format!("{module}::{wrapper}")),
        );
    }
    assert!(untested.is_empty(), "{untested:#?}");
}

#[test]
fn each_command_runs_on_a_real_driver_or_the_recording_one() {
    let runs: Vec<_> =
        SCENARIOS.iter().flat_map(|scenario| on_each_platform(*scenario)).flatten().collect();
    for driver in [Driver::Pocl, Driver::Intel] {
        need!(
            runs.iter()
                .find(|run| run.0 == driver)
                .ok_or(format!("the pinned {driver:?} is not there; {INSTALL}"))
        );
    }
    let ran_on = |drivers: &[Driver]| -> BTreeSet<&str> {
        runs.iter()
            .filter(|run| drivers.contains(&run.0))
            .flat_map(|run| run.1.iter().copied())
            .collect()
    };
    let row = |title: &str, drivers: &[Driver]| {
        let answered = ANSWERED.lock().unwrap();
        let keys: BTreeSet<_> = answered
            .iter()
            .filter(|key| drivers.contains(&key.0))
            .map(|key| (key.1, key.2))
            .collect();
        format!("| {title} | {} | {} |", ran_on(drivers).len(), keys.len())
    };
    let both = [Driver::Pocl, Driver::Intel];
    let (real, recorded) = (ran_on(&both), words("recorded"));
    let never_called: Vec<_> = commands()
        .into_iter()
        .filter(|(command, _, wrappers)| !wrappers.is_empty() && !real.contains(command.as_str()))
        .filter(|(command, _, _)| !recorded.iter().any(|file| file.contains(command)))
        .collect();
    assert!(never_called.is_empty(), "{never_called:#?}");
    // The table of docs/testing.md. The numbers vary a little with the processor.
    let rows = [
        row("PoCL 7.1", &both[..1]),
        row("Intel CPU runtime 2026.2", &both[1..]),
        row("Either", &both),
    ];
    println!("{}", rows.join("\n"));
    assert!(real.len() > 140 && ANSWERED.lock().unwrap().len() > 450);
}
