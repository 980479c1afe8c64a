//! The examples, run as a user runs them.

use crate::rig::{self, Driver};
use clbind_testkit::{Ran, assert_mentions, installed, need, report_skip, root, run, system};
use std::process::Command;

fn example(name: &str, arguments: &[&str]) -> Ran {
    let mut cargo = Command::new(env!("CARGO"));
    // The features of the whole workspace, so that what `cargo test` has built is used again.
    cargo.current_dir(root()).args(["run", "--quiet", "--example", name, "--"]);
    run(cargo.args(arguments))
}

fn has_pocl() -> clbind_testkit::Need<impl Sized> {
    rig::on_each_platform(|cl| cl.is_one_of(&[Driver::Pocl]))
}

#[test]
fn profiling_queue() {
    need!(has_pocl());
    assert_mentions(
        &example("profiling_queue", &[]).succeeded().stdout,
        &["65536 values are right"],
    );
}

#[test]
fn intel_buffer() {
    need!(has_pocl());
    assert_eq!(
        example("intel_buffer", &[]).succeeded().stdout.matches("values are right").count(),
        3
    );
}

#[test]
fn vector_add() {
    need!(rig::on_each_platform(|_| Ok(())));
    assert_mentions(&example("vector_add", &[]).succeeded().stdout, &["4096 sums are right"]);
    example("vector_add", &["--broken"]).failed_with(&["CL_BUILD_PROGRAM_FAILURE", "undeclared"]);
}

#[test]
fn usm() {
    need!(rig::on_each_platform(|cl| cl.lists(clbind::intel_unified_shared_memory::EXTENSION)));
    assert_mentions(&example("usm", &[]).succeeded().stdout, &["1024 squares are right"]);
}

#[test]
fn command_buffer() {
    need!(rig::on_each_platform(|cl| cl.lists(clbind::khr_command_buffer::EXTENSION)));
    assert_mentions(
        &example("command_buffer", &[]).succeeded().stdout,
        &["replay 5: 1024 values are right"],
    );
}

/// It needs a GPU, so CI may skip it.
#[test]
fn semaphore() {
    let found = need!(rig::on_each_platform(|_| Ok(()))).len();
    let ran = example("semaphore", &[]);
    if rig::on_each_platform(|cl| cl.lists(clbind::khr_semaphore::EXTENSION)).is_ok() {
        assert_mentions(
            &ran.succeeded().stdout,
            &["round 3: 65536 values are right", "all six queries are right"],
        );
    } else {
        let listing = ran.failed_with(&["No platform has cl_khr_semaphore"]).stderr;
        assert!(listing.lines().count() > found, "{listing}");
        report_skip("no driver has cl_khr_semaphore; NVIDIA's driver for its GPUs has it");
    }
}

#[test]
fn clinfo_agrees_with_the_real_one() {
    need!(rig::on_each_platform(|_| Ok(())));
    let clinfo =
        need!(installed("pocl/bin/clinfo").or_else(|reason| system("clinfo").map_err(|_| reason)));
    let normal = |line: &str| {
        line.split_whitespace()
            .skip_while(|word| word.starts_with('['))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let theirs: Vec<String> =
        run(Command::new(clinfo).arg("--raw")).succeeded().stdout.lines().map(normal).collect();
    let ours: Vec<String> = example("clinfo", &[]).succeeded().stdout.lines().map(normal).collect();
    // These follow the machine's memory, which a virtual one may resize between the two runs.
    let varies = |line: &str| {
        ["CL_DEVICE_GLOBAL_MEM_SIZE", "CL_DEVICE_MAX_MEM_ALLOC_SIZE"]
            .iter()
            .any(|name| line.starts_with(name))
    };
    let values: Vec<&String> = ours
        .iter()
        .filter(|line| line.starts_with("CL_") && !line.contains('<') && !varies(line))
        .collect();
    assert!(values.len() > 20, "{ours:#?}");
    for value in values {
        assert!(theirs.contains(value), "clinfo does not have: {value}");
    }
}
