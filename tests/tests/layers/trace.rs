//! `clbind-trace`, on programs in C and in Rust.

use crate::programs::*;
use clbind::{core_api, sys::*};
use clbind_testkit::{
    Need, assert_mentions, built, child, installed, is_child, need, root, run, run_traced, system,
    tracer, under,
};
use clbind_tests::{drivers, statuses};
use std::{collections::BTreeSet, fs, io, path::Path, process::Command};
use tempfile::TempDir;

/// What traced.c prints, with a tracer or without.
const PRINTED: &str = "-30\n0\ndone\n";

fn on_pocl(mut command: Command) -> Need<Command> {
    command.env("OCL_ICD_VENDORS", installed("pocl/etc/OpenCL/vendors")?);
    Ok(command)
}

fn traced_program() -> Need<(Command, TempDir)> {
    let (program, folder) = c_program("traced.c")?;
    Ok((on_pocl(program)?, folder))
}

/// The line without its duration, and with `@` for each address.
pub fn steady(line: &str) -> String {
    let mut pieces = line.rsplit_once(" [").map_or(line, |(call, _)| call).split("0x");
    let first = pieces.next().unwrap().to_owned();
    pieces.fold(first, |text, piece| {
        match piece.trim_start_matches(|c: char| c.is_ascii_hexdigit()) {
            rest if piece.len() - rest.len() > 6 => text + "@" + rest,
            _ => text + "0x" + piece,
        }
    })
}

#[test]
fn each_call_of_a_c_program_has_its_lines() {
    let (mut program, _folder) = need!(traced_program());
    assert_eq!(run(&mut program).succeeded().stdout, PRINTED);
    let (ran, log) = run_traced(&mut program, &[&tracer()]);
    assert_eq!(ran.succeeded().stdout, PRINTED);
    let thread = |line: &str| line.split([' ', '.']).nth(3).unwrap().to_owned();
    let starting =
        |start| Vec::from_iter(log.lines().filter(|line| without_lead(line).starts_with(start)));
    let bare =
        |lines: Vec<&str>| Vec::from_iter(lines.into_iter().map(|line| steady(without_lead(line))));
    assert_eq!(starting("> ").len(), starting("cl").len());
    let (of_main, of_others): (Vec<&str>, Vec<_>) =
        starting("cl").into_iter().partition(|line| thread(line) == "1");
    let expected = Vec::from_iter(include_str!("traced.txt").lines());
    assert_eq!(of_main.len(), expected.len());
    // A star stands for memory behind an argument whose count is wrong.
    for (line, expected) in bare(of_main).iter().zip(expected) {
        match expected.split_once("=*") {
            Some((start, end)) => assert!(line.starts_with(start) && line.ends_with(end), "{line}"),
            None => assert_eq!(line, expected),
        }
    }
    assert_eq!(of_others.len(), 2000);
    assert_eq!(BTreeSet::from_iter(of_others.iter().map(|line| thread(line))).len(), 4);
    let asked = "clGetDeviceInfo(device=device#1, param_name=CL_DEVICE_TYPE, param_value_size=8, param_value=CL_DEVICE_TYPE_CPU, param_value_size_ret=NULL) = CL_SUCCESS";
    assert_eq!(BTreeSet::from_iter(bare(of_others)), [asked.to_owned()].into());

    let total = log.lines().find(|line| line.ends_with(" us in 2002 of clGetDeviceInfo")).unwrap();
    let total: f64 = total.split(' ').nth(3).unwrap().parse().unwrap();
    let time = |line: &str| {
        line.rsplit('[').next().unwrap().split(' ').next().unwrap().parse::<f64>().unwrap()
    };
    let sum: f64 = starting("clGetDeviceInfo(").into_iter().map(time).sum();
    assert!((total - sum).abs() < 0.01, "{total} {sum}");
    assert_eq!(bare(starting("Objects")), ["Objects never released: 3"]);
    assert_eq!(
        bare(starting("never released")),
        [
            "never released: device#2 from clCreateSubDevices, references: 1",
            "never released: buffer#1 from clCreateBuffer, references: 2, bytes: 8",
            "never released: event#2 from clEnqueueMarkerWithWaitList, references: 1",
        ]
    );
}

/// On Intel's runtime, since PoCL hangs in such a call.
#[test]
fn an_event_that_its_own_call_overwrites_is_shown_as_it_was() {
    if !is_child() {
        let vendors = need!(installed("intel/etc/OpenCL/vendors"));
        let (ran, log) = logged(child().env("OCL_ICD_VENDORS", vendors), &[&tracer()]);
        ran.succeeded();
        return assert_mentions(&log, &["event_wait_list=[event#1], event=event#2"]);
    }
    let cl = core_api::Functions::new(&drivers::library().unwrap());
    unsafe {
        let context = cl
            .create_context_from_type(&[], CL_DEVICE_TYPE_CPU, None, std::ptr::null_mut())
            .unwrap();
        let device = cl.get_context_info(context, core_api::info::ContextDevices).unwrap()[0];
        let queue = cl.create_command_queue(context, device, 0).unwrap();
        let first = cl.create_user_event(context).unwrap();
        cl.set_user_event_status(first, CL_COMPLETE).unwrap();
        let mut event = first;
        cl.raw().clEnqueueMarkerWithWaitList.unwrap()(queue, 1, &raw const event, &raw mut event);
        assert_ne!(event, first);
    }
}

