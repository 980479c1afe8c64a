//! The subcommand `clbind profile`. It reads the layer's measurements while the program runs, and reports them.

mod activity;
mod queues;
mod remarks;
mod rows;
mod summary;
mod tables;
mod timeline;

use crate::{
    arguments::ProfileArgs,
    output::{create, print_message},
    session::Session,
};
use activity::Activity;
use anyhow::Result;
use clbind_observe::process::now;
use clbind_report::{
    Colour,
    journal::{self, JournalEntry, RecordKind},
    settings::ProfileSettings,
};
use queues::Queues;
use rows::Rows;
use std::{
    io::{self, Write},
    process::ExitStatus,
};
use summary::Summary;
use timeline::Timeline;

/// Where the records go as they arrive.
#[derive(Default)]
struct Reader {
    queues: Queues,
    activity: Activity,
    rows: Rows,
    timeline: Option<Timeline>,
}

impl Reader {
    fn add(&mut self, entry: &JournalEntry<'_>) {
        self.rows.add(entry);
        match entry.kind {
            RecordKind::Queue => self.queues.add(entry),
            RecordKind::Build => {}
            RecordKind::Call => {
                self.activity.add_call(&entry.name, (entry.record.start, entry.record.end));
                self.timeline.iter_mut().for_each(|timeline| timeline.add_call(entry));
            }
            RecordKind::Kernel | RecordKind::Transfer => {
                let run = self.queues.run(entry);
                self.activity.add_run(run);
                self.timeline
                    .iter_mut()
                    .for_each(|timeline| timeline.add_run(entry, run, &self.queues));
            }
        }
    }
}

pub fn run(arguments: &ProfileArgs) -> Result<ExitStatus> {
    let mut session = Session::new(ProfileSettings, &arguments.run)?;
    let output = arguments.run.output.as_deref().map(create).transpose()?;
    let timeline = arguments.timeline.as_deref().map(create).transpose()?;
    let timeline = timeline.map(|file| Timeline::new(file, session.settings.start));
    let (mut reader, folder) =
        (Reader { timeline, ..Reader::default() }, session.settings.folder.clone());
    // What cannot be read now is tried again at the end.
    let status = session
        .run(&arguments.run, || _ = journal::drain(&folder, false, |entry| reader.add(entry)))?;
    let (start, end) = (session.started, now());
    let drained = journal::drain(&folder, true, |entry| reader.add(entry));
    let Reader { queues, activity, rows, timeline } = reader;
    let (wall, before_first_call) =
        (end - start, activity.first_call.unwrap_or(start).saturating_sub(start));
    let names = (0..queues.device_count()).map(|device| queues.device_name(device));
    let summary = Summary { wall, before_first_call, devices: activity.end(names, wall), rows };
    let report = |colour| match arguments.json {
        true => format!("{:#}\n", tables::json(&summary)),
        false => tables::text(&summary, colour),
    };
    let written = match output {
        Some(mut file) => file.write_all(report(Colour::default()).as_bytes()),
        None => io::stderr().write_all(report(Colour::of(&io::stderr())).as_bytes()),
    };
    let ended = timeline.map_or(Ok(()), Timeline::end);
    // The program has run, so these failures do not change the exit status.
    for (outcome, what) in [
        (drained, "read the measurements"),
        (written, "write the tables"),
        (ended, "write the timeline"),
    ] {
        outcome.unwrap_or_else(|error| print_message(format_args!("cannot {what}: {error}")));
    }
    Ok(status)
}
