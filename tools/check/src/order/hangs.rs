//! Reports a blocking call that waits for a user event or a semaphore signal that may never come.

use crate::{checked_call::CheckedCall, finding::Finding, state::clock::Clock};
use clbind_observe::{ObservedCall, Returned};
use clbind_report::rules::ENDLESS_WAIT;
use std::{
    sync::{
        atomic::Ordering::Relaxed,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// After this many polls, a wait gets a warning even if it may still end.
const POLLS_BEFORE_WARNING: u32 = 10;

/// Makes the call. If it waits for a closed gate, a second thread watches, and reports a hang while the call is still
/// blocked.
pub fn call_with_watchdog<'a>(
    checked: &mut CheckedCall<'a>,
    awaited: Option<&Clock>,
    make: impl FnOnce(&mut ObservedCall<'a>) -> Returned,
) -> Returned {
    let checker = checked.checker;
    let Some(awaited) = awaited.filter(|clock| !clock.gates.is_empty()) else {
        return make(&mut checked.call);
    };
    let ((returns, has_returned), site, mut clock) =
        (mpsc::channel::<()>(), checked.call_site(), awaited.clone());
    let watchdog = move || {
        let mut polls = 0;
        while has_returned.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            clock.resolve_gates();
            let Some(gate) = clock.gates.iter().max_by_key(|gate| gate.is_abandoned.load(Relaxed))
            else {
                return;
            };
            // The two are the caller and this thread.
            let is_alone = !checker.threads.has_callbacks.load(Relaxed)
                && checker.threads.others().is_some_and(|others| others.len() == 2);
            polls += 1;
            let (is_certain, why) = match (gate.is_abandoned.load(Relaxed), is_alone) {
                (true, _) => (true, "and the program has released it".to_owned()),
                (_, true) => (true, "and the program has no other thread".to_owned()),
                _ if polls == POLLS_BEFORE_WARNING => {
                    let seconds = (POLL_INTERVAL * POLLS_BEFORE_WARNING).as_secs();
                    (false, format!("and has done so for {seconds} seconds"))
                }
                _ => continue,
            };
            let message = format!("the call waits for {}, {why}", gate.name);
            let finding =
                Finding::new(ENDLESS_WAIT, message).note("that began".to_owned(), &gate.place);
            return checker.output.write(&finding.error_only_if(is_certain), Some(&site));
        }
    };
    thread::scope(|scope| {
        _ = thread::Builder::new().spawn_scoped(scope, watchdog);
        let returned = make(&mut checked.call);
        drop(returns);
        returned
    })
}