#[test]
fn an_unwritable_log_gives_one_message() {
    let (mut program, folder) = need!(traced_program());
    under(&mut program, &[&tracer()]);
    for path in [&folder.path().join("no/log"), folder.path(), "/dev/full".as_ref()] {
        let ran = run(program.env("CLBIND_TRACE", path)).succeeded();
        assert_eq!((&*ran.stdout, ran.stderr.matches("clbind-trace").count()), (PRINTED, 1));
        assert_mentions(&ran.stderr, &[&format!("cannot write to {path:?}")]);
    }
    let ran = run(program.env_remove("CLBIND_TRACE"));
    assert_mentions(&ran.stderr, &["clFinish(", "Objects never released"]);
    // A write to a pipe without a reader would end a C program with a signal.
    let mut clinfo = need!(clinfo());
    let ran = run(under(&mut clinfo, &[&tracer()]).arg("--list").stderr(io::pipe().unwrap().1));
    assert_mentions(&ran.succeeded().stdout, &["Device #0"]);
}

#[test]
fn clinfo_prints_the_same() {
    need!(platforms());
    // These follow the machine's clock and its free memory, which may change between the two runs.
    let varies = |line: &&str| {
        let keys = [
            "CL_DEVICE_MAX_CLOCK_FREQUENCY",
            "CL_DEVICE_GLOBAL_MEM_SIZE",
            "CL_DEVICE_MAX_MEM_ALLOC_SIZE",
        ];
        line.split_whitespace().any(|word| keys.contains(&word))
    };
    let plain = run(need!(clinfo()).arg("--raw"));
    let (traced, log) = logged(need!(clinfo()).arg("--raw"), &[&tracer()]);
    // clinfo reads past an array to decide on a blank line after the second platform.
    let [plain, traced] =
        [plain, traced].map(|ran| ran.succeeded().stdout.replace("\n\n\n", "\n\n"));
    assert_eq!(plain.lines().count(), traced.lines().count());
    assert!(
        plain.lines().filter(|line| !varies(line)).eq(traced.lines().filter(|line| !varies(line))),
        "{plain}\n{traced}"
    );
    assert_mentions(
        &log,
        &[
            "param_value=\"Portable Computing Language\"",
            "{version: 1.0.0, name: \"cl_khr_create_command_queue\"}",
            "clGetICDLoaderInfoOCLICD(param_name=CL_ICDL_VERSION",
            "Objects never released: 0\n",
        ],
    );
}

/// What valgrind reports of `layer` in a run of clinfo. The driver has errors of its own, under a frame of the
/// layer or not. One of the layer's has no frame of the driver above that.
fn errors_of(layer: &Path, variables: &[(&str, &str)]) -> Need<(Vec<String>, String)> {
    let mut valgrind = on_pocl(Command::new(system("valgrind")?))?;
    valgrind.args([
        "--leak-check=full",
        "--num-callers=40",
        "--read-inline-info=no",
        "--xml=yes",
        "--xml-fd=2",
    ]);
    valgrind.arg(installed("pocl/bin/clinfo")?).envs(variables.iter().copied());
    let tools = installed("")?;
    let (ran, log) = logged(&mut valgrind, &[layer]);
    let reports = ran.succeeded().stderr;
    assert_mentions(&reports, &["</valgrindoutput>"]);
    let is_ours = |report: &&str| {
        let objects = report.split("<obj>").skip(1).filter_map(|rest| rest.split_once("</obj>"));
        let mut files = objects.map(|(file, _)| Path::new(file));
        files.find(|file| *file == layer || file.starts_with(&tools)) == Some(layer)
    };
    Ok((reports.split("<error>").skip(1).filter(is_ours).map(str::to_owned).collect(), log))
}

#[test]
fn valgrind_finds_nothing_in_the_layer() {
    let (errors, log) = need!(errors_of(&tracer(), &[]));
    assert!(log.matches("\nclGetDeviceInfo(").count() > 100);
    assert_eq!(errors, [""; 0]);
}

#[test]
fn valgrind_finds_a_leak_that_is_planted_in_a_layer() {
    let (errors, _) = need!(errors_of(&built(PROBING), &[("PLANT_A_LEAK", "1")]));
    assert_mentions(&errors.concat(), &["Leak_DefinitelyLost", "get_platform_ids"]);
}

#[test]
fn the_driver_tests_pass_and_all_their_commands_are_logged() {
    need!(platforms());
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root()).args(["test", "--test", "drivers", "--"]);
    let skipped =
        ["examples::", "coverage::", "references::", "valgrind"].map(|name| ["--skip", name]);
    let (ran, log) = logged(cargo.args(skipped.concat()), &[&tracer()]);
    ran.succeeded();
    statuses::assert_all_are_listed("", &log);
    let succeeded =
        log.lines().filter(|line| !line.contains(" CL_INVALID_") && !line.starts_with('>'));
    let logged = BTreeSet::from_iter(succeeded.filter_map(|line| Some(line.split_once('(')?.0)));
    let expected = fs::read_to_string(root().join("tests/tests/drivers/ran.txt")).unwrap();
    let expected = BTreeSet::from_iter(expected.lines().filter_map(|line| line.split(' ').next()));
    assert_eq!(&expected - &logged, BTreeSet::new());
}
