//! The errors that `clbind check` finds in programs that we trust.

use crate::json_lines;
use serde_json::Value;
use std::{collections::BTreeSet, fs, path::Path};

/// Each line of known_errors.txt has a program, a rule and a command, and after `: ` why the error is real.
const KNOWN: &str = include_str!("known_errors.txt");

/// Fails if a log of `clbind check --json` has an error that is not known to be real in `program`.
pub fn assert_all_are_real(program: &str, log: &Path) {
    let findings = json_lines(&fs::read_to_string(log).unwrap()).into_iter();
    let known =
        BTreeSet::from_iter(KNOWN.lines().filter_map(|line| Some(line.split_once(": ")?.0)));
    let is_new = |finding: &Value| {
        let [rule, command] = ["rule", "command"].map(|key| finding[key].as_str().unwrap_or("-"));
        finding["severity"] == "error"
            && finding["count"] == 1
            && !known.contains(&*format!("{program} {rule} {command}"))
    };
    let new = String::from_iter(findings.filter(is_new).map(|finding| format!("{finding}\n")));
    assert!(new.is_empty(), "{program} has errors that are not in known_errors.txt:\n{new}");
}
