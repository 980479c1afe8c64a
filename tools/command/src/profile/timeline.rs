//! Writes a timeline in the Trace Event Format, which Perfetto opens.

use clbind_report::journal::{Record, RecordKind};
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
    /// By process id and queue number.
    queues: BTreeMap<(u32, u32), Queue>,
    lanes: u32,
    /// How many arrows have been drawn. Each leads from a call to the command that it enqueued.
    arrows: u64,
}

/// A command queue's part of the timeline.
#[derive(Default)]
struct Queue {
    device: String,
    /// The host's time minus the device's.
    offset: Option<i128>,
    /// Slices of one thread must not overlap, so commands that run side by side get a lane each.
    lanes: Vec<Lane>,
}

/// One row of the timeline, which shows commands of one queue.
#[derive(Clone, Copy)]
struct Lane {
    thread: u32,
    /// When its last command ended, on the device's clock and in the timeline.
    end_on_device: u64,
    end: u64,
}

impl Queue {
    /// When a command began, on the host's clock.
    ///
    /// The device's time for enqueuing a command lies within the call that did it. That bounds the offset between the
    /// clocks. Each command corrects the offset to its own bounds, which also follows a clock that drifts.
    fn on_host(&mut self, record: &Record) -> u64 {
        let [least, most] = [record.start, record.end]
            .map(|time| i128::from(time) - i128::from(record.on_device[0]));
        let offset = *self.offset.insert(self.offset.unwrap_or(least).clamp(least, most));
        u64::try_from(i128::from(record.on_device[1]) + offset).unwrap_or(0).max(record.start)
    }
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

    pub fn add(&mut self, process: u32, kind: RecordKind, name: &str, record: &Record) {
        match kind {
            RecordKind::Queue => {
                self.queues.entry((process, record.queue)).or_default().device = name.to_owned()
            }
            RecordKind::Call => {
                if self.threads.insert((process, record.thread)) {
                    self.name_thread(process, record.thread, &format!("thread {}", record.thread));
                }
                self.slice(
                    json!({"cat": "host", "name": name}),
                    [process, record.thread],
                    [record.start, record.end],
                );
            }
            RecordKind::Kernel | RecordKind::Transfer => {
                self.add_device_command(process, kind, name, record)
            }
        }
    }

    /// Draws a command in a free lane of its queue, with an arrow from the call that enqueued it.
    fn add_device_command(&mut self, process: u32, kind: RecordKind, name: &str, record: &Record) {
        let [_, began, ended] = record.on_device;
        let queue = self.queues.entry((process, record.queue)).or_default();
        let (start, free) = (
            queue.on_host(record),
            queue.lanes.iter().position(|lane| lane.end_on_device <= began),
        );
        let position = free.unwrap_or(queue.lanes.len());
        if free.is_none() {
            self.lanes += 1;
            queue.lanes.push(Lane { thread: FIRST_LANE + self.lanes, end_on_device: 0, end: 0 });
        }
        let title = free.is_none().then(|| format!("queue#{} on {}", record.queue, queue.device));
        let lane = &mut queue.lanes[position];
        let start = start.max(lane.end);
        (lane.end_on_device, lane.end) = (ended, start.saturating_add(ended.saturating_sub(began)));
        let Lane { thread, end, .. } = *lane;
        title.into_iter().for_each(|title| self.name_thread(process, thread, &title));

        let slice = match kind {
            RecordKind::Kernel => json!({"cat": "kernel", "name": name}),
            _ => json!({"cat": "transfer", "name": name, "args": {"bytes": record.bytes}}),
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
