//! The command `clbind` on programs that we did not write, on PoCL. `cargo xtask prove` installs them.

use clbind_testkit::{Ran, assert_mentions, installed, need, root, run, system};
use clbind_tests::{findings, timeline};
use std::{collections::BTreeSet, fs, path::PathBuf, process::Command, thread};

const TOOLS: [&str; 3] = ["trace --output /dev/null", "profile", CHECK];
/// `--kernels` does all that a run without it does.
const CHECK: &str = "check --kernels --json --output";

fn outside(path: &str) -> PathBuf {
    installed("outside").expect("`cargo xtask prove` installs it").join(path)
}

/// `program` under `clbind ARGUMENTS`, or by itself if there are none.
fn under(arguments: &str, program: &str) -> Command {
    let program = outside("bin").join(program);
    let mut command =
        Command::new(if arguments.is_empty() { program.clone() } else { outside("bin/clbind") });
    if !arguments.is_empty() {
        command.args(arguments.split(' ')).args((arguments == CHECK).then(findings_log));
        command.arg("--").arg(program);
    }
    command.env("OCL_ICD_VENDORS", installed("vendors/pocl.icd").unwrap()).current_dir(outside(""));
    // OpenCV would otherwise take only a GPU, and Python would write beside the scripts.
    command.env("OPENCV_OPENCL_DEVICE", ":CPU:").env("PYTHONDONTWRITEBYTECODE", "1");
    command
}

fn findings_log() -> PathBuf {
    outside(&format!("{}.jsonl", thread::current().name().unwrap()))
}

fn script(arguments: &str, name: &str) -> Ran {
    run(under(arguments, "python").arg(root().join("tests/tests/outside").join(name))).succeeded()
}

fn was_seen(ran: Ran) -> Ran {
    assert!(!ran.stderr.contains("never loaded the layer"), "{}", ran.stderr);
    ran
}

/// conda keeps a package's tests where it has unpacked the package.
fn pyopencl_tests() -> PathBuf {
    let records = fs::read_dir(outside("conda-meta")).unwrap().map(|entry| entry.unwrap().path());
    let record = records
        .into_iter()
        .find(|path| path.file_name().unwrap().to_str().unwrap().starts_with("pyopencl-"));
    let record: serde_json::Value =
        serde_json::from_slice(&fs::read(record.unwrap()).unwrap()).unwrap();
    PathBuf::from(record["extracted_package_dir"].as_str().unwrap()).join("info/test/test")
}

#[test]
fn pyopencls_tests_end_the_same() {
    let outcomes = |arguments| {
        let mut pytest = under(arguments, "python");
        pytest
            .args(["-m", "pytest", "-p", "no:cacheprovider", "-rA", "--tb=no"])
            .arg(pyopencl_tests());
        let ran = was_seen(run(&mut pytest));
        let is_outcome = |line: &&str| {
            ["PASSED ", "FAILED ", "ERROR ", "XFAIL "].iter().any(|word| line.starts_with(word))
        };
        let outcomes = ran.stdout.lines().filter(is_outcome);
        BTreeSet::from_iter(outcomes.map(|line| line.split(" - ").next().unwrap().to_owned()))
    };
    let plain = outcomes("");
    let passed = plain.iter().filter(|line| line.starts_with("PASSED")).count();
    println!("pyopencl: {passed} of {} pass", plain.len());
    assert!(passed > 200);
    for tool in TOOLS {
        assert_eq!(Vec::from_iter(outcomes(tool).symmetric_difference(&plain)), [""; 0], "{tool}");
    }
    findings::assert_all_are_real("pyopencl", &findings_log());
}

#[test]
fn pyopencls_events_give_the_same_times() {
    let own = script("profile --timeline pyopencl.json", "own_events.py").stdout;
    let runs = timeline::runs(&outside("pyopencl.json"));
    let ours = runs
        .iter()
        .filter(|(run, _)| run.name == "waves")
        .map(|(run, _)| format!("{}\n", run.end - run.start));
    assert_eq!((String::from_iter(ours), own.lines().count()), (own.clone(), 5));
}

