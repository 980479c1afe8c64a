//! Writes findings, and counts those that repeat.

use crate::{finding::Finding, place::Place};
use clbind::names;
use clbind_observe::process::{self, PerProcess};
use clbind_report::{
    Colour, Log,
    remote_flag::RemoteFlag,
    rules::Rule,
    settings::{CheckSettings, Settings},
};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// How many stack frames the text output shows. JSON has all that were captured.
const SHOWN_FRAMES: usize = 4;

/// The call that a finding is about: its command, its arguments, and where it was made.
#[derive(Clone)]
pub struct CallSite {
    pub command: &'static str,
    pub arguments: FormattedArguments,
    pub place: Place,
    pub thread: u32,
}

/// A call's arguments, already formatted as text or as JSON.
#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum FormattedArguments {
    Text(String),
    Json(Value),
}

/// What makes two findings the same: the rule, the place, and the message without its numbers.
type RepeatKey = (&'static str, Place, String);

/// The first of a series of equal findings, and how often it has occurred.
struct Repeats {
    rule: Rule,
    message: String,
    count: u64,
    /// The count that was last written.
    written: u64,
}

/// The checker's log, with its format and the findings that it has seen.
pub struct Output {
    is_json: bool,
    /// The names of the rules that are silenced.
    allowed: Vec<String>,
    error_flag: Option<RemoteFlag>,
    /// The log as it was first opened. Each process starts with a copy of it.
    opened: Log,
    colour: Colour,
    state: PerProcess<(Log, BTreeMap<RepeatKey, Repeats>)>,
}

impl Output {
    pub fn open() -> Self {
        let settings = Settings::<CheckSettings>::from_environment();
        let CheckSettings { output, allowed, is_json, error: error_flag } =
            settings.map(|settings| settings.tool).unwrap_or_default();
        let opened = Log::open("clbind", output);
        Self {
            is_json,
            allowed,
            error_flag,
            colour: opened.colour(),
            opened,
            state: PerProcess::default(),
        }
    }

    /// Formats a call's arguments. Only the format in use is made, since this also runs for each call that may hang.
    pub fn arguments<'a>(
        &self,
        values: impl Iterator<Item = (&'static str, clbind_report::Value<'a>)>,
    ) -> FormattedArguments {
        if self.is_json {
            return FormattedArguments::Json(
                values.map(|(name, value)| (name, json!(value))).collect(),
            );
        }
        FormattedArguments::Text(
            Vec::from_iter(values.map(|(name, value)| format!("{name}={value}"))).join(", "),
        )
    }

    pub fn allows(&self, rule: Rule) -> bool {
        self.allowed.iter().any(|name| name == rule.name)
    }

    /// Writes a finding, unless its rule is silenced. A repeat is only counted.
    pub fn write(&self, finding: &Finding, site: Option<&CallSite>) {
        let Finding { rule, message, notes, .. } = finding;
        if self.allows(*rule) {
            return;
        }
        let place = site.map(|site| &site.place).or(notes.first().map(|(_, place)| place));
        let key = (
            rule.name,
            place.cloned().unwrap_or_default(),
            without_numbers(message) + severity(*rule),
        );
        let (log, repeats) = &mut *self.state.lock(|| (self.opened.clone(), BTreeMap::new()));
        let repeats = repeats.entry(key).or_insert_with(|| Repeats {
            rule: *rule,
            message: message.clone(),
            count: 0,
            written: 1,
        });
        repeats.count += 1;
        if repeats.count == 1 {
            self.error_flag.iter().filter(|_| rule.is_error).for_each(RemoteFlag::set);
            log.write(&if self.is_json {
                as_json(finding, site)
            } else {
                self.as_text(finding, site)
            });
        }
    }

    /// Writes the count of each finding that has been repeated since its count was last written.
    pub fn count_repeats(&self) {
        let (log, repeats) = &mut *self.state.lock(|| (self.opened.clone(), BTreeMap::new()));
        for Repeats { rule, message, count, written } in
            repeats.values_mut().filter(|repeats| repeats.count > repeats.written)
        {
            *written = *count;
            log.write(&match self.is_json {
                true => format!("{}\n", record(*rule, message, *count)),
                false => {
                    format!("clbind: {} was found {count} times, first as: {message}\n", rule.name)
                }
            });
        }
    }

    fn as_text(&self, finding: &Finding, site: Option<&CallSite>) -> String {
        let (Colour { bad, doubtful, strong, end, .. }, rule) = (self.colour, finding.rule);
        let (colour, message) = (if rule.is_error { bad } else { doubtful }, &finding.message);
        let mut lines = Vec::new();
        if let Some(CallSite {
            command,
            arguments: FormattedArguments::Text(arguments),
            place,
            ..
        }) = site
        {
            lines.push(format!("in {command}({arguments})"));
            lines.extend(
                place.describe().iter().take(SHOWN_FRAMES).map(|line| format!("at {line}")),
            );
        }
        for (text, place) in &finding.notes {
            let at = place.describe().first().map(|line| format!(" at {line}")).unwrap_or_default();
            lines.extend((text.clone() + &at).lines().map(str::to_owned));
        }
        lines.extend(finding.status.map(names::cl_int).map(|status| match finding.stops_call {
            true => format!("the call returns {status}, and does not reach the driver"),
            false => format!("the specification's status is {status}"),
        }));
        let lines =
            lines.iter().map(|line| format!("    {}\n", clbind_report::without_controls(line)));
        format!(
            "clbind: {colour}{}[{}]{end}: {strong}{message}{end}\n{}",
            severity(rule),
            rule.name,
            String::from_iter(lines)
        )
    }
}

fn severity(rule: Rule) -> &'static str {
    if rule.is_error { "error" } else { "warning" }
}

fn without_numbers(message: &str) -> String {
    let words = message
        .split([' ', '#'])
        .filter(|word| !word.trim_start_matches('[').starts_with(|c: char| c.is_ascii_digit()));
    words.collect()
}

fn record(rule: Rule, message: &str, count: u64) -> Value {
    json!({"severity": severity(rule), "rule": rule.name, "message": message, "count": count, "process": process::id()})
}

fn as_json(finding: &Finding, site: Option<&CallSite>) -> String {
    let mut record = record(finding.rule, &finding.message, 1);
    record["status"] = finding.status.map(|status| names::cl_int(status).to_string()).into();
    record["notes"] = finding
        .notes
        .iter()
        .map(|(text, place)| json!({"text": text, "place": place.describe()}))
        .collect();
    if let Some(site) = site {
        (record["command"], record["thread"]) = (site.command.into(), site.thread.into());
        record["arguments"] = json!(site.arguments);
        record["place"] = site.place.describe().into();
    }
    format!("{record}\n")
}
