//! `clbind check --kernels`. Its rules also have cases in mistakes.c.

use crate::programs::*;
use clbind::sys::{CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU};
use clbind_testkit::{Need, assert_mentions, need, pretender, run};
use std::process::Command;

#[test]
fn a_finding_has_the_kernel_the_argument_the_bytes_and_the_place() {
    let argument = "argument 0, `global int *to`, of kernel#1 \"poke\" was written";
    for (mistake, what) in [
        ("overrun", "0 to 16 bytes past the end of buffer#1, which has 4096 bytes\n"),
        ("overrun__before", "4 to 8 bytes before the start of buffer#1,"),
        ("overrun__odd_size", "0 to 1 bytes past the end of buffer#1, which has 7 bytes\n"),
        ("overrun__svm", "0 to 4 bytes past the end of allocation#1,"),
        ("read_only_written", "in bytes 20 to 24 of buffer#1,"),
    ] {
        let ran = need!(checked("--kernels --allow leak", &format!("{mistake} wrong")));
        let finding = format!("{argument} {what}");
        assert_mentions(&ran.stderr, &[&finding, "in clEnqueueNDRangeKernel("]);
        assert_eq!((ran.code, ran.stderr.matches("clbind: ").count()), (Some(1), 1));
    }
    let told = need!(checked("--kernels", "overrun wrong")).stderr;
    assert_mentions(&told, &[&marked("mistakes/red_zones.h", "OVERRUN")]);
}

#[test]
fn a_new_buffer_is_not_blamed_for_the_one_that_had_its_memory() {
    let mistake = "mistakes overrun__after_an_unseen_one wrong";
    let told = run(&mut need!(case("intel", "check --kernels --allow leak", mistake))).stderr;
    assert_mentions(&told, &["past the end of buffer#3"]);
    assert!(!told.contains("before the start of buffer#3"), "{told}");
}

/// A case on Intel's runtime, which says that its device is a GPU. The checker then copies through pinned memory.
fn as_on_a_gpu(arguments: &str, name: &str) -> Need<Command> {
    let mut command = case("intel", arguments, name)?;
    command.env("OPENCL_LAYERS", pretender()?);
    command.env(format!("PRETEND_{CL_DEVICE_TYPE:x}"), CL_DEVICE_TYPE_GPU.to_string());
    Ok(command)
}

/// The checker's first three markers end its mapping, its filling of the zones, and its first reading of them.
#[test]
fn a_failed_copy_of_its_own_ends_no_later_check() {
    for marker in ["1", "2", "3"] {
        let mistake = "mistakes overrun__at_the_second_launch wrong";
        let mut command = need!(as_on_a_gpu("check --kernels --allow leak", mistake));
        let told = run(command.env("PRETEND_LOST_MARKER", marker)).stderr;
        assert_mentions(&told, &["0 to 4 bytes past the end of buffer#1"]);
    }
}

#[test]
fn an_allocation_is_still_watched_after_its_free_has_failed() {
    let told = need!(checked("--kernels --allow leak", "refused__free wrong")).stderr;
    assert_mentions(&told, &["[refused]", "0 to 4 bytes past the end of allocation#2,"]);
}

#[test]
fn a_late_failure_is_pinned_on_one_command() {
    for mistake in ["failed_command wrong", "crash wrong"] {
        let told = need!(checked("--kernels --allow leak", mistake)).stderr;
        assert_eq!(told.matches("unfinished: ").count(), 1, "{told}");
    }
}

#[test]
fn its_waits_hide_no_race() {
    for mistake in ["race", "race__out_of_order", "race__behind_a_user_event", "race__callback"] {
        let ran = need!(checked("--kernels", &format!("{mistake} wrong")));
        assert_mentions(&ran.stderr, &["error[race]"]);
    }
}

#[test]
fn a_program_cannot_tell() {
    for driver in DRIVERS.into_iter().chain(["gpu"]) {
        let curious = |arguments| match driver {
            "gpu" => as_on_a_gpu(arguments, "curious all"),
            _ => case(driver, arguments, "curious all"),
        };
        let plain = run(&mut need!(curious(""))).succeeded().stdout;
        let checked = run(&mut need!(curious("check --kernels --allow leak")));
        assert_mentions(&plain, &["SVM under a buffer: 1", "USM: 1 4999 0 0"]);
        assert_mentions(&plain, &["after an early release: 1 2", "the context has ended: 1"]);
        assert_eq!(plain.matches("destroyed: 0, and without its part: 1").count(), 7, "{plain}");
        assert_eq!(checked.stdout, plain, "{driver}");
        let told = checked.stderr;
        assert!(!told.contains("[overrun]") && !told.contains("-written]"), "{told}");
    }
}
