//! The generator is killed, or a call fails, at each system call with which it writes.
#![cfg(target_os = "linux")]

use crate::scratch::*;
use clbind_testkit::{copy_folder, system};
use std::{
    collections::BTreeMap, fs, os::unix::process::ExitStatusExt, path::Path, process::Command,
};

/// From a crate to a module, files are added, replaced and removed, and so are folders.
const BEFORE: &str = "--core 1.0 --out out";
const KILLED: &str = "--extension acme_fan --module --out out";
const NEXT: &str = "--extension acme_fan --out out";

fn traced(scratch: &Scratch, strace: &Path, injection: &[String]) -> Command {
    let mut command = Command::new(strace);
    command.current_dir(scratch.path("")).args(["-qq", "-o", "trace"]).args(injection);
    command.args([env!("CARGO_BIN_EXE_clbind-gen"), "--registry", "cl.xml"]);
    command.args(KILLED.split(' '));
    command
}

/// Each call from the making of the stage to its removal: its name, and which of that name it is.
fn writers_calls(scratch: &Scratch, strace: &Path) -> Vec<(String, usize)> {
    run(&mut traced(scratch, strace, &[])).succeeded();
    let (trace, mut counts) = (scratch.read("trace"), BTreeMap::new());
    let lines: Vec<&str> = trace.lines().collect();
    let first = lines.iter().position(|line| line.starts_with("mkdir")).unwrap();
    let last = lines.iter().rposition(|line| line.contains(".clbind-gen.tmp")).unwrap();
    let calls = lines[..=last].iter().map(|line| {
        let name = line.split('(').next().unwrap();
        (name.to_owned(), *counts.entry(name).and_modify(|count| *count += 1).or_insert(1))
    });
    // The allocator's calls vary from run to run, and change no file.
    let is_on_memory =
        |name: &str| ["brk", "madvise", "mmap", "mprotect", "mremap", "munmap"].contains(&name);
    calls.skip(first).filter(|(name, _)| !is_on_memory(name)).collect()
}

/// The files, and the folders, which may be empty.
fn state(scratch: &Scratch) -> (BTreeMap<String, Vec<u8>>, Vec<String>) {
    let listing =
        run(Command::new("find").current_dir(scratch.path("")).args(["out", "-type", "d"])).stdout;
    let mut folders: Vec<String> = listing.lines().map(str::to_owned).collect();
    folders.sort();
    (scratch.files("out"), folders)
}

/// A scratch folder with the output of [`BEFORE`] in `out`, and a function that puts that back.
fn prepared() -> (Scratch, impl Fn(&Scratch)) {
    let scratch = Scratch::small();
    scratch.generate(BEFORE).succeeded();
    copy_folder(&scratch.path("out"), &scratch.path("before"));
    (scratch, |scratch: &Scratch| {
        fs::remove_dir_all(scratch.path("out")).unwrap();
        copy_folder(&scratch.path("before"), &scratch.path("out"));
    })
}

#[test]
fn after_a_kill_at_any_call_the_next_run_gives_the_clean_output() {
    let (strace, (scratch, reset), clean) = (need!(system("strace")), prepared(), Scratch::small());
    clean.generate(NEXT).succeeded();
    let calls = writers_calls(&scratch, &strace);
    assert!(calls.iter().filter(|(name, _)| name.starts_with("rename")).count() > 30, "{calls:?}");
    for (name, nth) in calls {
        reset(&scratch);
        let injection = [format!("--inject={name}:signal=KILL:when={nth}")];
        let status = traced(&scratch, &strace, &injection).output().unwrap().status;
        assert_eq!(status.signal(), Some(9), "{name} {nth}");
        scratch.generate(NEXT).succeeded();
        assert!(state(&scratch) == state(&clean), "killed at {name} {nth}");
    }
}

#[test]
fn a_call_that_fails_leaves_the_folder_as_it_was() {
    let (strace, (scratch, reset)) = (need!(system("strace")), prepared());
    let before = state(&scratch);
    let can_fail = |(name, _): &(String, usize)| {
        ["mkdir", "write", "rename"].iter().any(|kind| name.starts_with(kind))
    };
    let calls = writers_calls(&scratch, &strace);
    reset(&scratch);
    for (name, nth) in calls.into_iter().filter(can_fail) {
        run(&mut traced(&scratch, &strace, &[format!("--inject={name}:error=ENOSPC:when={nth}")]))
            .failed_with(&["cannot write", "No space"]);
        assert!(state(&scratch) == before, "failed at {name} {nth}");
    }
}

#[test]
fn what_a_killed_run_leaves_fails_the_check() {
    let (scratch, _) = prepared();
    scratch.write("out/.clbind-gen.tmp/0.new", "");
    scratch.generate(&format!("{BEFORE} --check")).failed_with(&["stale", ".clbind-gen.tmp"]);
    scratch.generate(BEFORE).succeeded();
    assert!(scratch.files("out") == scratch.files("before"));
}

#[test]
fn the_stage_of_a_killed_first_release_still_names_the_old_files() {
    let ((scratch, _), clean) = (prepared(), Scratch::small());
    scratch.write("out/.clbind-gen.tmp/0.old", &scratch.read("out/.clbind-gen"));
    fs::remove_file(scratch.path("out/.clbind-gen")).unwrap();
    scratch.generate(NEXT).succeeded();
    clean.generate(NEXT).succeeded();
    assert!(state(&scratch) == state(&clean));
}

#[test]
fn a_run_that_is_still_writing_is_left_alone() {
    let (scratch, _) = prepared();
    scratch.write("out/.clbind-gen.tmp/lock", "");
    let lock = fs::File::open(scratch.path("out/.clbind-gen.tmp/lock")).unwrap();
    let before = state(&scratch);
    lock.lock().unwrap();
    scratch.generate(NEXT).failed_with(&["another run"]);
    assert!(state(&scratch) == before);
}
