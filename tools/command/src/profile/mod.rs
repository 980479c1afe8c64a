//! The subcommand `clbind profile`. It reads the layer's measurements while the program runs, and reports them.

mod tables;
mod timeline;

use crate::{
    arguments::ProfileArgs,
    output::{create, print_message},
    session::Session,
};
use anyhow::Result;
use clbind_report::{Colour, journal, settings::ProfileSettings};
use std::{
    io::{self, Write},
    process::ExitStatus,
};
use tables::Tables;
use timeline::Timeline;

pub fn run(arguments: &ProfileArgs) -> Result<ExitStatus> {
    let mut session = Session::new(ProfileSettings, &arguments.run)?;
    let output = arguments.run.output.as_deref().map(create).transpose()?;
    let timeline = arguments.timeline.as_deref().map(create).transpose()?;
    let (mut tables, mut timeline) =
        (Tables::default(), timeline.map(|file| Timeline::new(file, session.settings.start)));
    let folder = session.settings.folder.clone();
    let mut drain = |is_last| {
        journal::drain(&folder, is_last, |process, kind, name, record| {
            tables.add(kind, name, &record);
            timeline.iter_mut().for_each(|timeline| timeline.add(process, kind, name, &record));
        })
    };
    // What cannot be read now is tried again at the end.
    let status = session.run(&arguments.run, || _ = drain(false))?;
    let drained = drain(true);
    let written = match output {
        Some(mut file) => file.write_all(tables.text(Colour::default()).as_bytes()),
        None => io::stderr().write_all(tables.text(Colour::of(&io::stderr())).as_bytes()),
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
