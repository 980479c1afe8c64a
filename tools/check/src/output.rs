//! Writes findings, and counts those that repeat.

use crate::{finding::Finding, place::Place};
use clbind_observe::process::{self, PerProcess};
use clbind_report::{
    Colour, Log,
    findings::{self, FormattedArguments, Report, ReportedCall},
    frames::Frame,
    remote_flag::RemoteFlag,
    rules::Rule,
    settings::CheckSettings,
};
use serde_json::json;
use std::{
    collections::BTreeMap,
    sync::{Arc, MutexGuard},
};

/// The call that a finding is about: its command, its arguments, and where it was made.
#[derive(Clone)]
pub struct CallSite {
    pub command: &'static str,
    pub arguments: FormattedArguments,
    pub place: Place,
    pub thread: u32,
}

/// What makes two findings the same: the rule, the place, and the severity with the message without its numbers.
type RepeatKey = (&'static str, Arc<[Frame]>, String);

/// The first of a series of equal findings, and how often it has occurred.
struct Repeats {
    rule: Rule,
    message: String,
    count: u64,
    /// The count that was last written.
    written: u64,
}

/// The log of one process, and what has been written to it.
struct Written {
    log: Log,
    repeats: BTreeMap<RepeatKey, Repeats>,
    /// The frames of each place, since looking them up is slow.
    frames: BTreeMap<Place, Arc<[Frame]>>,
}

/// The checker's log, with its settings and the findings that it has seen.
pub struct Output {
    pub settings: CheckSettings,
    /// The log as it was first opened. Each process starts with a copy of it.
    opened: Log,
    colour: Colour,
    written: PerProcess<Written>,
}

impl Output {
    pub fn open(settings: CheckSettings) -> Self {
        let opened = Log::open("clbind", settings.output.clone());
        Self { settings, colour: opened.colour(), opened, written: PerProcess::default() }
    }

    fn lock(&self) -> MutexGuard<'_, Written> {
        self.written.lock(|| Written {
            log: self.opened.clone(),
            repeats: BTreeMap::new(),
            frames: BTreeMap::new(),
        })
    }

    /// Formats a call's arguments. Only the format in use is made, since this also runs for each call that may hang.
    pub fn arguments<'a>(
        &self,
        values: impl Iterator<Item = (&'static str, clbind_report::Value<'a>)>,
    ) -> FormattedArguments {
        if self.settings.is_json {
            return FormattedArguments::Json(
                values.map(|(name, value)| (name, json!(value))).collect(),
            );
        }
        FormattedArguments::Text(
            Vec::from_iter(values.map(|(name, value)| format!("{name}={value}"))).join(", "),
        )
    }

    /// The frames of `place`, which is looked up only once.
    pub fn frames(&self, place: &Place) -> Arc<[Frame]> {
        self.lock().frames.entry(place.clone()).or_insert_with(|| place.frames().into()).clone()
    }

    /// Writes a finding, unless it is silenced. A repeat is only counted.
    pub fn write(&self, finding: &Finding, site: Option<&CallSite>) {
        let Finding { rule, ref message, status, stops_call, ref notes } = *finding;
        if self.settings.allows(rule) {
            return;
        }
        let of_call = site.map(|site| self.frames(&site.place));
        let of_notes = Vec::from_iter(notes.iter().map(|(_, place)| self.frames(place)));
        let call = site.zip(of_call.as_deref()).map(|(site, place)| ReportedCall {
            command: site.command,
            arguments: &site.arguments,
            thread: site.thread,
            place,
        });
        let notes = notes.iter().zip(&of_notes).map(|((text, _), place)| (&**text, &**place));
        let (notes, process) = (notes.collect(), process::id());
        let report = Report { rule, message, process, status, stops_call, call, notes };
        if self.settings.suppresses(&report) {
            return;
        }
        let key = (rule.name, report.place().into(), without_numbers(message) + rule.severity());
        let first = || Repeats { rule, message: message.clone(), count: 0, written: 1 };
        let Written { log, repeats, .. } = &mut *self.lock();
        let repeats = repeats.entry(key).or_insert_with(first);
        repeats.count += 1;
        if repeats.count == 1 {
            let fails = rule.is_error || self.settings.denies_warnings;
            self.settings.failure.iter().filter(|_| fails).for_each(RemoteFlag::set);
            log.write(&if self.settings.is_json {
                report.json()
            } else {
                report.text(self.colour)
            });
        }
    }

    /// Writes the count of each finding that has been repeated since its count was last written.
    pub fn count_repeats(&self) {
        let Written { log, repeats, .. } = &mut *self.lock();
        for Repeats { rule, message, count, written } in
            repeats.values_mut().filter(|repeats| repeats.count > repeats.written)
        {
            *written = *count;
            log.write(&match self.settings.is_json {
                true => format!("{}\n", findings::counted(*rule, message, *count, process::id())),
                false => {
                    format!("clbind: {} was found {count} times, first as: {message}\n", rule.name)
                }
            });
        }
    }
}

fn without_numbers(message: &str) -> String {
    let words = message
        .split([' ', '#'])
        .filter(|word| !word.trim_start_matches('[').starts_with(|c: char| c.is_ascii_digit()));
    words.collect()
}
