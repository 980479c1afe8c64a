//! What `clbind check` says, and how a run under it ends.

use crate::programs::*;
use clbind_testkit::{assert_mentions, built, installed, need, root, run};
use clbind_tests::{findings, json_lines};
use std::{fs, process::Command};

#[test]
fn a_finding_has_the_values_the_limit_and_the_names() {
    for (mistake, finding) in [
        (
            "unset_argument",
            "clbind: error[unset-argument]: argument 2, `global float *y`, of kernel#1 \"saxpy\" was never set\n    in clEnqueueNDRangeKernel(command_queue=queue#1, kernel=kernel#1 \"saxpy\"",
        ),
        (
            "indivisible_size",
            "clbind: error[indivisible-size]: the local size 48 does not divide the global size 100\n",
        ),
        ("out_of_range", "the command uses bytes 96 to 4097 of buffer#"),
        ("refused__failed_command", "from clEnqueueFillBuffer, has failed\n"),
        ("build_failed", "use of undeclared identifier 'misspelt'"),
        (
            "race__kernel_that_may_write",
            "clbind: warning[race]: clEnqueueReadBuffer reads buffer#1, which kernel#1 \"store\" on queue#2 may write",
        ),
    ] {
        assert_mentions(&need!(checked("", &format!("{mistake} wrong"))).stderr, &[finding]);
    }
}

#[test]
fn a_finding_has_each_place_that_matters() {
    let told = need!(checked("", "released_handle wrong")).stderr;
    let [used, released] = ["USED", "RELEASED"].map(|mark| marked("mistakes/handles.h", mark));
    let at = |start: &str| told.lines().find(|line| line.trim().starts_with(start)).expect(&told);
    assert_mentions(at("at "), &[&used]);
    assert_mentions(at("buffer#1 was released at "), &[&released]);
    assert_mentions(at("buffer#1 was made at "), &["mistakes.c:", " in buffer"]);
    let told = need!(checked("", "leak wrong")).stderr;
    let leaked = marked("mistakes/order.h", "LEAKED");
    assert_mentions(&told, &["event#1 and 99 more from the same place", &leaked]);
}

#[test]
fn exhausted_resources_are_explained() {
    let large = format!("buffer#1 has 3.00 MB, and was made at {}", root().display());
    let poke = "unfinished: kernel \"poke\"(buffer#1 of 4096 bytes, 3) on queue#1, global size [64], local size [16]\n";
    for (mistake, parts) in [
        (
            "refused__allocation",
            [
                "this process holds 3.00 MB in 2 objects on",
                &large,
                &marked("mistakes/resources.h", "LARGE"),
            ],
        ),
        (
            "refused__late",
            [
                "CL_OUT_OF_RESOURCES",
                "unfinished: clEnqueueFillBuffer(buffer#1 of 4096 bytes) on queue#1\n",
                poke,
            ],
        ),
        (
            "crash",
            [
                "warning[crash]",
                "SIGSEGV",
                "unfinished: kernel \"k\"(buffer#1 of 4096 bytes, 0x4000000000000) on queue#1, global size [1]\n",
            ],
        ),
        (
            "constant_memory",
            [
                "`constant int *table`",
                "is buffer#1, which has 131072 bytes",
                "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE is 65536",
            ],
        ),
        (
            "argument_size__struct",
            ["error[argument-size]", "`struct ray r`", "has 48 bytes, and is given 28"],
        ),
    ] {
        let told = need!(checked("--allow leak", &format!("{mistake} wrong"))).stderr;
        assert_mentions(&told, &parts);
        // The host has waited for that one.
        assert!(!told.contains("\"nothing\""), "{told}");
    }
}

#[test]
fn a_crash_is_reported_for_a_scripts_child_and_not_for_an_exit() {
    for (mistake, is_crash) in [("crash wrong", true), ("crash right", false)] {
        let mut shell = need!(clbind("pocl", "check sh -c"));
        let ran = run(shell.arg(format!("$0 {mistake}; exit 9")).arg(need!(program("mistakes"))));
        assert_eq!((ran.code, ran.stderr.contains("warning[crash]")), (Some(9), is_crash));
    }
}

