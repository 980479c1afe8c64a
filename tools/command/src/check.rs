//! The subcommands `clbind check` and `clbind rules`.

use crate::{arguments::CheckArgs, child::FAILED, output::shared_output, session::Session};
use anyhow::{Context, Result, anyhow, ensure};
use clbind_report::{
    Log,
    findings::Report,
    remote_flag::FlagListener,
    rules::{self, CRASH},
    settings::{CheckSettings, Settings},
    suppressions::Suppression,
    unfinished,
};
use std::{
    fs,
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::ExitStatus,
};

const FOUND_AN_ERROR: i32 = 1;
/// The limit on suppressions, as JSON. They travel in a variable, for which Linux allows 128 KiB.
const MOST_BYTES: usize = 100_000;

pub fn run(arguments: CheckArgs) -> Result<ExitStatus> {
    let suppressions = suppressions(&arguments.suppressions)?;
    let (output, mut failure) =
        (shared_output(arguments.run.output.as_deref())?, FlagListener::new()?);
    let tool = CheckSettings {
        output,
        allowed: arguments.allow,
        suppressions,
        is_json: arguments.json,
        checks_kernels: arguments.kernels,
        denies_warnings: arguments.deny_warnings,
        failure: Some(failure.flag.clone()),
    };
    let mut session = Session::new(tool, &arguments.run)?;
    let status = session.run(&arguments.run, || _ = failure.is_set())?;
    if !status.success() {
        report_crashes(&session.settings, status);
    }
    // A raw wait status has the exit code in its second byte.
    Ok(match (status.success(), failure.is_set(), session.loaded.is_set()) {
        (true, true, _) => ExitStatus::from_raw(FOUND_AN_ERROR << 8),
        (true, _, false) => ExitStatus::from_raw(FAILED << 8),
        _ => status,
    })
}

fn suppressions(files: &[PathBuf]) -> Result<Vec<Suppression>> {
    let mut all = Vec::new();
    for file in files {
        let name = file.display();
        let text = fs::read_to_string(file).with_context(|| format!("cannot read {name}"))?;
        all.extend(Suppression::parse_all(&text).map_err(|cause| anyhow!("{name}:{cause}"))?);
    }
    let is_short = serde_json::to_vec(&all)?.len() <= MOST_BYTES;
    ensure!(is_short, "{} suppressions are too many; about 1,000 fit", all.len());
    Ok(all)
}

/// Lists the unfinished commands of each process that has ended without reaching its exit.
fn report_crashes(Settings { folder, tool, .. }: &Settings<CheckSettings>, status: ExitStatus) {
    let is_gone = |process: &u32| !Path::new(&format!("/proc/{process}")).exists();
    for (process, lines) in unfinished::left_in(folder) {
        let message = format!("process {process} has died with unfinished commands ({status})");
        let notes = lines.iter().map(|line| (&**line, &[][..])).collect();
        let report = Report {
            rule: CRASH,
            message: &message,
            process,
            status: None,
            stops_call: false,
            call: None,
            notes,
        };
        if is_gone(&process)
            && !lines.is_empty()
            && !tool.allows(CRASH)
            && !tool.suppresses(&report)
        {
            let mut log = Log::open("clbind", tool.output.clone());
            log.write(&if tool.is_json { report.json() } else { report.text(log.colour()) });
        }
    }
}

/// All rules, as the Markdown of docs/rules.md.
pub fn table() -> String {
    let mut text = String::from(
        "# The rules of `clbind check`\n\n`clbind rules` prints this page. Each rule says what must hold.\n",
    );
    for (topic, rules) in rules::by_topic() {
        text += &format!("\n## {topic}\n\n| Rule | Kind | What must hold |\n|---|---|---|\n");
        for rule in rules {
            text += &format!("| `{}` | {} | {} |\n", rule.name, rule.severity(), rule.text);
        }
    }
    text
}
