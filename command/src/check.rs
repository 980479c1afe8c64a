//! `clbind check` and `clbind rules`.

use crate::{arguments, session::Session, shared_output};
use anyhow::Result;
use clbind_report::{rules, settings};
use std::{os::unix::process::ExitStatusExt, process::ExitStatus};

/// The exit code 1, as `wait` reports it.
const FOUND_AN_ERROR: i32 = 1 << 8;

pub fn run(arguments: arguments::Check) -> Result<ExitStatus> {
    let output = shared_output(arguments.run.output.as_deref())?;
    let session = Session::new(settings::Check {
        output,
        allowed: arguments.allow,
        is_json: arguments.json,
    })?;
    let status = session.run(&arguments.run, || {})?;
    let has_error = session.settings.error_mark().exists();
    Ok(if status.success() && has_error { ExitStatus::from_raw(FOUND_AN_ERROR) } else { status })
}

/// As Markdown. It is also the page docs/rules.md.
pub fn table() -> String {
    let mut text = String::from(
        "# The rules of `clbind check`\n\n`clbind rules` prints this page. Each rule says what must hold.\n",
    );
    for (topic, rules) in rules::by_topic() {
        text += &format!("\n## {topic}\n\n| Rule | Kind | What must hold |\n|---|---|---|\n");
        for rule in rules {
            text += &format!(
                "| `{}` | {} | {} |\n",
                rule.name,
                if rule.is_error { "error" } else { "warning" },
                rule.text
            );
        }
    }
    text
}
