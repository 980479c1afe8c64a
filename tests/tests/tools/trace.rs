//! `clbind trace`.

use crate::programs::*;
use clbind_testkit::{Need, assert_mentions, need, run, snapshot};
use clbind_tests::json_lines;
use serde_json::{Value, json};
use std::fs;

fn log(driver: &str, options: &str, name: &str) -> Need<String> {
    let folder = tempfile::tempdir().unwrap();
    let mut command =
        case(driver, &format!("trace --output log {options}"), &format!("timed {name}"))?;
    run(command.current_dir(&folder)).succeeded();
    Ok(fs::read_to_string(folder.path().join("log")).unwrap())
}

/// Each line without its time, its process, its thread and its duration.
fn calls(log: &str) -> Vec<&str> {
    let lines = log.lines().filter(|line| !line.starts_with(' '));
    let own = lines.map(|line| line.splitn(3, ' ').last().unwrap());
    own.map(|line| line.strip_suffix(" us]").map_or(line, |line| line.rsplit_once(" [").unwrap().0))
        .collect()
}

#[test]
fn objects_have_the_same_short_names_on_each_driver() {
    for driver in DRIVERS {
        let log = need!(log(driver, "", "work"));
        for expected in [
            "> clCreateKernel(program=program#1, kernel_name=\"quick\")",
            "clCreateKernel(program=program#1, kernel_name=\"quick\") = kernel#2 \"quick\", CL_SUCCESS",
            "clSetKernelArg(kernel=kernel#1 \"slow\", arg_index=0, arg_size=8, arg_value=buffer#1) = CL_SUCCESS",
            "clEnqueueNDRangeKernel(command_queue=queue#2, kernel=kernel#1 \"slow\", work_dim=1, global_work_offset=NULL, \
             global_work_size=[256], local_work_size=NULL, num_events_in_wait_list=0, event_wait_list=NULL, event=event#3) = CL_SUCCESS",
            "clReleaseEvent(event=event#3) = CL_SUCCESS",
            "never released: image#1 from clCreateImage, references: 1, bytes: 1024",
        ] {
            assert!(calls(&log).contains(&expected), "{expected}\n{log}");
        }
        let time = |line: &str| line.split(' ').next().unwrap().parse::<f64>().unwrap();
        let times = Vec::from_iter(log.lines().map(time));
        assert!(times.is_sorted() && times[0] < times[times.len() - 1]);
        assert!(log.lines().all(|line| line.split(' ').nth(1).unwrap().ends_with(".1")));
    }
}

#[test]
fn filters_leave_out_the_rest() {
    let name = |call: &&str| call.split(['(', ' ']).next().unwrap().to_owned();
    let names = |log: String| Vec::from_iter(calls(&log).iter().map(name));
    let failures = need!(log("pocl", "--failures", "broken"));
    assert_mentions(
        &failures,
        &["options=\"-DFIRST=1\"", "clFlush(command_queue=NULL) = CL_INVALID_COMMAND_QUEUE"],
    );
    assert_eq!(
        names(failures),
        ["clBuildProgram", "program#1", "clBuildProgram", "program#2", "clFlush"]
    );
    let chosen = need!(log("pocl", "--brief --only clEnqueueWrite*,cl?aitForEvents", "work"));
    assert_mentions(&chosen, &["buffer=buffer#1", "event_list=[event#3]"]);
    assert_eq!(
        names(chosen),
        [&["clEnqueueWriteBuffer", "clEnqueueWriteImage"][..], &["clWaitForEvents"; 3]].concat()
    );
}

#[test]
fn a_failed_build_shows_its_log_and_programs_can_be_saved() {
    for driver in DRIVERS {
        let folder = tempfile::tempdir().unwrap();
        let options = format!("--uncut --save-programs {}/new", folder.path().display());
        let log = need!(log(driver, &options, "broken"));
        for program in ["program#1", "program#2"] {
            let (_, rest) = log.split_once(&format!("{program} did not build for \"")).expect(&log);
            let mut quoted = rest.lines().skip(1).take_while(|line| line.starts_with("    | "));
            assert!(quoted.any(|line| line.contains("undeclared_name")));
        }
        assert_mentions(&log, &["six, seven\\n"]);
        let saved = snapshot(&folder.path().join("new"));
        let saved = |end| {
            str::from_utf8(saved.iter().find(|(name, _)| name.ends_with(end)).unwrap().1).unwrap()
        };
        let source = saved("-program-1.cl");
        assert!(source.ends_with("seven\nkernel void k(void) { undeclared_name = 1; }"));
        assert_eq!([saved("-program-1.options"), saved("-program-2.options")], ["-DFIRST=1", ""]);
        assert_mentions(saved("-program-2.log"), &["undeclared_name"]);
    }
    assert!(!need!(log("pocl", "", "broken")).contains("seven"));
}

#[test]
fn each_line_of_json_is_a_record_with_typed_values() {
    let log = ["work", "broken", "curious"].map(|name| log("pocl", "--json", name));
    let log: String = need!(log.into_iter().collect::<Need<_>>());
    let records = json_lines(&log);
    assert!(records.iter().all(|record| record["time"].is_f64()
        && record["process"].is_u64()
        && record["thread"].is_u64()));
    let first = |kind: &str, command: Value| {
        let is_it = |record: &&Value| record["kind"] == kind && record["command"] == command;
        records.iter().find(is_it).unwrap()
    };
    let launch = first("return", "clEnqueueNDRangeKernel".into());
    let arguments = json!({
        "command_queue": "queue#1", "kernel": "kernel#2 quick", "work_dim": 1, "global_work_offset": null, "global_work_size": [256],
        "local_work_size": null, "num_events_in_wait_list": 0, "event_wait_list": null, "event": null,
    });
    assert_eq!((&launch["arguments"], &launch["status"]), (&arguments, &"CL_SUCCESS".into()));
    let image = first("return", "clCreateImage".into());
    assert_eq!(
        image["arguments"]["image_format"],
        json!({"image_channel_order": "CL_RGBA", "image_channel_data_type": "CL_FLOAT"})
    );
    assert_eq!(first("total", "clCreateImage".into())["calls"], 1);
    assert_eq!(image["result"], first("unreleased", "clCreateImage".into())["object"]);
    assert_mentions(first("build-log", Value::Null)["log"].as_str().unwrap(), &["undeclared_name"]);
    let profiling = json!({"CL_QUEUE_PROPERTIES": "CL_QUEUE_PROFILING_ENABLE"});
    assert!(records.iter().any(|record| record["arguments"]["properties"] == profiling));
}
