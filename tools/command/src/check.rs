//! The subcommands `clbind check` and `clbind rules`.

use crate::{arguments::CheckArgs, child::FAILED, output::shared_output, session::Session};
use anyhow::Result;
use clbind_report::{remote_flag::FlagListener, rules, settings::CheckSettings};
use std::{os::unix::process::ExitStatusExt, process::ExitStatus};

const FOUND_AN_ERROR: i32 = 1;

pub fn run(arguments: CheckArgs) -> Result<ExitStatus> {
    let (output, mut error) =
        (shared_output(arguments.run.output.as_deref())?, FlagListener::new()?);
    let tool = CheckSettings {
        output,
        allowed: arguments.allow,
        is_json: arguments.json,
        error: Some(error.flag.clone()),
    };
    let mut session = Session::new(tool, &arguments.run)?;
    let status = session.run(&arguments.run, || _ = error.is_set())?;
    // A raw wait status has the exit code in its second byte.
    Ok(match (status.success(), error.is_set(), session.loaded.is_set()) {
        (true, true, _) => ExitStatus::from_raw(FOUND_AN_ERROR << 8),
        (true, _, false) => ExitStatus::from_raw(FAILED << 8),
        _ => status,
    })
}

/// All rules, as the Markdown of docs/rules.md.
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
