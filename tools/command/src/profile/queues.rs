//! The queues of a run: the device of each, and its clock.

use clbind_report::journal::{JournalEntry, Record};
use std::collections::BTreeMap;

/// A command queue of one process.
#[derive(Default)]
struct Queue {
    /// Its index in `Queues::devices`.
    device: usize,
    /// The host's time minus the device's.
    offset: Option<i128>,
}

/// Where and when a command ran.
#[derive(Clone, Copy)]
pub struct Run {
    /// Its index in `Queues::devices`.
    pub device: usize,
    /// On the host's clock.
    pub start: u64,
    pub end: u64,
}

/// The queues that the records have named.
#[derive(Default)]
pub struct Queues {
    /// By process id and queue number.
    queues: BTreeMap<(u32, u32), Queue>,
    /// The name of each device, and its position in its platform.
    devices: Vec<(String, u64)>,
}

impl Queues {
    pub fn add(&mut self, entry: &JournalEntry<'_>) {
        let own = (entry.name.trim().to_owned(), entry.details.device);
        let device =
            self.devices.iter().position(|known| *known == own).unwrap_or(self.devices.len());
        self.devices.extend((device == self.devices.len()).then_some(own));
        self.queues.insert((entry.process, entry.record.queue), Queue { device, offset: None });
    }

    pub fn device_count(&self) -> usize {
        self.devices.len()
    }

    /// A device's name, with its position in its platform if another has the same name.
    pub fn device_name(&self, device: usize) -> String {
        let Some((name, position)) = self.devices.get(device) else { return "a device".to_owned() };
        match self.devices.iter().filter(|(other, _)| other == name).count() {
            1 => name.clone(),
            _ => format!("{name} ({position})"),
        }
    }

    /// Places the command of `entry` on the host's clock.
    ///
    /// The device's time for enqueuing a command lies within the call that did it. That bounds the offset between the
    /// clocks. Each command corrects the offset to its own bounds, which also follows a clock that drifts.
    pub fn run(&mut self, entry: &JournalEntry<'_>) -> Run {
        let Record { start, end, on_device: [enqueued, began, ended], queue, .. } = entry.record;
        let queue = self.queues.entry((entry.process, queue)).or_default();
        let [least, most] = [start, end].map(|time| i128::from(time) - i128::from(enqueued));
        let offset = *queue.offset.insert(queue.offset.unwrap_or(least).clamp(least, most));
        let start = u64::try_from(i128::from(began) + offset).unwrap_or(0).max(start);
        Run { device: queue.device, start, end: start.saturating_add(ended.saturating_sub(began)) }
    }
}
