//! Which wrappers have been called, by the stacks of the calls themselves.

use crate::{queries::ANSWERED, rig::*, run_all};
use clbind_testkit::{need, root, run};
use clbind_tests::{callers, spy};
use std::{collections::BTreeSet, fs, process::Command};

/// A line for each command that succeeds on a pinned driver: its name, and then theirs.
const EXPECTED: &str = include_str!("ran.txt");

pub fn expected_on(driver: Driver) -> BTreeSet<&'static str> {
    let lines =
        EXPECTED.lines().filter(|line| line.split(' ').any(|word| word == format!("{driver:?}")));
    lines.filter_map(|line| line.split(' ').next()).collect()
}

/// Each command with each of its wrappers.
fn all_wrappers() -> spy::Calls {
    let (mut module, mut wrappers) = (String::new(), spy::Calls::new());
    let page = fs::read_to_string(root().join("generated/COVERAGE.md")).unwrap();
    for line in page.lines().take_while(|line| *line != "# Objects that own") {
        let mut names = line.split('`').skip(1).step_by(2).map(str::to_owned);
        if line.starts_with("## ") {
            module = names.next().unwrap();
        } else if line.starts_with("| `") && !line.contains("Raw only") {
            let command = names.next().unwrap();
            wrappers.extend(names.map(|name| (command.clone(), format!("{module}::{name}"))));
        }
    }
    assert_eq!(commands(&wrappers).len(), 255);
    wrappers
}

fn commands(calls: &spy::Calls) -> BTreeSet<&str> {
    calls.iter().map(|(command, _)| command.as_str()).collect()
}

fn on_the_recording_driver() -> spy::Calls {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root()).args(["test", "--test", "recorded", "--", "--skip", "memcheck"]);
    run(cargo.env(callers::LOG_VARIABLE, log.path())).succeeded();
    let pair = |line: &str| {
        line.split_once(' ').map(|(command, wrapper)| (command.to_owned(), wrapper.to_owned()))
    };
    fs::read_to_string(log).unwrap().lines().filter_map(pair).collect()
}

#[test]
fn each_wrapper_runs_on_a_real_driver_or_the_recording_one() {
    let has_frames = cfg!(debug_assertions).then_some(());
    need!(has_frames.ok_or("optimised code has no frames for wrappers".to_owned()));
    let all = all_wrappers();
    let (mut either, mut keys_of_either) = (spy::Calls::new(), BTreeSet::new());
    for driver in [Driver::Pocl, Driver::Intel] {
        let position = need!(position_of(driver));
        // A wrapper may call other commands too, such as a query for a pixel's size.
        let calls = &spy::successes(|| run_all(position)) & &all;
        let (expected, ran) = (expected_on(driver), commands(&calls));
        assert!(
            ran == expected,
            "{driver:?} no longer ran {:?}, and ran.txt lacks {:?}",
            &expected - &ran,
            &ran - &expected
        );
        let answered = ANSWERED.lock().unwrap();
        let keys: BTreeSet<_> =
            answered.iter().filter(|key| key.0 == driver).map(|key| (key.1, key.2)).collect();
        // The table of docs/testing.md.
        println!("| {driver:?} | {} | {} |", ran.len(), keys.len());
        either.extend(calls);
        keys_of_either.extend(keys);
    }
    println!("| Either | {} | {} |", commands(&either).len(), keys_of_either.len());
    let never_called = &(&all - &either) - &on_the_recording_driver();
    assert!(never_called.is_empty(), "{never_called:#?}");
}
