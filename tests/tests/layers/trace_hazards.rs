//! `clbind-trace` on the programs of hazards.c.

use crate::{programs::*, trace::steady};
use clbind_testkit::{
    Need, Ran, assert_mentions, installed, need, run, run_traced, semaphore_layer, tracer, under,
};
use std::{
    fs,
    io::{self, Read},
    process::Command,
    thread,
    time::Duration,
};
use tempfile::TempDir;

fn program(driver: &str, case: &str) -> Need<(Command, TempDir)> {
    let (mut program, folder) = c_program("hazards.c")?;
    program.arg(case).current_dir(&folder).env_remove("CLBIND_TRACE");
    program.env("OCL_ICD_VENDORS", installed(&format!("{driver}/etc/OpenCL/vendors"))?);
    under(&mut program, &[&tracer()]);
    Ok((program, folder))
}

fn traced(driver: &str, case: &str) -> Need<(Ran, String)> {
    Ok(logged(&mut program(driver, case)?.0, &[&tracer()]))
}

/// The lines that start in this way, without what varies.
fn lines(log: &str, start: &str) -> Vec<String> {
    log.lines().filter(|line| line.starts_with(start)).map(steady).collect()
}

#[test]
fn inputs_that_are_freed_during_the_call_are_shown_as_they_were() {
    let (ran, log) = need!(traced("pocl", "freed_inputs"));
    ran.succeeded();
    assert_mentions(&lines(&log, "clBuildProgram")[0], &["options=\"-DGONE\""]);
    assert_mentions(&lines(&log, "clEnqueueReadBuffer")[0], &["event_wait_list=[event#1]"]);
}

#[test]
fn headers_are_followed_only_for_a_program_from_source() {
    let (ran, log) = need!(traced("pocl", "ignored_headers"));
    ran.succeeded();
    let started = lines(&log, "> clCompileProgram");
    assert_mentions(&started[0], &["input_headers=[program#1], header_include_names=[\"used.h\"]"]);
    assert_mentions(&started[1], &["input_headers=@, header_include_names=@"]);
}

#[test]
fn a_call_that_never_returns_is_the_last_line() {
    for (case, line) in [
        ("killed_in_a_call", "> clWaitForEvents(num_events=1, event_list=[event#1])"),
        (
            "crash_in_a_call",
            "> clCreateProgramWithSource(context=context#1, count=1, strings=[0x8], lengths=NULL)",
        ),
    ] {
        assert_eq!(steady(need!(traced("pocl", case)).1.lines().last().unwrap()), line);
    }
}

#[test]
fn the_summary_comes_after_exit_handlers_and_destructors() {
    for driver in ["pocl", "intel"] {
        let (ran, log) = need!(traced(driver, "released_at_exit"));
        ran.succeeded();
        assert!(log.ends_with("\nObjects never released: 0\n"), "{log}");
        assert_eq!(lines(&log, "clRelease").len(), 2);
    }
}

#[test]
fn memory_that_is_not_freed_is_a_leak() {
    let (ran, log) = need!(traced("pocl", "allocations"));
    ran.succeeded();
    assert_eq!(
        lines(&log, "never released"),
        [
            "never released: allocation#1 from clSVMAlloc, references: 1, bytes: 11",
            "never released: allocation#5 from clSVMAlloc, references: 1, bytes: 15",
            "never released: allocation#6 from clHostMemAllocINTEL, references: 1, bytes: 16",
            "never released: kernel#1 \"idle\" from clCreateKernelsInProgram, references: 1",
        ]
    );
}

#[test]
fn forked_children_exit_and_report_only_their_own_calls() {
    let (mut program, _folder) = need!(program("pocl", "forks"));
    let (ran, log) = run_traced(&mut program, &[&tracer()]);
    let child = ran.succeeded().stdout;
    let of_child = log.lines().filter(|line| line.split([' ', '.']).nth(2) == Some(&child));
    let starts =
        Vec::from_iter(of_child.map(|line| without_lead(line).split(['(', ':']).next().unwrap()));
    assert_eq!(
        starts,
        ["> clGetPlatformInfo", "clGetPlatformInfo", "total", "Objects never released"]
    );
    assert!(log.contains(&format!(" {child}.1 Objects never released: 0\n")), "{log}");
}

#[test]
fn a_thread_can_be_cancelled() {
    let (ran, log) = need!(traced("pocl", "cancellation"));
    ran.succeeded();
    assert_eq!(lines(&log, "> clGetDeviceInfo").len(), lines(&log, "clGetDeviceInfo").len());
}

#[test]
fn no_line_lands_in_a_file_of_the_program() {
    let (mut closing, folder) = need!(program("pocl", "closed_descriptors"));
    assert_mentions(&run(&mut closing).succeeded().stderr, &[" clFinish(", "Objects never"]);
    run(closing.env("CLBIND_TRACE", "relative.log")).succeeded();
    let log = fs::read_to_string(folder.path().join("relative.log")).unwrap();
    assert_mentions(&log, &[" clFinish(", "Objects never"]);
    let (mut closing, _folder) = need!(program("pocl", "closed_standard_error"));
    run(&mut closing).succeeded();
}

#[test]
fn a_slow_reader_of_a_non_blocking_pipe_gets_every_line() {
    let (mut program, _folder) = need!(program("pocl", "non_blocking"));
    let (mut reader, writer) = io::pipe().unwrap();
    let mut child = program.stderr(writer).spawn().unwrap();
    drop(program);
    let (mut log, mut piece) = (Vec::new(), [0; 4096]);
    while let size @ 1.. = reader.read(&mut piece).unwrap() {
        log.extend(&piece[..size]);
        thread::sleep(Duration::from_millis(3));
    }
    assert!(child.wait().unwrap().success());
    let text = str::from_utf8(&log).unwrap();
    let queries = text.lines().filter(|line| without_lead(line).starts_with("clGetDeviceInfo("));
    assert_eq!(queries.count(), 2000);
}

#[test]
fn a_reply_that_is_a_property_list_is_shown_as_one() {
    let (mut program, _folder) = need!(program("pocl", "listed_replies"));
    let (ran, log) = logged(&mut program, &[&semaphore_layer(), &tracer()]);
    ran.succeeded();
    assert_mentions(
        &lines(&log, "clGet").concat(),
        &[
            "CL_DEVICE_PARTITION_TYPE, param_value_size=256, param_value=[],",
            "param_value=[CL_CONTEXT_PLATFORM: platform#1],",
            "param_value=[CL_SEMAPHORE_TYPE_KHR: CL_SEMAPHORE_TYPE_BINARY_KHR],",
        ],
    );
}
