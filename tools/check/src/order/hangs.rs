//! A wait that cannot end.

use crate::{checked_call::CheckedCall, finding::Finding, state::clock::Clock};
use clbind_observe::{Call, Returned};
use clbind_report::rules::ENDLESS_WAIT;
use std::{
    sync::{
        atomic::Ordering::Relaxed,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

const LOOK_EVERY: Duration = Duration::from_millis(500);
/// After so many looks, a wait that may still end gets a warning.
const PATIENCE: u32 = 10;

/// Makes the call. If that waits for a closed gate, a thread looks on and speaks while the call hangs.
pub fn watching<'a>(
    checked: &mut CheckedCall<'a>,
    awaited: Option<&Clock>,
    make: impl FnOnce(&mut Call<'a>) -> Returned,
) -> Returned {
    let check = checked.check;
    let Some(awaited) = awaited.filter(|clock| !clock.gates.is_empty()) else {
        return make(&mut checked.call);
    };
    let ((returns, has_returned), site, mut clock) =
        (mpsc::channel::<()>(), checked.call_site(), awaited.clone());
    let look_on = move || {
        let mut looks = 0;
        while has_returned.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
            clock.settle();
            let Some(gate) = clock.gates.iter().max_by_key(|gate| gate.is_abandoned.load(Relaxed))
            else {
                return;
            };
            // The two are the caller and this thread.
            let is_alone = !check.threads.has_callbacks.load(Relaxed)
                && check.threads.others().is_some_and(|others| others.len() == 2);
            looks += 1;
            let (is_certain, why) = match (gate.is_abandoned.load(Relaxed), is_alone) {
                (true, _) => (true, "and the program has released it".to_owned()),
                (_, true) => (true, "and the program has no other thread".to_owned()),
                _ if looks == PATIENCE => (
                    false,
                    format!("and has done so for {} seconds", (LOOK_EVERY * PATIENCE).as_secs()),
                ),
                _ => continue,
            };
            let finding =
                Finding::new(ENDLESS_WAIT, format!("the call waits for {}, {why}", gate.name))
                    .only_if(is_certain);
            return check
                .output
                .write(&finding.note("that began".to_owned(), &gate.place), Some(&site));
        }
    };
    thread::scope(|scope| {
        _ = thread::Builder::new().spawn_scoped(scope, look_on);
        let returned = make(&mut checked.call);
        drop(returns);
        returned
    })
}
