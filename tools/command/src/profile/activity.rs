//! How long each device was busy, and which calls the host made while it was idle.
//!
//! Only the latest intervals are kept, so that memory stays flat. Older ones are summed up.

use super::queues::Run;
use std::collections::BTreeMap;

/// How many calls, and how many intervals of one device, are kept.
const WINDOW: usize = 1 << 16;

/// A start and an end, in nanoseconds.
type Interval = (u64, u64);

/// The times in which one device ran at least one command.
#[derive(Default)]
struct Busy {
    /// The sum of the intervals that are no longer kept.
    earlier: u64,
    intervals: Vec<Interval>,
    /// How long the host was in each function meanwhile, by the function's index.
    in_calls: BTreeMap<usize, u64>,
}

impl Busy {
    /// Sorts the intervals, and joins those that overlap.
    fn merge(&mut self) {
        self.intervals.sort_unstable();
        self.intervals.dedup_by(|later, earlier| {
            let overlaps = later.0 <= earlier.1;
            earlier.1 = if overlaps { earlier.1.max(later.1) } else { earlier.1 };
            overlaps
        });
    }

    /// How much of `start..end` it covers. The intervals must be merged.
    fn within(&self, (start, end): Interval) -> u64 {
        let later = &self.intervals[self.intervals.partition_point(|own| own.1 <= start)..];
        later
            .iter()
            .take_while(|own| own.0 < end)
            .map(|own| own.1.min(end) - own.0.max(start))
            .sum()
    }
}

/// What a device and the host did in a whole run. All times are in nanoseconds.
pub struct DeviceActivity {
    pub name: String,
    pub busy: u64,
    pub idle: u64,
    /// How long the host was in each function while the device was idle.
    pub idle_in_calls: Vec<(String, u64)>,
}

/// The intervals of the devices and of the host's calls.
#[derive(Default)]
pub struct Activity {
    devices: BTreeMap<usize, Busy>,
    /// Each function's index and its total time, by its name.
    functions: BTreeMap<String, (usize, u64)>,
    /// The calls that have not been compared with the devices yet, each with its function's index.
    calls: Vec<(Interval, usize)>,
    /// When the first call began.
    pub first_call: Option<u64>,
}

impl Activity {
    pub fn add_run(&mut self, run: Run) {
        self.devices.entry(run.device).or_default().intervals.push((run.start, run.end));
    }

    pub fn add_call(&mut self, name: &str, (start, end): Interval) {
        if !self.functions.contains_key(name) {
            self.functions.insert(name.to_owned(), (self.functions.len(), 0));
        }
        if let Some((index, total)) = self.functions.get_mut(name) {
            *total += end.saturating_sub(start);
            self.calls.push(((start, end.max(start)), *index));
        }
        self.first_call = Some(self.first_call.map_or(start, |first| first.min(start)));
        if self.calls.len() >= WINDOW {
            // The commands that ran during the later half may not have been timed yet.
            self.settle(WINDOW / 2);
        }
    }

    /// Compares the `count` oldest calls with the devices, and then sums up the intervals that do not fit.
    fn settle(&mut self, count: usize) {
        for busy in self.devices.values_mut() {
            busy.merge();
            for (interval, function) in &self.calls[..count] {
                *busy.in_calls.entry(*function).or_default() += busy.within(*interval);
            }
            let oldest = busy.intervals.drain(..busy.intervals.len().saturating_sub(WINDOW));
            busy.earlier += oldest.map(|(start, end)| end - start).sum::<u64>();
        }
        self.calls.drain(..count);
    }

    /// The activity of the devices with these `names`, in a run that took `wall` nanoseconds.
    pub fn end(mut self, names: impl Iterator<Item = String>, wall: u64) -> Vec<DeviceActivity> {
        self.settle(self.calls.len());
        let of_device = |(device, name)| {
            let own = self.devices.remove(&device).unwrap_or_default();
            let busy = (own.earlier + own.within((0, u64::MAX))).min(wall);
            let idle_in = |(name, (index, total)): (&String, &(usize, u64))| {
                let while_busy = own.in_calls.get(index).copied().unwrap_or(0);
                (name.clone(), total.saturating_sub(while_busy).min(wall - busy))
            };
            let idle_in_calls = Vec::from_iter(self.functions.iter().map(idle_in));
            DeviceActivity { name, busy, idle: wall - busy, idle_in_calls }
        };
        names.enumerate().map(of_device).collect()
    }
}
