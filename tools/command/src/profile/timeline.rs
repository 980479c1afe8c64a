//! Writes a timeline in the Trace Event Format, which Perfetto opens.

use super::{
    queues::{Queues, Run},
    rows,
};
use clbind_report::journal::{JournalEntry, RecordKind};
use serde_json::{Value, json};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    io::{self, BufWriter, Write},
};

/// Lanes get thread ids above this. The format has only threads, so each lane is written as one.
const FIRST_LANE: u32 = 1_000_000;

/// A timeline file, which is written as the records arrive.
pub struct Timeline {
    file: BufWriter<File>,
    /// The first failure to write.
    outcome: io::Result<()>,
    is_empty: bool,
    start: u64,
    /// The threads that have been named, by process id and thread number.
    threads: BTreeSet<(u32, u32)>,
    /// The lanes of each queue, by process id and queue number. Slices of one thread must not overlap, so commands that
    /// run side by side get a lane each.
    queues: BTreeMap<(u32, u32), Vec<Lane>>,
    lanes: u32,
    /// How many arrows have been drawn. Each leads from a call to the command that it enqueued.
    arrows: u64,
}

/// One row of the timeline, which shows commands of one queue.
#[derive(Clone, Copy)]
struct Lane {
    thread: u32,
    /// When its last command ended, on the device's clock and in the timeline.
    end_on_device: u64,
    end: u64,
}

impl Timeline {
    pub fn new(file: File, start: u64) -> Self {
        let mut file = BufWriter::new(file);
        let outcome = file.write_all(b"[");
        Self {
            file,
            outcome,
            is_empty: true,
            start,
            threads: BTreeSet::new(),
            queues: BTreeMap::new(),
            lanes: 0,
            arrows: 0,
        }
    }

    pub fn add_call(&mut self, &JournalEntry { process, ref name, record, .. }: &JournalEntry<'_>) {
        if self.threads.insert((process, record.thread)) {
            self.name_thread(process, record.thread, &format!("thread {}", record.thread));
        }
        let slice = json!({"cat": "host", "name": name});
        self.slice(slice, [process, record.thread], [record.start, record.end]);
    }

    /// Draws a command in a free lane of its queue, with an arrow from the call that enqueued it.
    pub fn add_run(&mut self, entry: &JournalEntry<'_>, run: Run, queues: &Queues) {
        let JournalEntry { process, kind, ref name, record, .. } = *entry;
        let [_, began, ended] = record.on_device;
        let lanes = self.queues.entry((process, record.queue)).or_default();
        let free = lanes.iter().position(|lane| lane.end_on_device <= began);
        let position = free.unwrap_or(lanes.len());
        if free.is_none() {
            self.lanes += 1;
            lanes.push(Lane { thread: FIRST_LANE + self.lanes, end_on_device: 0, end: 0 });
        }
        let lane = &mut lanes[position];
        let start = run.start.max(lane.end);
        (lane.end_on_device, lane.end) = (ended, start.saturating_add(run.end - run.start));
        let Lane { thread, end, .. } = *lane;
        if free.is_none() {
            let title = format!("queue#{} on {}", record.queue, queues.device_name(run.device));
            self.name_thread(process, thread, &title);
        }

        let slice = if kind == RecordKind::Kernel {
            let [global, local] =
                rows::sizes(entry).map(|own| Some(own).filter(|own| !own.is_empty()));
            json!({"cat": "kernel", "name": name, "args": {"global_size": global, "local_size": local}})
        } else {
            json!({"cat": "transfer", "name": name, "args": {"bytes": record.bytes}})
        };
        self.slice(slice, [process, thread], [start, end]);
        // Each end of an arrow belongs to the slice around it.
        self.arrows += 1;
        let id = format!("{:#x}", self.arrows);
        for (phase, thread, time) in [("s", record.thread, record.start), ("f", thread, start)] {
            let time = self.microseconds(time);
            self.write(&json!({
                "ph": phase,
                "bp": "e",
                "cat": "enqueue",
                "name": "enqueue",
                "id": id,
                "pid": process,
                "tid": thread,
                "ts": time,
            }));
        }
    }

    fn microseconds(&self, time: u64) -> f64 {
        time.saturating_sub(self.start) as f64 / 1e3
    }

    fn slice(&mut self, mut event: Value, [process, thread]: [u32; 2], [start, end]: [u64; 2]) {
        (event["ph"], event["pid"], event["tid"]) = ("X".into(), process.into(), thread.into());
        (event["ts"], event["dur"]) =
            (self.microseconds(start).into(), ((end - start) as f64 / 1e3).into());
        self.write(&event);
    }

    fn name_thread(&mut self, process: u32, thread: u32, name: &str) {
        self.write(&json!({"ph": "M", "name": "thread_name", "pid": process, "tid": thread, "args": {"name": name}}));
    }

    fn write(&mut self, event: &Value) {
        if self.outcome.is_ok() {
            self.outcome = write!(self.file, "{}\n{event}", if self.is_empty { "" } else { "," });
            self.is_empty = false;
        }
    }

    pub fn end(mut self) -> io::Result<()> {
        self.outcome?;
        self.file.write_all(b"\n]\n")?;
        self.file.flush()
    }
}
