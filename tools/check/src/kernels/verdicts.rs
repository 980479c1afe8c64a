//! Fills red zones, and judges a command that has ended by its status and by the zones of its arguments.

use super::side_queue;
use crate::{
    every_command::{failures, suspects},
    finding::Finding,
    state::{
        attachments::Lifecycle,
        checker::Checker,
        locks::locked,
        red_zones::Life,
        watched::{EnqueuedCommand, KernelMemory, WatchedCommand},
        zone_bytes::ZONE,
    },
};
use clbind::sys::CL_COMPLETE;
use clbind_observe::Object;
use clbind_report::rules::{FAILED_COMMAND, OVERRUN};
use std::{
    ops::Range,
    sync::{
        MutexGuard,
        atomic::Ordering::{Relaxed, Release},
    },
};

/// How many other launches a finding names as suspects.
const MOST_SUSPECTS: usize = 4;

/// From the first byte in which two runs of bytes differ to the last.
pub fn changed(before: &[u8], after: &[u8]) -> Option<Range<usize>> {
    (before != after).then_some(())?;
    let mut pairs = before.iter().zip(after);
    let first = pairs.clone().position(|(one, other)| one != other)?;
    let last = pairs.rposition(|(one, other)| one != other)?;
    Some(first..last + 1)
}

/// The zones of some memory, which the program cannot free while this is held.
struct LockedZones<'a>(Vec<(&'a KernelMemory, MutexGuard<'a, Life>)>);

impl<'a> LockedZones<'a> {
    /// All threads lock in the order of the objects' numbers.
    fn new(memory: &'a [KernelMemory]) -> Self {
        let mut sorted = Vec::from_iter(memory);
        sorted.sort_by_key(|own| own.object.number);
        Self(sorted.into_iter().map(|own| (own, locked(&own.zones().life))).collect())
    }

    /// The memory whose zones exist, and whose `is_filled` is as given.
    fn existing(&self, is_filled: bool) -> Vec<&'a KernelMemory> {
        let existing = self.0.iter().filter(|(_, life)| !life.is_over()).map(|(own, _)| *own);
        existing.filter(|own| own.zones().bytes.is_filled.load(Relaxed) == is_filled).collect()
    }
}

/// Gives the zones of `memory` their bytes, if they lack them. That waits for their first launch, since a driver may
/// allocate a buffer only when it is used.
pub fn fill_zones(checker: &Checker, queue: &Object, memory: &[KernelMemory]) {
    let (driver, zones) = (&checker.driver, LockedZones::new(memory));
    let empty = zones.existing(false);
    let pieces = Vec::from_iter(empty.iter().flat_map(|own| own.zones().pieces()));
    let bytes = Vec::from_iter(empty.iter().flat_map(|own| own.zones().patterns())).concat();
    // SAFETY: the zones are locked and alive, and a pattern is as long as its pieces.
    let write =
        || side_queue::with(driver, queue, |side| unsafe { side.write(driver, &pieces, bytes) });
    if !pieces.is_empty() && write().is_some() {
        empty.iter().for_each(|own| own.zones().bytes.is_filled.store(true, Relaxed));
    }
}

/// The findings for a command that has ended with `status`. `others` are the commands that have not been judged yet.
pub fn judge(
    checker: &Checker,
    command: &EnqueuedCommand,
    status: i32,
    others: &[WatchedCommand],
) -> Vec<Finding> {
    let mut findings = Vec::new();
    if status != CL_COMPLETE {
        let message =
            format!("{} has failed on its device{}", command.actor, failures::cause(status));
        let finding = Finding::new(FAILED_COMMAND, message)
            .error_only_if(!checker.has_failed_an_event.load(Relaxed));
        findings.push(suspects::with_unfinished(checker, finding));
    }
    // They stay locked until changed ones are marked, so that no other thread reports those again or relies on them.
    let zones = LockedZones::new(&command.memory);
    let intact = match status {
        CL_COMPLETE => check_zones(checker, &command.queue, &zones, others, &mut findings),
        _ => Vec::new(),
    };
    for memory in &command.memory {
        let bytes = &memory.zones().bytes;
        if !intact.contains(&memory.object.number) {
            bytes.is_filled.store(false, Relaxed);
        }
        bytes.launches.fetch_sub(1, Release);
    }
    findings
}

/// Adds the overruns to `findings`. Returns the numbers of the objects whose zones were seen to be unchanged.
fn check_zones(
    checker: &Checker,
    queue: &Object,
    zones: &LockedZones<'_>,
    others: &[WatchedCommand],
    findings: &mut Vec<Finding>,
) -> Vec<u64> {
    let driver = &checker.driver;
    let filled = zones.existing(true);
    let pieces = Vec::from_iter(filled.iter().flat_map(|own| own.zones().pieces()));
    // SAFETY: the zones are locked and alive.
    let read = || side_queue::with(driver, queue, |side| unsafe { side.read(driver, &pieces) });
    let bytes = (!pieces.is_empty()).then(read).flatten().unwrap_or_default();
    let mut intact = Vec::new();
    for (memory, now) in filled.iter().zip(bytes.chunks(2 * ZONE as usize)) {
        let ([front, back], zone) = (memory.zones().patterns(), ZONE as usize);
        let before = changed(front, &now[..zone])
            .map(|own| (zone - own.end..zone - own.start, "before the start"));
        let past = changed(back, &now[zone..]).map(|own| (own, "past the end"));
        if before.is_none() && past.is_none() {
            intact.push(memory.object.number);
        }
        for (distance, side) in before.into_iter().chain(past) {
            findings.push(overrun(memory, distance, side, others));
        }
    }
    intact
}

/// `distance` says how far from the memory the changed bytes lie, on its `side`.
fn overrun(
    memory: &KernelMemory,
    distance: Range<usize>,
    side: &str,
    others: &[WatchedCommand],
) -> Finding {
    let (KernelMemory { object, argument }, zones) = (memory, memory.zones());
    let further = if distance.end == ZONE as usize { " or more" } else { "" };
    let doubt = if zones.bytes.launches.load(Relaxed) > 1 {
        ", or another launch has done that"
    } else {
        ""
    };
    let message = format!(
        "{argument} was written {} to {}{further} bytes {side} of {object}, which has {} bytes{doubt}",
        distance.start, distance.end, zones.size
    );
    let finding = Lifecycle::note_made(Finding::new(OVERRUN, message), object);
    let suspects = others
        .iter()
        .filter(|other| other.command.memory.iter().any(|own| own.object.number == object.number));
    suspects.take(MOST_SUSPECTS).fold(finding, |finding, other| {
        let text = format!("{} has it too, and was enqueued", other.command.actor);
        finding.note(text, &other.site.place)
    })
}
