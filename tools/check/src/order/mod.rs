//! The rules on the order of commands: races, mappings, host memory and hangs. No driver reports these mistakes.

pub mod accesses;
pub mod callbacks;
pub mod delays;
mod events;
pub mod hangs;
pub mod host;
mod progress;
pub mod queues;
pub mod races;
mod semaphores;

use crate::{
    checked_call::CheckedCall,
    every_command::handles,
    state::{
        attachments::{Attachment, Lifecycle},
        clock::Clock,
        events::EventState,
        handle_types::{EVENT, KERNEL},
        history,
        host::PossibleRace,
        kernels::KernelState,
        memory::MemoryAccess,
        queues::QueueState,
    },
};
use clbind::{
    layer::description::{Blocking, Extent, Fence},
    sys::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
};
use clbind_observe::{Object, Returned};
use progress::on_completion;
use queues::earlier;
use std::{
    mem,
    sync::{Arc, atomic::Ordering::Relaxed},
};

/// What a call is about to enqueue or to wait for. `before` works it out, and `after` records it if the call succeeds.
#[derive(Default)]
pub struct CallOrdering {
    queue: Option<Arc<Object>>,
    /// All that comes before its command, or before its return.
    pub clock: Clock,
    pub blocks: bool,
    /// See [`is_opaque`].
    is_opaque: bool,
    accesses: Vec<MemoryAccess>,
    /// Its conflicts that are races unless the opening of a gate orders them.
    possible_races: Vec<PossibleRace>,
    /// The allocations that it frees.
    freed: Vec<Arc<Object>>,
}

pub fn before(checked: &CheckedCall<'_>, mut accesses: Vec<MemoryAccess>) -> CallOrdering {
    let effects = checked.call.command.effects;
    let blocks = match effects.blocks {
        Blocking::Always => true,
        Blocking::If { flag, .. } => checked.call.words[flag.position] != 0,
        Blocking::Never | Blocking::Maybe | Blocking::Without { .. } => false,
    };
    let freed = host::free(checked);
    if effects.enqueues.is_none() && !blocks {
        events::before(checked);
        return CallOrdering::default();
    }
    let (queue, mut clock) = earlier(checked);
    if effects.frees.is_some_and(|frees| frees.waits_for_users) {
        freed.iter().for_each(|allocation| clock.merge(&history::users(allocation)));
    }
    let possible_races = accesses::before(checked, &clock, &mut accesses);
    let is_opaque = effects.enqueues.is_some() && is_opaque(checked);
    // The command may run before the call returns, so this cannot wait for `after`.
    if is_opaque {
        host::end_all_watches(checked);
        on_completion(checked, clock.clone());
    }
    if blocks {
        checked.checker.delays.wait();
    }
    CallOrdering {
        queue: queue.cloned(),
        clock,
        blocks,
        is_opaque,
        accesses,
        possible_races,
        freed,
    }
}

pub fn after(checked: &CheckedCall<'_>, mut ordering: CallOrdering, returned: Returned) {
    let is_command = checked.call.command.effects.enqueues.is_some();
    if returned.has_succeeded {
        host::after(checked, returned);
        if is_command {
            enqueue(checked, &mut ordering);
        } else if !ordering.blocks {
            queues::after_creation(checked);
            semaphores::after(checked);
            events::after(checked);
        }
    }
    let has_waited = returned.has_succeeded
        || returned.status == Some(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    if ordering.blocks && has_waited {
        if let Some(queue) = ordering.queue.filter(|_| !is_command) {
            QueueState::of(checked.checker, &queue).forget(&ordering.clock);
        }
        on_completion(checked, ordering.clock);
    }
}

fn enqueue(checked: &CheckedCall<'_>, ordering: &mut CallOrdering) {
    let CallOrdering {
        queue: Some(queue),
        clock,
        blocks,
        is_opaque,
        accesses,
        possible_races,
        freed,
    } = ordering
    else {
        return;
    };
    semaphores::wait(checked, clock);
    let is_barrier = match checked.call.command.effects.fence {
        Some(Fence::Barrier) => true,
        Some(Fence::Marker) | None => false,
    };
    let command_id = QueueState::of(checked.checker, queue).enqueue(clock, is_barrier);
    semaphores::signal(checked, clock);
    accesses::after(checked, clock, &command_id, mem::take(accesses), *blocks);
    races::defer(checked, clock, &command_id, mem::take(possible_races));
    freed
        .iter()
        .for_each(|allocation| _ = Lifecycle::of(allocation).freed_by.set(command_id.clone()));
    for event in checked.created().iter().filter(|object| object.key.0 == EVENT) {
        EventState::get_or_attach(event, || EventState::of_command(clock.clone()));
    }
    if *is_opaque {
        on_completion(checked, clock.clone());
    }
}

/// Whether the command may change host memory, or tell the host of its progress, in a way that we do not see. That is
/// so if it runs the program's own code, shares memory with the host, hands objects to another API, or is a command
/// buffer.
fn is_opaque(checked: &CheckedCall<'_>) -> bool {
    let command = checked.call.command;
    match checked.first(KERNEL) {
        Some(kernel) => {
            KernelState::of(&checked.checker.driver, kernel).shares_memory_with_host.load(Relaxed)
        }
        None => {
            handles::callback(checked).is_some()
                || command.name.starts_with("clEnqueueRelease")
                || command.effects.writes.iter().any(|range| range.extent == Extent::Indirect)
        }
    }
}

pub fn on_last_release(checked: &CheckedCall<'_>, object: &Object) {
    events::abandon(object);
    semaphores::abandon(object);
    host::forget(checked, object);
    history::end_mappings(object).into_iter().for_each(|finding| checked.report(finding));
}
