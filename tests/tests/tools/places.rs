//! The places of findings in C++, in Python, and in code without debug information.

use crate::programs::*;
use clbind_testkit::{Need, assert_mentions, installed, need, root, run, system};
use clbind_tests::json_lines;
use std::{collections::BTreeSet, fs, path::Path, process::Command};

/// The frames of each finding that `command` gives, and what it prints.
fn places(command: &mut Command) -> (Vec<Vec<String>>, String) {
    let ran = run(command);
    let records = json_lines(&ran.stderr).into_iter().filter(|record| record["count"] == 1);
    let frames = records.map(|record| serde_json::from_value(record["place"].clone()).unwrap());
    (frames.collect(), ran.stdout)
}

fn of_cpp(flags: &[&str], output: &Path) -> Need<Vec<Vec<String>>> {
    let mut compiler = Command::new(system("c++")?);
    compiler.arg(root().join("tests/tests/tools/places.cpp")).args(flags).arg("-o").arg(output);
    compile_with_opencl(&mut compiler)?;
    Ok(places(clbind("pocl", "check --json --allow leak")?.arg(output)).0)
}

#[test]
fn a_program_on_opencl_hpp_has_readable_places_with_debug_information_and_without() {
    let folder = tempfile::tempdir().unwrap();
    let (program, stripped) = (folder.path().join("viewer"), folder.path().join("stripped"));
    let [first, second] = &need!(of_cpp(&["-g"], &program))[..] else { panic!("two places") };
    let read = marked("places.cpp", "READ");
    assert_mentions(&first[0], &[&read, " in image::Picture<float>::download("]);
    assert_mentions(&first[1], &[&marked("places.cpp", "FIRST")]);
    assert_mentions(&second[1], &[&marked("places.cpp", "SECOND")]);

    let mut strip = Command::new(need!(system("strip")));
    run(strip.args(["--strip-debug", "-o"]).args([&stripped, &program])).succeeded();
    let found = places(need!(clbind("pocl", "check --json --allow leak")).arg(&stripped)).0;
    let [first, second] = &found[..] else { panic!("{found:?}") };
    assert_mentions(&first[0], &["stripped+0x", " in cl::CommandQueue::enqueueReadBuffer("]);
    assert_mentions(&first[1], &[" in image::Picture<float>::download("]);
    // The offset leads to the line, in a build that has it.
    let offset = second[2].strip_prefix("stripped+").unwrap().strip_suffix(" in main").unwrap();
    let line =
        run(Command::new(need!(system("addr2line"))).arg("-e").arg(&program).arg(offset)).stdout;
    assert_mentions(&line, &[&marked("places.cpp", "SECOND")]);
}

#[test]
fn a_python_scripts_lines_are_told_apart_on_any_thread() {
    let mut command = need!(clbind("pocl", "check --json --allow leak"));
    command.arg(need!(installed("python/bin/python")));
    command.arg(root().join("tests/tests/tools/places.py"));
    let (found, printed) = places(&mut command);
    assert_eq!(printed, "ended\n");
    assert!(found.iter().all(|place| !place.is_empty()), "{found:?}");
    let lines = found.iter().filter_map(|place| place[0].rsplit_once('/')?.1.split(' ').next());
    let lines = Vec::from_iter(lines.filter(|line| line.starts_with("places.py")));
    let expected = ["RELEASED", "HELD", "THREAD", "CALLBACK", "LATER", "CHILD"]
        .map(|mark| marked("places.py", mark));
    assert_eq!(lines.len(), 6, "{found:?}");
    assert_eq!(
        BTreeSet::from_iter(lines),
        expected.iter().map(|own| &**own).collect(),
        "{found:?}"
    );
}

#[test]
fn a_python_scripts_objects_have_the_lines_that_made_and_released_them() {
    let mut command = need!(clbind("pocl", "check --json --allow leak,null-handle,refused"));
    command.arg(need!(installed("python/bin/python")));
    let ran = run(command.arg(root().join("tests/tests/tools/lifetimes.py")));
    let findings = json_lines(&ran.stderr);
    let findings = Vec::from_iter(findings.iter().filter(|record| record["count"] == 1));
    assert_eq!(findings.len(), 3, "{}", ran.stderr);
    for (finding, name) in findings.iter().zip(["FIRST", "SECOND", "LATER"]) {
        let line = |place: &serde_json::Value, mark: &str| {
            let marked = marked("lifetimes.py", &format!("{name} {mark}"));
            assert_mentions(place[0].as_str().unwrap(), &[&format!("{marked} in ")]);
        };
        line(&finding["place"], "USED");
        line(&finding["notes"][0]["place"], "RELEASED");
        line(&finding["notes"][1]["place"], "MADE");
    }
}

#[test]
fn a_library_under_a_python_script_can_be_suppressed() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (library, is_silenced) in [("libffi.so", true), ("libother.so", false)] {
        fs::write(&file, format!("* {library}")).unwrap();
        let mut command = need!(clbind("pocl", "check --json --allow leak --suppressions"));
        command.arg(file.path()).arg(need!(installed("python/bin/python")));
        let (found, _) = places(command.arg(root().join("tests/tests/tools/places.py")));
        let is_in_script = |place: &Vec<String>| place[0].contains("places.py");
        assert_eq!(found.iter().any(is_in_script), !is_silenced, "{found:?}");
    }
}