#[test]
fn opencv_gives_the_same_pictures_and_its_slow_kernel_is_named() {
    let plain = script("", "filters.py").stdout;
    for tool in TOOLS {
        assert_eq!(was_seen(script(tool, "filters.py")).stdout, plain);
    }
    findings::assert_all_are_real("opencv", &findings_log());
    let tables = script("profile --timeline opencv.json", "filters.py").stderr;
    println!("{tables}");
    let mut device_times = tables.lines().skip_while(|line| !line.starts_with("Device time"));
    assert!(device_times.nth(2).unwrap().contains("kernel \"bilateral"));
    assert!(timeline::runs(&outside("opencv.json")).len() >= 15);
}

/// It prints only measurements, so its lines are compared without their numbers.
#[test]
fn clpeak_runs_the_same_tests() {
    let lines = |arguments| {
        let measures = ["--global-bandwidth", "--transfer-bandwidth", "--kernel-latency"];
        let ran = run(under(arguments, "clpeak").args(measures));
        was_seen(ran.succeeded()).stdout.replace(|c: char| c.is_ascii_digit(), "")
    };
    let plain = lines("");
    assert!(plain.contains("Kernel launch latency : . us"), "{plain}");
    TOOLS.into_iter().for_each(|tool| assert_eq!(lines(tool), plain));
    findings::assert_all_are_real("clpeak", &findings_log());
}

#[test]
fn a_pyopencl_scripts_mistakes_have_their_lines() {
    let path = root().join("tests/tests/outside/mistaken.py");
    let told = run(under("check --kernels", "python").arg(&path)).stderr;
    let text = fs::read_to_string(path).unwrap();
    let lines = (1..).zip(text.lines()).filter(|(_, line)| line.ends_with("# MISTAKE"));
    for (number, _) in lines {
        assert_mentions(&told, &[&format!("to suppress it: overrun mistaken.py:{number}\n")]);
    }
    assert_eq!(told.matches("error[overrun]").count(), 2, "{told}");
}

/// The system's ffmpeg is used, since conda-forge's lacks OpenCL.
#[test]
fn ffmpeg_gives_the_same_frames() {
    let ffmpeg = need!(system("ffmpeg"));
    let filters = "format=yuv420p,hwupload,avgblur_opencl=3,unsharp_opencl,sobel_opencl,nlmeans_opencl=r=5:p=3,\
                   transpose_opencl,erosion_opencl,hwdownload,format=yuv420p";
    let frames = |arguments| {
        let mut command = under(arguments, ffmpeg.to_str().unwrap());
        command.args("-v error -init_hw_device opencl=cl -filter_hw_device cl -f lavfi -i testsrc=size=320x240 -frames 10".split(' '));
        was_seen(run(command.args(["-vf", filters, "-f", "framemd5", "-"]))).stdout
    };
    let plain = frames("");
    assert_eq!(plain.lines().filter(|line| !line.starts_with('#')).count(), 10);
    TOOLS.into_iter().for_each(|tool| assert_eq!(frames(tool), plain));
    findings::assert_all_are_real("ffmpeg", &findings_log());
}

/// The tests that are left out count references, or start a tool of their own.
#[test]
fn our_own_tests_pass_with_red_zones() {
    let mut command = Command::new(outside("bin/clbind"));
    command.current_dir(root()).args(CHECK.split(' ')).arg(findings_log());
    command.args([env!("CARGO"), "test", "--no-fail-fast"]);
    command.args(["--test=drivers", "--test=owned", "--test=kernels", "--"]);
    let ran = run(command
        .args(["coverage::", "references::", "valgrind"].map(|name| ["--skip", name]).concat()));
    assert_eq!(ran.stdout.matches("\ntest result: ok.").count(), 3, "{}", ran.stdout);
    let log = fs::read_to_string(findings_log()).unwrap();
    assert!(!log.contains("\"overrun\"") && !log.contains("\"read-only-written\""));
}
