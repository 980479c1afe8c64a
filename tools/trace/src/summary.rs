//! The summary at the end of a process's log: each command's count and time, and the objects that were never released.

use crate::layout::Layout;
use clbind::layer::description::Command;
use clbind_observe::{Object, ObjectTable, Returned};
use clbind_report::Value;
use serde_json::json;
use std::{cmp::Reverse, ptr};

/// The totals of one process's calls so far.
#[derive(Default)]
pub struct Summary {
    /// Sorted by the addresses of the commands' descriptions, which are quicker to compare than names.
    totals: Vec<CommandTotal>,
    /// Whether there has been a call since the last summary.
    pub has_new_calls: bool,
}

/// The number and the total time of the calls of one command.
#[derive(Clone, Copy)]
struct CommandTotal {
    command: &'static Command,
    calls: u64,
    nanoseconds: u64,
}

impl Summary {
    pub fn add(&mut self, command: &'static Command, returned: Returned) {
        self.has_new_calls = true;
        let found =
            self.totals.binary_search_by_key(&ptr::from_ref(command), |total| total.command);
        let place = found.unwrap_or_else(|place| {
            self.totals.insert(place, CommandTotal { command, calls: 0, nanoseconds: 0 });
            place
        });
        self.totals[place].calls += 1;
        self.totals[place].nanoseconds += returned.end - returned.start;
    }

    /// The lines of the summary. The slowest command is the first.
    pub fn lines(&mut self, objects: &ObjectTable, layout: &Layout) -> String {
        self.has_new_calls = false;
        let (mut totals, mut held) = (self.totals.clone(), Vec::from_iter(objects.held()));
        totals.sort_by_key(|total| Reverse(total.nanoseconds));
        held.sort_by_key(|(object, _)| object.number);
        let mut lines = String::from_iter(totals.into_iter().map(|total| total.line(layout)));
        if !layout.is_json {
            lines += &layout.note(&format!("Objects never released: {}", held.len()), "", ());
        }
        lines.extend(
            held.into_iter().map(|(object, references)| unreleased(object, references, layout)),
        );
        lines
    }
}

impl CommandTotal {
    fn line(self, layout: &Layout) -> String {
        let Self { command: Command { name, .. }, calls, nanoseconds } = self;
        let text = format!("total: {:.3} us in {calls} of {name}", nanoseconds as f64 / 1e3);
        let members = json!({"command": name, "calls": calls, "nanoseconds": nanoseconds});
        layout.note(&text, "total", members)
    }
}

fn unreleased(object: &Object, references: u32, layout: &Layout) -> String {
    let size = object.size.map(|size| format!(", bytes: {size}")).unwrap_or_default();
    let text =
        format!("never released: {object} from {}, references: {references}{size}", object.creator);
    let members = json!({"object": Value::Object(object), "command": object.creator, "references": references});
    layout.note(&text, "unreleased", members)
}
