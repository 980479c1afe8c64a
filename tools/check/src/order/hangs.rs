//! A wait that cannot end.

use super::Intent;
use crate::{
    checked_call::CheckedCall,
    finding::Finding,
    notes::{CONTEXT, DEVICE, PLATFORM, QUEUE, locked},
};
use clbind::layer::description::{Blocking, Command};
use clbind_observe::{Call, Returned};
use clbind_report::rules::ENDLESS_WAIT;
use std::{
    collections::BTreeSet,
    ffi::OsString,
    fs,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

const LOOK_EVERY: Duration = Duration::from_millis(500);
/// After so many looks, a wait that may still end gets a warning.
const PATIENCE: u32 = 10;

/// Tells the program's threads, which could end a wait, from the driver's.
#[derive(Default)]
pub struct Threads {
    of_driver: Mutex<BTreeSet<OsString>>,
    /// A callback runs the program's code on one of the driver's threads.
    pub has_callbacks: AtomicBool,
}

impl Threads {
    /// None if the system does not tell.
    fn others(&self) -> Option<BTreeSet<OsString>> {
        let all = fs::read_dir("/proc/self/task").ok()?.flatten().map(|entry| entry.file_name());
        let of_driver = locked(&self.of_driver);
        Some(all.filter(|id| !of_driver.contains(id)).collect())
    }

    /// Drivers start their threads in the calls that set up. Returns the caller's thread, if it is the program's
    /// only one: any that appears during the call is then the driver's.
    pub fn before(&self, command: &Command) -> Option<BTreeSet<OsString>> {
        let effects = command.effects;
        let sets_up = matches!(effects.blocks, Blocking::Without { .. })
            || (effects.enqueues.is_none()
                && effects
                    .gives
                    .iter()
                    .any(|given| [PLATFORM, DEVICE, CONTEXT, QUEUE].contains(&given.handle)));
        sets_up.then(|| self.others()).flatten().filter(|own| own.len() == 1)
    }

    pub fn after(&self, own: Option<BTreeSet<OsString>>) {
        if let Some((own, now)) = own.and_then(|own| Some((own, self.others()?))) {
            locked(&self.of_driver).extend(now.difference(&own).cloned());
        }
    }
}

/// Makes the call. If that waits for a closed gate, a thread looks on and speaks while the call hangs.
pub fn watching<'a>(
    checked: &mut CheckedCall<'a>,
    intent: &Intent,
    make: impl FnOnce(&mut Call<'a>) -> Returned,
) -> Returned {
    let check = checked.check;
    if !intent.blocks || intent.clock.gates.is_empty() {
        return make(&mut checked.call);
    }
    let ((returns, has_returned), site, mut clock) =
        (mpsc::channel::<()>(), checked.call_site(), intent.clock.clone());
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
