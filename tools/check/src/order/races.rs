//! Detects races: two commands that access the same memory, with nothing to order them.
//!
//! While a gate holds one of the two up, the host may still wait for the other before it opens the gate. So such a race
//! is deferred, and decided when the gate opens.

use crate::{
    checked_call::CheckedCall,
    finding::Finding,
    state::{
        clock::{Clock, CommandId},
        history::RecordedAccess,
        host::{DeferredRace, PossibleRace},
        memory::MemoryAccess,
    },
};
use clbind_report::rules::RACE;

/// How many deferred races are kept. With more, the oldest are forgotten.
const MOST_DEFERRED: usize = 64;

/// Reports the race of `access` with one of `recorded`, or returns it if a gate holds either command up.
pub fn check<'a>(
    checked: &CheckedCall<'_>,
    recorded: impl Iterator<Item = &'a RecordedAccess>,
    clock: &Clock,
    access: &MemoryAccess,
) -> Option<PossibleRace> {
    let unordered = recorded.filter(|other| !clock.comes_after(&other.command_id));
    let conflicts = unordered.filter_map(|other| {
        let is_certain = access.extent.conflict(&other.extent)?;
        let is_decided = !clock.is_held_up() && !other.clock.with_gates_resolved().is_held_up();
        Some((is_decided, is_certain, other))
    });
    let (is_decided, is_certain, other) =
        conflicts.max_by_key(|(is_decided, is_certain, _)| (*is_decided, *is_certain))?;
    let message = format!(
        "{}, which {} {}, and nothing orders the two",
        checked.describe(access),
        other.actor(),
        other.extent.mode.verb()
    );
    let finding =
        Finding::new(RACE, message).error_only_if(is_certain).note(other.origin(), &other.place);
    if is_decided {
        checked.report(finding);
        return None;
    }
    Some(PossibleRace { earlier: (other.command_id.clone(), other.clock.clone()), finding })
}

/// Keeps the possible races of a command that has been enqueued, until a gate opens.
pub fn defer(
    checked: &CheckedCall<'_>,
    clock: &Clock,
    command_id: &CommandId,
    possible_races: Vec<PossibleRace>,
) {
    for race in possible_races {
        let deferred = DeferredRace {
            race,
            later: (command_id.clone(), clock.clone()),
            site: checked.call_site(),
        };
        let deferred_races = &mut checked.checker.host().deferred_races;
        deferred_races.push_back(deferred);
        if deferred_races.len() > MOST_DEFERRED {
            deferred_races.pop_front();
        }
    }
}

/// Drops all deferred races. It is for a user event that has failed, after which their commands may never run.
pub fn forget_deferred(checked: &CheckedCall<'_>) {
    checked.checker.host().deferred_races.clear();
}

/// Decides the deferred races after a gate has opened. Those that another gate holds up stay deferred.
pub fn decide_deferred(checked: &CheckedCall<'_>) {
    let deferred_races = std::mem::take(&mut checked.checker.host().deferred_races);
    for deferred in deferred_races {
        let ((first, earlier), (second, later)) = (&deferred.race.earlier, &deferred.later);
        let (earlier, later) = (earlier.with_gates_resolved(), later.with_gates_resolved());
        if later.comes_after(first) || earlier.comes_after(second) {
            continue;
        }
        match earlier.is_held_up() || later.is_held_up() {
            true => checked.checker.host().deferred_races.push_back(deferred),
            false => checked.checker.output.write(&deferred.race.finding, Some(&deferred.site)),
        }
    }
}
