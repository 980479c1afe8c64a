//! The manual's table of the error conditions of the three default extensions.

use crate::programs::*;
use clbind::{layer::description::Command, names};
use clbind_testkit::{need, root, run};
use std::fs;

const EXTENSIONS: [&str; 3] =
    ["cl_khr_semaphore", "cl_intel_create_buffer_with_properties", "cl_khr_create_command_queue"];

#[test]
fn each_status_of_the_default_extensions_has_a_rule_or_a_reason() {
    let page = fs::read_to_string(root().join("docs/conditions.md")).unwrap();
    let rules = run(&mut need!(clbind("pocl", "rules"))).stdout;
    let lines = page.lines().filter(|line| line.starts_with("| `CL_"));
    let rows = Vec::from_iter(lines.map(|line| Vec::from_iter(line.split('|'))));
    for row in &rows {
        let named = row[4].split('`').skip(1).step_by(2).filter(|name| !name.starts_with("cl"));
        assert!(named.clone().count() > 0 || row[4].starts_with(" None: "), "{row:?}");
        named.for_each(|rule| assert!(rules.contains(&format!("| `{rule}` |")), "{rule}"));
    }
    let commands = Command::all()
        .iter()
        .filter(|own| own.extensions.iter().any(|name| EXTENSIONS.contains(name)));
    assert_eq!(commands.clone().count(), 8);
    for command in commands {
        let listed = (-2000..0).filter(|status| names::causes(command.name, *status).is_some());
        assert!(listed.clone().count() >= 3);
        for status in listed.map(|status| format!("`{}`", names::cl_int(status))) {
            let covers = |row: &Vec<&str>| {
                let is_named = |word: &str| word == "All" || command.name.contains(word);
                row[1].contains(&status) && row[2].split(',').map(str::trim).any(is_named)
            };
            assert!(rows.iter().any(covers), "{} {status}", command.name);
        }
    }
}
