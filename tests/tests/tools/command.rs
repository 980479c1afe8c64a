//! What all tools have in common: installing, and standing between a program and its caller.

use crate::programs::*;
use clbind_testkit::{assert_mentions, built, installed, need, root, run, system};
use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::process::{CommandExt, ExitStatusExt},
    process::{Command, Stdio},
    thread,
    time::Duration,
};

#[test]
fn the_installed_command_works_from_anywhere() {
    let folder = tempfile::tempdir().unwrap();
    let [first, moved] = ["first", "moved elsewhere"].map(|name| folder.path().join(name));
    // Optimising would take minutes, and changes nothing in how the files find each other.
    let unoptimised = [("OPT_LEVEL", "0"), ("LTO", "off"), ("CODEGEN_UNITS", "16")];
    run(Command::new(built("xtask"))
        .envs(unoptimised.map(|(name, value)| (format!("CARGO_PROFILE_RELEASE_{name}"), value)))
        .args(["install", "--root"])
        .arg(root())
        .arg("--prefix")
        .arg(&first))
    .succeeded();
    fs::rename(first, &moved).unwrap();
    std::os::unix::fs::symlink(moved.join("bin/clbind"), folder.path().join("link")).unwrap();
    let clinfo = need!(installed("pocl/bin/clinfo"));
    for tool in ["trace", "profile"] {
        let mut command = need!(on("pocl", Command::new(folder.path().join("link"))));
        let script = "echo $OPENCL_LAYERS; $0";
        command.current_dir("/").args([tool, "--semaphores", "--", "sh", "-c", script]);
        let ran = run(command.arg(&clinfo)).succeeded();
        let layers = ran.stdout.lines().next().unwrap();
        let is_moved = |layer: &str| layer.starts_with(moved.to_str().unwrap());
        assert!(layers.split(':').all(is_moved), "{layers}");
        assert_mentions(&ran.stdout, &["cl_khr_semaphore"]);
        assert_mentions(&ran.stderr, &["clGetDeviceInfo"]);
    }
    fs::remove_dir_all(moved.join("lib")).unwrap();
    run(Command::new(moved.join("bin/clbind")).args(["trace", "true"]))
        .failed_with(&["libclbind_trace.so is missing"]);
}

#[test]
fn streams_arguments_and_statuses_are_the_programs() {
    let script = "cat; printf '%s|' \"$@\"; echo theirs >&2; exit 7";
    let mut command = need!(clbind("pocl", "profile sh -c"));
    let input = root().join("rustfmt.toml");
    command.args([script, "sh", "--help", "two words"]);
    let ran = run(command.stdin(fs::File::open(&input).unwrap()));
    assert_eq!(ran.stdout, fs::read_to_string(input).unwrap() + "--help|two words|");
    assert_eq!((ran.code, ran.stderr.lines().next()), (Some(7), Some("theirs")));
    for (arguments, code, message) in [
        ("trace -- no-such-program", 127, "cannot run no-such-program"),
        ("trace -- /", 126, "cannot run /"),
        ("trace -o /no/folder -- true", 125, "cannot write /no/folder"),
        ("profile --timeline /no/folder -- true", 125, "cannot write /no/folder"),
        ("trace", 2, "Usage: clbind trace"),
    ] {
        let ran = run(&mut need!(clbind("pocl", arguments)));
        assert_eq!(ran.failed_with(&[message]).code, Some(code));
    }
    let help = run(&mut need!(clbind("pocl", "--help"))).succeeded().stdout;
    assert_mentions(&help, &["trace", "profile", "check"]);
}

#[test]
fn signals_reach_the_program_and_its_death_is_the_commands() {
    for (script, signal, expected) in [
        ("trap 'exit 9' USR1; echo; while :; do sleep 0.05; done", libc::SIGUSR1, (Some(9), None)),
        ("echo; exec sleep 100", libc::SIGTERM, (None, Some(libc::SIGTERM))),
        ("echo; exec sleep 100", libc::SIGKILL, (None, Some(libc::SIGKILL))),
    ] {
        let mut command = need!(clbind("pocl", "profile sh -c"));
        let leftovers = tempfile::tempdir().unwrap();
        command.arg(script).env("TMPDIR", leftovers.path());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        lines.next();
        unsafe { libc::kill(child.id() as i32, signal) };
        let status = child.wait().unwrap();
        assert_eq!((status.code(), status.signal()), expected);
        // The pipe ends only once the program has.
        assert!(lines.next().is_none());
        assert_eq!(fs::read_dir(&leftovers).unwrap().count(), usize::from(signal == libc::SIGKILL));
    }
}

#[test]
fn each_signal_arrives_once_and_an_ignored_one_stays_ignored() {
    let real_time = libc::SIGRTMIN() + 1;
    for (trap, is_ignored) in [("", "0"), ("trap '' PIPE;", "1")] {
        let mut shell = need!(on("pocl", Command::new("sh")));
        shell.args(["-c", &format!("{trap} exec $0 trace $1")]);
        shell.args([built("clbind"), need!(program("signals"))]);
        let mut child = shell.process_group(0).stdout(Stdio::piped()).spawn().unwrap();
        let id = child.id() as i32;
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert_eq!(lines.next().unwrap().unwrap(), is_ignored);
        let mut expect = |sent: i32, signal: i32, value: i32| {
            assert_eq!((sent, lines.next().unwrap().unwrap()), (0, format!("{signal} {value}")));
            // A second copy would come meanwhile.
            thread::sleep(Duration::from_millis(100));
        };
        for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGWINCH, real_time] {
            for to in [-id, id] {
                expect(unsafe { libc::kill(to, signal) }, signal, 0);
            }
        }
        let value = libc::sigval { sival_ptr: std::ptr::without_provenance_mut(7) };
        expect(unsafe { libc::sigqueue(id, real_time, value) }, real_time, 7);
        unsafe { libc::kill(id, libc::SIGUSR2) };
        assert!(lines.next().is_none() && child.wait().unwrap().success());
    }
}

#[test]
fn the_users_own_layers_stay() {
    let mut command = need!(case("pocl", "profile", "timed work"));
    let ran = run(command.env("OPENCL_LAYERS", built("libclbind_trace.so"))).succeeded();
    assert_mentions(&ran.stderr, &["> clEnqueueNDRangeKernel(", "kernel \"slow\""]);
}

#[test]
fn a_layer_that_was_not_loaded_is_explained() {
    let ran = run(&mut need!(clbind("pocl", "trace true"))).succeeded();
    assert_mentions(&ran.stderr, &["never loaded the layer", "no OpenCL call"]);
}

#[test]
fn there_is_colour_only_on_a_terminal() {
    for tool in ["trace", "profile"] {
        assert!(!run(&mut need!(case("pocl", tool, "timed broken"))).stderr.contains('\x1b'));
        let (clbind, timed) = (built("clbind"), need!(program("timed")));
        let line = format!("{} {tool} {} broken", clbind.display(), timed.display());
        let mut terminal = need!(on("pocl", Command::new(need!(system("script")))));
        terminal.args(["--quiet", "--command", &line, "/dev/null"]).env_remove("NO_COLOR");
        assert!(run(&mut terminal).stdout.contains("\x1b[0m"));
        assert!(!run(terminal.env("NO_COLOR", "1")).stdout.contains("\x1b[0m"));
    }
}
