//! The calls and the time of each command, and the summary of a run.

use clbind::layer::description::Command;
use clbind_observe::Objects;
use std::{cmp::Reverse, collections::BTreeMap, process, time::Duration};

#[derive(Default)]
pub struct Tally {
    commands: BTreeMap<&'static str, (u64, Duration)>,
    /// Whether there has been a call since the last summary.
    pub has_news: bool,
}

impl Tally {
    pub fn add(&mut self, command: &Command, time: Duration) {
        let (calls, total) = self.commands.entry(command.name).or_default();
        (*calls, *total) = (*calls + 1, *total + time);
        self.has_news = true;
    }

    pub fn summary(&mut self, objects: &Objects) -> String {
        self.has_news = false;
        let mut commands: Vec<_> = self.commands.iter().collect();
        commands.sort_by_key(|(_, (_, time))| Reverse(*time));
        let mut text =
            format!("{:>10} {:>14}  command of process {}\n", "calls", "total us", process::id());
        for (name, (calls, time)) in commands {
            text += &format!("{calls:>10} {:>14.3}  {name}\n", time.as_secs_f64() * 1e6);
        }
        let held: Vec<_> = objects.held().collect();
        text += &format!("Objects never released: {}\n", held.len());
        for (object, references) in held {
            let ((ty, handle), creator) = (object.key, object.creator);
            text += &format!("  {ty} {handle:#x} from {creator}, references: {references}");
            text.extend(object.size.map(|size| format!(", bytes: {size}")));
            text.extend(
                object
                    .name
                    .as_ref()
                    .map(|name| format!(", name: \"{}\"", name.as_bytes().escape_ascii())),
            );
            text.push('\n');
        }
        text
    }
}
