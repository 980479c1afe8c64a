//! The options of `clbind check` for continuous integration.

use crate::programs::*;
use clbind_testkit::{Need, Ran, assert_mentions, need};
use clbind_tests::json_lines;
use std::fs;

fn with_file(contents: impl AsRef<[u8]>, mistake: &str) -> Need<Ran> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, contents).unwrap();
    checked(&format!("--suppressions {}", file.path().display()), mistake)
}

#[test]
fn the_lines_that_findings_offer_silence_them() {
    for mistake in ["race wrong", "leak wrong", "crash wrong"] {
        let told = need!(checked("", mistake)).stderr;
        let offered = told.lines().filter_map(|line| line.strip_prefix("    to suppress it: "));
        let offered = Vec::from_iter(offered);
        assert_eq!(offered.len(), told.matches("]: ").count());
        let records = json_lines(&need!(checked("--json", mistake)).stderr);
        assert_eq!(records[0]["suppression"], offered[0]);
        assert_eq!(need!(with_file(offered.join("\n"), mistake)).stderr, "");
    }
}

/// These lines are format 1 of the file, which every later release must read.
#[test]
fn a_line_silences_only_its_rule_at_its_place() {
    let place = marked("mistakes/red_zones.h", "OVERRUN");
    let (own, other) = (place.strip_prefix("mistakes/").unwrap(), format!("{place}0"));
    for (text, is_silenced) in [
        (format!("overrun {own}"), true),
        (format!("overrun tools/mistakes/{own}"), true),
        (format!("\u{feff}# A comment\r\n\r\n  overrun\t{own}  \r\n"), true),
        ("overrun red_zones.h".to_owned(), true),
        ("overrun tools/mistakes/".to_owned(), true),
        ("overrun mistakes".to_owned(), true),
        ("overrun *".to_owned(), true),
        ("* red_zones.h".to_owned(), true),
        (format!("overrun {other}"), false),
        (format!("race {own}"), false),
        ("overrun zones.h".to_owned(), false),
        ("overrun libother.so".to_owned(), false),
        (String::new(), false),
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, &text).unwrap();
        let options = format!("--kernels --allow leak --suppressions {}", file.path().display());
        let ran = need!(checked(&options, "overrun wrong"));
        assert_eq!((ran.stderr.is_empty(), ran.success), (is_silenced, is_silenced), "{text:?}");
    }
}

#[test]
fn a_bad_file_is_named_with_its_line_and_the_program_does_not_run() {
    let many = "leak a_file_with_a_long_name.c:1\n".repeat(5000);
    for (contents, cause) in [
        (&b"leak *\nraec a.c"[..], ":2: \"raec\" is no rule"),
        (b"race", ":1: \"race\" needs a rule and a place"),
        (b"race lib*.so", "cannot be a part of"),
        (b"race a.c # why", "a line of its own"),
        (b"\xff\xfer\0a\0", "valid UTF-8"),
        (many.as_bytes(), "5000 suppressions are too many"),
    ] {
        let ran = need!(with_file(contents, "race wrong"));
        assert_mentions(&ran.stderr, &[cause]);
        assert_eq!((ran.code, &*ran.stdout), (Some(125), ""));
    }
}

#[test]
fn warnings_fail_a_run_on_request() {
    for (options, code) in [("", 0), ("--deny-warnings", 1), ("--deny-warnings --allow leak", 0)] {
        assert_eq!(need!(checked(options, "leak wrong")).code, Some(code), "{options}");
    }
}
