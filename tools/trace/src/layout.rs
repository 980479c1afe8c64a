//! The two layouts of the log, text and JSON Lines, and how each of their lines starts.

use clbind_observe::process;
use clbind_report::{Colour, Printer};
use serde::Serialize;

/// The format of the log: text or JSON, and its options.
pub struct Layout {
    pub is_json: bool,
    pub is_uncut: bool,
    /// When the run began, by `process::now`.
    pub start: u64,
    pub colour: Colour,
}

/// One line of the JSON log: the fields that every line has, and then its own `members`.
#[derive(Serialize)]
struct JsonLine<T> {
    time: f64,
    process: u32,
    thread: u32,
    kind: &'static str,
    #[serde(flatten)]
    members: T,
}

impl Layout {
    fn microseconds(&self, time: u64) -> u64 {
        time.saturating_sub(self.start) / 1000
    }

    /// Starts a line of text in `out` with the time, the process and the thread.
    #[inline(always)]
    pub fn start_line<'a>(&self, out: &'a mut String, time: u64) -> Printer<'a> {
        let mut printer = Printer { out, is_uncut: self.is_uncut };
        printer.decimal::<1_000_000>(self.microseconds(time));
        printer.out.push(' ');
        printer.number(process::id());
        printer.out.push('.');
        printer.number(process::thread());
        printer.out.push(' ');
        printer
    }

    /// A line of JSON with the time, the process, the thread, its `kind` and these `members`.
    pub fn record(&self, time: u64, kind: &'static str, members: impl Serialize) -> String {
        let time = self.microseconds(time) as f64 / 1e6;
        let record =
            JsonLine { time, process: process::id(), thread: process::thread(), kind, members };
        serde_json::to_string(&record).expect("a record is plain data") + "\n"
    }

    /// A line that is not about a call. A text log gets `text`, and a JSON log gets `kind` and `members`.
    pub fn note(&self, text: &str, kind: &'static str, members: impl Serialize) -> String {
        if self.is_json {
            return self.record(process::now(), kind, members);
        }
        let mut line = String::new();
        self.start_line(&mut line, process::now());
        line + text + "\n"
    }
}
