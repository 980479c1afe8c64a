//! Pairs the signals and the waits of a semaphore, in the order in which they are enqueued.

use super::progress::{on_completion, on_opening};
use crate::{
    checked_call::CheckedCall,
    every_command::values,
    finding::Finding,
    state::{
        attachments::Attachment,
        clock::{Clock, Gate},
        handle_types::SEMAPHORE,
        locks::locked,
    },
};
use clbind::sys::*;
use clbind_observe::Object;
use clbind_report::rules::SIGNALLED_TWICE;
use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, atomic::Ordering::Relaxed},
};

const MOST_SIGNALS: usize = 16;

/// The unpaired signals and waits of a semaphore. One that is shared with another API has no such state, since that API
/// may signal it and may order our commands.
#[derive(Default)]
struct SemaphoreState(Mutex<Unpaired>);

/// The signals that have no wait yet, and the waits that have no signal yet, oldest first.
#[derive(Default)]
struct Unpaired {
    signals: VecDeque<Clock>,
    waits: VecDeque<Arc<Gate>>,
}

impl Attachment for SemaphoreState {}

pub fn after(checked: &CheckedCall<'_>) {
    // The host may see a signal in the semaphore's payload.
    for object in given(checked, "clGetSemaphoreInfoKHR") {
        let is_payload = checked.call.words[1] == u64::from(CL_SEMAPHORE_PAYLOAD_KHR);
        let semaphore = SemaphoreState::attached_to(object).filter(|_| is_payload);
        let signal = semaphore.and_then(|semaphore| locked(&semaphore.0).signals.front().cloned());
        signal.into_iter().for_each(|signal| on_completion(checked, signal));
    }
    let is_private = |(key, _): &(u64, Vec<u64>)| {
        [CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR].map(u64::from).contains(key)
    };
    if checked.gives(SEMAPHORE) && values::properties(checked).iter().all(is_private) {
        for object in checked.created() {
            SemaphoreState::get_or_attach(&object, SemaphoreState::default);
        }
    }
}

/// The semaphores among the arguments, if the call is of `command`.
fn given<'a>(checked: &'a CheckedCall<'_>, command: &str) -> impl Iterator<Item = &'a Arc<Object>> {
    let is_it = checked.call.command.name == command;
    is_it.then(|| checked.all(SEMAPHORE)).into_iter().flatten()
}

pub fn wait(checked: &CheckedCall<'_>, clock: &mut Clock) {
    for object in given(checked, "clEnqueueWaitSemaphoresKHR") {
        let Some(semaphore) = SemaphoreState::attached_to(object) else { continue };
        let mut unpaired = locked(&semaphore.0);
        match unpaired.signals.pop_front() {
            Some(signal) => clock.merge(&signal),
            None => {
                let name = format!("{object}, for which no signal is enqueued");
                let gate = Gate::new(name, checked.place().clone());
                clock.add_gate(&gate);
                unpaired.waits.push_back(gate);
            }
        }
    }
}

pub fn signal(checked: &CheckedCall<'_>, clock: &Clock) {
    for object in given(checked, "clEnqueueSignalSemaphoresKHR") {
        let Some(semaphore) = SemaphoreState::attached_to(object) else {
            on_completion(checked, clock.clone());
            continue;
        };
        let mut unpaired = locked(&semaphore.0);
        if let Some(gate) = unpaired.waits.pop_front() {
            _ = gate.opened_after.set(clock.clone());
            on_opening(checked);
            continue;
        }
        if !unpaired.signals.is_empty() && !clock.is_held_up() {
            let message = format!(
                "{object} is signalled again, and no wait has been enqueued since its last signal"
            );
            checked.report(Finding::new(SIGNALLED_TWICE, message));
        }
        unpaired.signals.push_back(clock.clone());
        if unpaired.signals.len() > MOST_SIGNALS {
            unpaired.signals.pop_front().into_iter().for_each(Clock::mark_ended);
        }
    }
}

/// Notes the last release of `object`. If it is a semaphore, its unpaired waits can never end.
pub fn abandon(object: &Object) {
    if let Some(semaphore) = SemaphoreState::attached_to(object) {
        locked(&semaphore.0).waits.iter().for_each(|gate| gate.is_abandoned.store(true, Relaxed));
    }
}