#[test]
fn a_dead_handle_gets_its_status_and_never_reaches_the_driver() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = need!(case("pocl", "check", "mistakes released_handle wrong"));
    // The tracer is between the checker and the driver.
    command.env("OPENCL_LAYERS", built("libclbind_trace.so"));
    assert_eq!(run(command.env("CLBIND_TRACE", folder.path().join("log"))).stdout, "-38\n");
    let log = fs::read_to_string(folder.path().join("log")).unwrap();
    assert!(log.contains("clReleaseMemObject") && !log.contains("clEnqueueReadBuffer"));
}

#[test]
fn a_finding_comes_before_the_crash_or_during_the_hang() {
    for (mistake, rule) in
        [("bad_free", "error[bad-free]"), ("endless_wait", "error[endless-wait]")]
    {
        let ran = need!(checked("", &format!("{mistake} wrong")));
        assert_mentions(&ran.stderr, &[rule]);
        assert!(!ran.success);
    }
}

#[test]
fn the_exit_status_is_the_programs_or_tells_of_an_error() {
    for (options, mistake, code) in [
        ("", "race right", 0),
        ("", "race wrong", 1),
        ("", "race__kernel_that_may_write wrong", 0),
        ("--allow leak,race", "race wrong", 0),
        ("--allow raec", "race wrong", 2),
    ] {
        assert_eq!(need!(checked(options, mistake)).code, Some(code), "{options} {mistake}");
    }
    assert_eq!(need!(checked("--allow race", "race wrong")).stderr, "");
    let mut shell = need!(clbind("pocl", "check sh -c"));
    let ran = run(shell.arg("$0 race wrong; exit 7").arg(need!(program("mistakes"))));
    assert_eq!(ran.failed_with(&["error[race]"]).code, Some(7));
}

#[test]
fn a_run_that_was_not_checked_is_no_success() {
    for (script, code) in [("true", 125), ("exit 7", 7)] {
        let ran = run(need!(clbind("pocl", "check sh -c")).arg(script));
        assert_eq!(ran.failed_with(&["never loaded the layer"]).code, Some(code));
    }
}

#[test]
fn a_program_that_gives_up_root_is_still_checked() {
    if unsafe { libc::geteuid() } != 0 {
        return clbind_testkit::report_skip("it needs root");
    }
    for (side, code) in [("right", 0), ("wrong", 1)] {
        let mut command =
            need!(case("pocl", "check --allow leak", &format!("mistakes image_format {side}")));
        assert_eq!(run(command.env("GIVE_UP_ROOT", "")).code, Some(code));
    }
}

#[test]
fn the_status_does_not_depend_on_the_temporary_folder() {
    for (side, code) in [("right", 0), ("wrong", 1)] {
        let mut shell = need!(clbind("pocl", "check sh -c"));
        let folder = tempfile::tempdir().unwrap();
        shell.arg("rm -r $TMPDIR/clbind-* && $0 race $1").arg(need!(program("mistakes"))).arg(side);
        assert_eq!(run(shell.env("TMPDIR", folder.path())).code, Some(code));
    }
}

#[test]
fn a_repeated_finding_is_counted() {
    let told = need!(checked("--allow leak", "argument_size__in_a_loop wrong")).stderr;
    assert_eq!(told.matches("error[argument-size]").count(), 1);
    assert_mentions(&told, &["clbind: argument-size was found 1000 times"]);
    let records =
        json_lines(&need!(checked("--json --allow leak", "argument_size__in_a_loop wrong")).stderr);
    assert_eq!(Vec::from_iter(records.iter().map(|record| &record["count"])), [1, 1000]);
    assert_eq!(records[0]["command"], "clSetKernelArg");
    assert_eq!(records[0]["arguments"]["arg_size"], 8);
}

#[test]
fn the_driver_tests_and_the_examples_pass_and_their_errors_are_real() {
    need!(installed("vendors"));
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut command = Command::new(built("clbind"));
    command.current_dir(root()).args(["check", "--json", "-o"]).arg(log.path());
    command.args([env!("CARGO"), "test", "--test", "drivers", "--"]);
    let skipped = ["coverage::", "references::", "valgrind"].map(|name| ["--skip", name]);
    let ran = run(command.args(skipped.concat()));
    assert_mentions(&ran.stdout, &["test result: ok.", "examples::usm ... ok"]);
    assert_eq!(ran.code, Some(1));
    findings::assert_all_are_real("drivers", log.path());
}
