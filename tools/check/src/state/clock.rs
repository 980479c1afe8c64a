//! The happens-before relation between commands, as vector clocks.
//!
//! The commands of each queue are numbered. A clock is a set of commands. A command's own clock has that command, and
//! all that must end before it starts. Where a size limit is reached, more commands are assumed to be ordered than
//! really are. So a race can be missed, but a false one is never reported.

use super::locks::locked;
use crate::place::Place;
use smallvec::SmallVec;
use std::sync::{
    Arc, Mutex, OnceLock,
    atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

const MOST_SPANS: usize = 32;
const MOST_GATES: usize = 16;

/// A set of command numbers, as sorted ranges that include both ends. Beyond `MOST_SPANS`, the two lowest ranges are
/// joined.
#[derive(Clone, Default)]
struct Spans(SmallVec<[(u64, u64); 1]>);

impl Spans {
    fn add(&mut self, (mut first, mut last): (u64, u64)) {
        if self.0.is_empty() {
            return self.0.push((first, last));
        }
        if let Some(newest) = self.0.last_mut().filter(|own| (own.0..=own.1 + 1).contains(&first)) {
            newest.1 = newest.1.max(last);
            return;
        }
        let from = self.0.partition_point(|span| span.1 + 1 < first);
        let to = self.0.partition_point(|span| span.0 <= last + 1);
        if from < to {
            (first, last) = (first.min(self.0[from].0), last.max(self.0[to - 1].1));
            self.0[from] = (first, last);
            self.0.drain(from + 1..to);
        } else {
            self.0.insert(from, (first, last));
        }
        if self.0.len() > MOST_SPANS {
            self.0[0].1 = self.0.remove(1).1;
        }
    }

    fn has(&self, (first, last): (u64, u64)) -> bool {
        self.0.iter().any(|span| span.0 <= first && last <= span.1)
    }

    fn have_ended(&self, timeline: &Timeline) -> bool {
        let ended = locked(&timeline.ended);
        self.0.iter().all(|span| ended.has(*span))
    }
}

/// The sequence of one queue's commands. Clocks refer to a queue through this.
pub struct Timeline {
    /// The queue's name in findings.
    pub name: String,
    /// The commands that the host knows to have ended. Whatever it enqueues later comes after them.
    ended: Mutex<Spans>,
    /// The number of the last command that has been flushed.
    pub flushed: AtomicU64,
}

impl Timeline {
    pub fn new(name: String) -> Arc<Self> {
        Arc::new(Self { name, ended: Mutex::default(), flushed: AtomicU64::new(0) })
    }
}

/// Identifies an enqueued command, by its queue and its number there.
#[derive(Clone)]
pub struct CommandId {
    pub timeline: Arc<Timeline>,
    pub number: u64,
}

impl CommandId {
    pub fn has_ended(&self) -> bool {
        locked(&self.timeline.ended).has((self.number, self.number))
    }
}

/// Something that holds commands up until the host acts: a user event, or a semaphore wait that has no signal yet.
/// Which commands come before it is only known once it opens.
pub struct Gate {
    /// Its description in findings, such as "event#1, a user event that is not set".
    pub name: String,
    /// Where the program created it.
    pub place: Place,
    /// The commands that come before it. It is set when the gate opens.
    pub opened_after: OnceLock<Clock>,
    /// Whether the program has released the object by which it could be opened.
    pub is_abandoned: AtomicBool,
}

impl Gate {
    pub fn new(name: String, place: Place) -> Arc<Self> {
        Arc::new(Self {
            name,
            place,
            opened_after: OnceLock::new(),
            is_abandoned: AtomicBool::new(false),
        })
    }
}

/// A set of commands and gates, usually all that must end before some command starts.
#[derive(Clone, Default)]
pub struct Clock {
    timelines: SmallVec<[(Arc<Timeline>, Spans); 1]>,
    pub gates: Vec<Arc<Gate>>,
    /// Whether gates were left out because there were more than `MOST_GATES`.
    has_lost_gates: bool,
}

impl Clock {
    fn spans(&mut self, timeline: &Arc<Timeline>) -> &mut Spans {
        let known = self.timelines.iter().position(|(own, _)| Arc::ptr_eq(own, timeline));
        let position = known.unwrap_or_else(|| {
            self.timelines.push((timeline.clone(), Spans::default()));
            self.timelines.len() - 1
        });
        &mut self.timelines[position].1
    }

    pub fn add(&mut self, command_id: &CommandId) {
        self.spans(&command_id.timeline).add((command_id.number, command_id.number));
    }

    pub fn add_gate(&mut self, gate: &Arc<Gate>) {
        if self.gates.iter().any(|own| Arc::ptr_eq(own, gate)) {
            return;
        }
        let is_closed = |gate: &&Arc<Gate>| gate.opened_after.get().is_none();
        if is_closed(&gate) && self.gates.iter().filter(is_closed).count() >= MOST_GATES {
            self.has_lost_gates = true;
        } else {
            self.gates.push(gate.clone());
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.add_all(other);
        self.resolve_gates();
    }

    fn add_all(&mut self, other: &Self) {
        for (timeline, spans) in &other.timelines {
            let own = self.spans(timeline);
            spans.0.iter().for_each(|span| own.add(*span));
        }
        self.has_lost_gates |= other.has_lost_gates;
        other.gates.iter().for_each(|gate| self.add_gate(gate));
    }

    /// Replaces each gate that has opened by the commands that came before it. If the clock has several queues, it also
    /// drops those whose commands have all ended.
    pub fn resolve_gates(&mut self) {
        // A semaphore's signal can come after its own wait, so a gate may lead back to itself.
        let mut passed: Vec<Arc<Gate>> = Vec::new();
        while let Some(position) =
            self.gates.iter().position(|gate| gate.opened_after.get().is_some())
        {
            let gate = self.gates.swap_remove(position);
            let is_new = !passed.iter().any(|own| Arc::ptr_eq(own, &gate));
            if is_new && let Some(before) = gate.opened_after.get() {
                self.add_all(before);
            }
            passed.push(gate);
        }
        if self.timelines.len() > 1 {
            self.timelines.retain(|(timeline, spans)| !spans.have_ended(timeline));
        }
    }

    pub fn with_gates_resolved(&self) -> Self {
        let mut clock = self.clone();
        clock.resolve_gates();
        clock
    }

    /// Whether the host knows that all its commands have ended.
    pub fn has_ended(&self) -> bool {
        self.timelines.iter().all(|(timeline, spans)| spans.have_ended(timeline))
    }

    /// The name of a queue of which it has a command that is neither flushed nor known to have ended.
    pub fn unflushed_queue(&self) -> Option<&str> {
        let is_unflushed = |(timeline, spans): &&(Arc<Timeline>, Spans)| {
            spans.0.last().is_some_and(|(_, last)| *last > timeline.flushed.load(Relaxed))
                && !spans.have_ended(timeline)
        };
        self.timelines.iter().find(is_unflushed).map(|(timeline, _)| &*timeline.name)
    }

    /// Whether it has a gate. The order is not final then, since the host may wait for any command before it opens the
    /// gate.
    pub fn is_held_up(&self) -> bool {
        self.has_lost_gates || !self.gates.is_empty()
    }

    /// Whether the command is in this clock, or is known to have ended.
    pub fn comes_after(&self, command_id: &CommandId) -> bool {
        let is_in = |(timeline, spans): &(Arc<Timeline>, Spans)| {
            Arc::ptr_eq(timeline, &command_id.timeline)
                && spans.has((command_id.number, command_id.number))
        };
        self.timelines.iter().any(is_in) || command_id.has_ended()
    }

    /// Records that the host has learnt that all its commands have ended.
    pub fn mark_ended(mut self) {
        self.resolve_gates();
        for (timeline, spans) in &self.timelines {
            let mut ended = locked(&timeline.ended);
            spans.0.iter().for_each(|span| ended.add(*span));
        }
    }
}
