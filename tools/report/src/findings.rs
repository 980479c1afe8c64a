//! A finding of the checker as the user reads it, in text or in JSON.

use crate::{Colour, frames::Frame, rules::Rule, without_controls};
use clbind::names;
use serde::Serialize;
use serde_json::{Value, json};

/// How many frames of a call's place the text shows. JSON has all.
const SHOWN_FRAMES: usize = 4;

/// A call's arguments, already formatted as text or as JSON.
#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum FormattedArguments {
    Text(String),
    Json(Value),
}

/// The call that a finding is about.
pub struct ReportedCall<'a> {
    pub command: &'static str,
    pub arguments: &'a FormattedArguments,
    pub thread: u32,
    pub place: &'a [Frame],
}

/// A finding whose places have been looked up.
pub struct Report<'a> {
    pub rule: Rule,
    pub message: &'a str,
    pub process: u32,
    /// The status that the specification has the call return.
    pub status: Option<i32>,
    /// Whether the call gets that status, and never reaches the driver.
    pub stops_call: bool,
    pub call: Option<ReportedCall<'a>>,
    /// Further lines, each with a related place, which may be empty.
    pub notes: Vec<(&'a str, &'a [Frame])>,
}

impl Report<'_> {
    /// The place of its call or, if it has none, of its first note.
    pub fn place(&self) -> &[Frame] {
        let of_note = || self.notes.first().map(|(_, place)| *place);
        self.call.as_ref().map(|call| call.place).or_else(of_note).unwrap_or_default()
    }

    /// The line of a file of suppressions that silences it.
    fn suppression(&self) -> String {
        let place = Frame::shown(self.place()).first().map_or("*".to_owned(), |own| own.pattern());
        format!("{} {place}", self.rule.name)
    }

    pub fn text(&self, Colour { bad, doubtful, strong, end, .. }: Colour) -> String {
        let mut lines = Vec::new();
        if let Some(ReportedCall {
            command,
            arguments: FormattedArguments::Text(arguments),
            place,
            ..
        }) = &self.call
        {
            lines.push(format!("in {command}({arguments})"));
            let frames = Frame::shown(place).into_iter().take(SHOWN_FRAMES);
            lines.extend(frames.map(|frame| format!("at {frame}")));
        }
        for (text, place) in &self.notes {
            let at = Frame::shown(place).first().map(|frame| format!(" at {frame}"));
            lines.extend(format!("{text}{}", at.unwrap_or_default()).lines().map(str::to_owned));
        }
        lines.extend(self.status.map(names::cl_int).map(|status| match self.stops_call {
            true => format!("the call returns {status}, and does not reach the driver"),
            false => format!("the specification's status is {status}"),
        }));
        lines.push(format!("to suppress it: {}", self.suppression()));
        let lines = lines.iter().map(|line| format!("    {}\n", without_controls(line)));
        format!(
            "clbind: {}{}[{}]{end}: {strong}{}{end}\n{}",
            if self.rule.is_error { bad } else { doubtful },
            self.rule.severity(),
            self.rule.name,
            self.message,
            String::from_iter(lines)
        )
    }

    /// One line of JSON.
    pub fn json(&self) -> String {
        let lines = |place| Vec::from_iter(Frame::shown(place).into_iter().map(Frame::to_string));
        let mut record = counted(self.rule, self.message, 1, self.process);
        record["status"] = self.status.map(|status| names::cl_int(status).to_string()).into();
        let notes = self.notes.iter();
        record["notes"] =
            notes.map(|(text, place)| json!({"text": text, "place": lines(place)})).collect();
        record["suppression"] = self.suppression().into();
        if let Some(call) = &self.call {
            (record["command"], record["thread"]) = (call.command.into(), call.thread.into());
            (record["arguments"], record["place"]) =
                (json!(call.arguments), lines(call.place).into());
        }
        format!("{record}\n")
    }
}

/// The members that each JSON record has.
pub fn counted(rule: Rule, message: &str, count: u64, process: u32) -> Value {
    json!({"severity": rule.severity(), "rule": rule.name, "message": message, "count": count, "process": process})
}
