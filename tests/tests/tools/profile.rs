//! `clbind profile`.

use crate::programs::*;
use clbind_testkit::{Need, Ran, built, need, run};
use clbind_tests::timeline::{self, Slice};
use std::{os::unix::process::ExitStatusExt, process::Command};

fn profiled(driver: &str, name: &str) -> Need<(Ran, Vec<(Slice, Slice)>)> {
    let folder = tempfile::tempdir().unwrap();
    let mut command = case(driver, "profile --timeline timeline.json", &format!("timed {name}"))?;
    let ran = run(command.current_dir(&folder));
    Ok((ran, timeline::runs(&folder.path().join("timeline.json"))))
}

/// The words of the first row for `name`.
fn row<'a>(tables: &'a str, name: &str) -> Vec<&'a str> {
    let is_named = |line: &&str| line.ends_with(name) || line.contains(&format!("{name} of "));
    tables.lines().find(is_named).expect(tables).split_whitespace().collect()
}

/// In nanoseconds, or in bytes per second.
fn amount(words: &[&str]) -> f64 {
    let units = [["ns", "B/s"], ["us", "kB/s"], ["ms", "MB/s"], ["s", "GB/s"]];
    let power = units.iter().position(|unit| unit.contains(&words[1])).unwrap();
    words[0].parse::<f64>().unwrap() * 1e3f64.powi(power as i32)
}

#[track_caller]
fn assert_near(printed: f64, exact: f64) {
    assert!((printed / exact - 1.).abs() < 0.01, "{printed} is not {exact}");
}

#[test]
fn times_are_those_of_the_programs_own_events() {
    for driver in DRIVERS {
        let (ran, runs) = need!(profiled(driver, "work"));
        let Ran { stdout, stderr, .. } = ran.succeeded();
        let mut own = Vec::from_iter(stdout.lines().map(|line| line.parse::<u64>().unwrap()));
        let of = |name: &str| {
            Vec::from_iter(runs.iter().map(|(run, _)| run).filter(|run| run.name == name))
        };
        assert_eq!(Vec::from_iter(of("slow").iter().map(|run| run.end - run.start)), own);
        assert!(of("slow")[0].track.starts_with("queue#2 on "));
        assert!(of("quick")[4].track.starts_with("queue#1 on "));
        let bytes = ["clEnqueueWriteBuffer", "clEnqueueReadBufferRect", "clEnqueueWriteImage"]
            .map(|name| of(name)[0].bytes);
        assert_eq!(bytes, [1 << 20, 16 * 4, 16 * 4 * 16].map(Some));
        // The clocks agree if a blocking call holds its run.
        let (run, call) =
            runs.iter().find(|(run, _)| run.name == "clEnqueueReadBufferRect").unwrap();
        assert!(call.start <= run.start && run.end <= call.end + 100_000, "{run:?} {call:?}");

        own.sort_unstable();
        let slow = row(&stderr, "kernel \"slow\"");
        assert_eq!(slow[0], "3");
        assert_eq!(row(&stderr, "kernel \"quick\"")[0], "5");
        assert_eq!(row(&stderr, "clEnqueueNDRangeKernel")[0], "8");
        let all = runs.iter().map(|(run, _)| run.end - run.start).sum::<u64>();
        let total = own.iter().sum::<u64>() as f64;
        assert_near(amount(&slow[1..]), total);
        assert_near(slow[3].trim_end_matches('%').parse().unwrap(), 100. * total / all as f64);
        assert_near(amount(&slow[4..]), own[1] as f64);
        assert_near(amount(&slow[6..]), own[2] as f64);
        let write = of("clEnqueueWriteBuffer")[0];
        let speed = 1e9 * f64::from(1 << 20) / (write.end - write.start) as f64;
        assert_near(amount(&row(&stderr, "clEnqueueWriteBuffer")[8..]), speed);
    }
}

#[test]
fn commands_that_end_in_any_order_are_all_timed() {
    for driver in DRIVERS {
        let (ran, runs) = need!(profiled(driver, "side_by_side"));
        assert_eq!((ran.succeeded().success, runs.len()), (true, 40));
    }
}

#[test]
fn the_program_cannot_tell() {
    for driver in DRIVERS {
        let plain = run(&mut need!(case(driver, "", "timed curious"))).succeeded().stdout;
        let (ran, runs) = need!(profiled(driver, "curious"));
        assert_eq!(ran.succeeded().stdout, plain);
        assert_eq!((runs.len(), plain.matches("times -7").count()), (12, 5), "{plain}");
    }
}

#[test]
fn our_events_keep_no_context_alive() {
    let (ran, runs) = need!(profiled("pocl", "walks_away"));
    assert_eq!((ran.succeeded().success, runs.len()), (true, 1));
}

#[test]
fn what_was_measured_survives_a_crash() {
    let ended = need!(case("pocl", "profile", "timed crashes")).output().unwrap();
    assert_eq!(ended.status.signal(), Some(libc::SIGABRT));
    assert_eq!(row(str::from_utf8(&ended.stderr).unwrap(), "kernel \"quick\"")[0], "5000");
    assert_eq!(need!(profiled("pocl", "crashes")).1.len(), 5000);
}

#[test]
fn all_processes_of_a_run_are_counted() {
    let mut command = need!(clbind("pocl", "profile sh -c"));
    let ran = run(command.arg("$0 work & $0 work; wait").arg(need!(program("timed")))).succeeded();
    assert_eq!(row(&ran.stderr, "kernel \"slow\"")[0], "6");
}

#[test]
fn a_call_that_is_refused_keeps_its_status() {
    let plain = run(&mut need!(case("pocl", "", "timed refused"))).succeeded().stdout;
    assert_eq!(plain, "-8\n-1140\n0\n");
    assert_eq!(need!(profiled("pocl", "refused")).0.succeeded().stdout, plain);
}

#[test]
fn the_ids_of_arrows_fit_64_bits() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let arguments = format!("profile --timeline {}", file.path().display());
    run(&mut need!(case("pocl", &arguments, "timed work"))).succeeded();
    let events: Vec<serde_json::Value> = serde_json::from_reader(&file).unwrap();
    let ids = events.iter().filter_map(|event| event["id"].as_str()?.strip_prefix("0x"));
    // They count the arrows, so they do not grow with the id of a process.
    let largest = ids.map(|id| usize::from_str_radix(id, 16).unwrap()).max().unwrap();
    assert_eq!(2 * largest, events.iter().filter(|event| event["id"].is_string()).count());
}

#[test]
fn the_files_are_small_and_only_the_users() {
    let folder = tempfile::tempdir().unwrap();
    let script = "umask 0; exec $0 profile -o /dev/null sh -c \
                  'for i in 1 2 3 4 5; do $0 nothing; done; stat -c \"%a %s\" $TMPDIR/* $TMPDIR/*/*' $1";
    let mut shell = need!(on("pocl", Command::new("sh")));
    shell.args(["-c", script]).args([built("clbind"), need!(program("timed"))]);
    let listed = run(shell.env("TMPDIR", folder.path())).succeeded().stdout;
    let (own, files) = listed.split_once('\n').unwrap();
    assert_eq!((&own[..4], files), ("700 ", &*"600 4096\n".repeat(5)));
}
