//! Two commands that use the same memory, with nothing to order them.
//!
//! While a gate holds one of the two up, the host may still wait for the other before it opens that. So such a race is
//! only suspected, and is judged when the gate opens.

use crate::{
    checked_call::CheckedCall,
    finding::Finding,
    state::{
        clock::{Clock, Moment},
        host::{Suspect, Suspicion},
        memory::Touch,
        uses::Access,
    },
};
use clbind_report::rules::RACE;
use std::collections::VecDeque;

/// With more, the oldest are forgotten.
const MOST_SUSPECTS: usize = 64;

/// Reports the race of `touch` with one of `accesses`, or returns it if a gate holds either command up.
pub fn check(
    checked: &CheckedCall<'_>,
    accesses: &VecDeque<Access>,
    clock: &Clock,
    touch: &Touch,
) -> Option<Suspicion> {
    let unordered = accesses.iter().filter(|other| !clock.comes_after(&other.moment));
    let conflicts = unordered.filter_map(|other| {
        let is_certain = touch.extent.conflict(&other.extent)?;
        Some((!clock.is_held_up() && !other.clock.settled().is_held_up(), is_certain, other))
    });
    let (is_decided, is_certain, other) =
        conflicts.max_by_key(|(is_decided, is_certain, _)| (*is_decided, *is_certain))?;
    let message = format!(
        "{}, which {} {}, and nothing orders the two",
        checked.describe(touch),
        other.actor(),
        other.extent.mode.verb()
    );
    let finding = Finding::new(RACE, message)
        .only_if(is_certain)
        .note(format!("{} was enqueued", other.actor()), &other.place);
    if is_decided {
        checked.report(finding);
        return None;
    }
    Some(Suspicion { earlier: (other.moment.clone(), other.clock.clone()), finding })
}

pub fn suspect(
    checked: &CheckedCall<'_>,
    clock: &Clock,
    moment: &Moment,
    suspicions: Vec<Suspicion>,
) {
    for suspicion in suspicions {
        let suspect = Suspect {
            suspicion,
            later: (moment.clone(), clock.clone()),
            site: checked.call_site(),
        };
        let suspects = &mut checked.check.host().suspects;
        suspects.push_back(suspect);
        if suspects.len() > MOST_SUSPECTS {
            suspects.pop_front();
        }
    }
}

/// A user event has failed, so the commands that it may have held up will not run.
pub fn forget(checked: &CheckedCall<'_>) {
    checked.check.host().suspects.clear();
}

/// A gate has opened.
pub fn judge(checked: &CheckedCall<'_>) {
    let suspects = std::mem::take(&mut checked.check.host().suspects);
    for suspect in suspects {
        let ((first, earlier), (second, later)) = (&suspect.suspicion.earlier, &suspect.later);
        let (earlier, later) = (earlier.settled(), later.settled());
        if later.comes_after(first) || earlier.comes_after(second) {
            continue;
        }
        match earlier.is_held_up() || later.is_held_up() {
            true => checked.check.host().suspects.push_back(suspect),
            false => checked.check.output.write(&suspect.suspicion.finding, Some(&suspect.site)),
        }
    }
}
