//! `cl_khr_semaphore`, as its specification has it. Each test runs under the emulation, on real drivers and on
//! the double, and must leave no object. With `CLBIND_CHILD=1` they run as they are, on the drivers that have the extension.

mod errors;
mod ordering;
mod queries;
mod rig;

use crate::programs::*;
use clbind_testkit::{assert_mentions, built, need, run, semaphore_layer, tracer, under};
use std::{fs, process::Command};

#[test]
fn the_example_is_right_and_its_control_wrong() {
    need!(platforms());
    let example = |arguments: &[&str]| {
        run(under(&mut Command::new(built("examples/semaphore")), &[&semaphore_layer()])
            .args(arguments))
    };
    assert_mentions(
        &example(&[]).succeeded().stdout,
        &[
            "Portable Computing Language",
            "round 3: 65536 values are right",
            "all six queries are right",
        ],
    );
    example(&["--unordered"]).failed_with(&["Error: \"value ", ", not "]);
}

#[test]
fn a_program_on_opencl3_gets_a_semaphore() {
    need!(platforms());
    let mut example = Command::new(built("examples/opencl3_semaphore"));
    let (ran, log) = logged(&mut example, &[&semaphore_layer(), &tracer()]);
    assert_mentions(&ran.succeeded().stdout, &["65536 values are right"]);
    assert_mentions(&log, &["\nclEnqueueWaitSemaphoresKHR(", "Objects never released: 0\n"]);
}

/// To the upper copy of the layer, the lower one is a driver that has the extension.
#[test]
fn a_driver_that_has_it_is_left_alone() {
    need!(platforms());
    let folder = tempfile::tempdir().unwrap();
    let upper = folder.path().join("upper.so");
    fs::copy(semaphore_layer(), &upper).unwrap();
    let (ran, log) = logged(
        &mut Command::new(built("examples/semaphore")),
        &[&semaphore_layer(), &tracer(), &upper],
    );
    ran.succeeded();
    assert_eq!(log.matches("\nclEnqueueSignalSemaphoresKHR(").count(), 3);
    assert_eq!(log.matches("\nclCreateUserEvent(").count(), 0);
    assert_mentions(
        &log,
        &[
            "sema_props=[CL_SEMAPHORE_TYPE_KHR: CL_SEMAPHORE_TYPE_BINARY_KHR, CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR: [device#1]",
        ],
    );
}
