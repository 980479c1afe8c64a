//! The rules on the order of commands: races, mappings, host memory and hangs. No driver reports these mistakes.

pub mod accesses;
pub mod callbacks;
pub mod command_buffers;
pub mod delays;
mod events;
mod flushes;
pub mod hangs;
pub mod host;
pub mod never_written;
mod progress;
pub mod queues;
pub mod races;
mod semaphores;
mod unfinished;

use crate::{
    checked_call::CheckedCall,
    every_command::handles,
    state::{
        attachments::{Attachment, Lifecycle},
        clock::{Clock, CommandId},
        events::EventState,
        handle_types::{COMMAND_BUFFER, EVENT, KERNEL, QUEUE},
        history,
        host::PossibleRace,
        kernels::KernelState,
        locks::locked,
        memory::MemoryAccess,
        queues::QueueState,
        unfinished::EntryId,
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
    pub queue: Option<Arc<Object>>,
    /// All that comes before its command, or before its return.
    pub clock: Clock,
    pub blocks: bool,
    /// See [`is_opaque`].
    pub is_opaque: bool,
    accesses: Vec<MemoryAccess>,
    /// Its conflicts that are races unless the opening of a gate orders them.
    possible_races: Vec<PossibleRace>,
    /// The allocations that it frees.
    pub freed: Vec<Arc<Object>>,
    /// Its command in the table of unfinished ones.
    pub entry: Option<EntryId>,
}

impl CallOrdering {
    /// Notes that the call is about to reach the driver.
    pub fn begin(&mut self, checked: &CheckedCall<'_>) {
        let queue = self.queue.as_ref().filter(|_| checked.call.command.effects.enqueues.is_some());
        self.entry = queue.and_then(|queue| unfinished::add(checked, queue, &self.accesses));
    }
}

pub fn before(checked: &CheckedCall<'_>, mut accesses: Vec<MemoryAccess>) -> CallOrdering {
    let effects = checked.call.command.effects;
    let blocks = match effects.blocks {
        Blocking::Always => true,
        Blocking::If { flag, .. } => checked.call.words[flag.position] != 0,
        Blocking::Never | Blocking::Maybe | Blocking::Without { .. } => false,
    };
    let freed = host::free(checked);
    command_buffers::before(checked, &mut accesses);
    if effects.enqueues.is_none() && !blocks {
        events::before(checked);
        flushes::flush(checked.first(QUEUE).filter(|_| effects.flushes));
        if effects.records.is_some() {
            never_written::give_up_on_other_uses(checked, &accesses);
        }
        return CallOrdering { accesses, freed, ..CallOrdering::default() };
    }
    let (queue, mut clock) = earlier(checked);
    if effects.frees.is_some_and(|frees| frees.waits_for_users) {
        freed.iter().for_each(|allocation| clock.merge(&history::users(allocation)));
    } else if blocks {
        flushes::check_wait(checked, queue, &clock);
    }
    let is_opaque = effects.enqueues.is_some() && is_opaque(checked);
    if is_opaque && checked.first(COMMAND_BUFFER).is_some() {
        checked.checker.host().has_unknown_writes = true;
    }
    if !checked.has_error() {
        never_written::check(checked, &clock, &accesses);
    }
    let possible_races = accesses::before(checked, &clock, &mut accesses);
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
        entry: None,
    }
}

pub fn after(checked: &CheckedCall<'_>, mut ordering: CallOrdering, returned: Returned) {
    let is_command = checked.call.command.effects.enqueues.is_some();
    let mut command_id = None;
    if returned.has_succeeded {
        host::after(checked, returned);
        if is_command {
            command_id = enqueue(checked, &mut ordering);
        } else if !ordering.blocks {
            never_written::after_creation(checked);
            command_buffers::after(checked, mem::take(&mut ordering.accesses));
            queues::after_creation(checked);
            semaphores::after(checked);
            events::after(checked);
        }
    } else {
        host::undo_free(checked, &ordering.freed);
    }
    if let Some(entry) = ordering.entry {
        checked.checker.unfinished().update(entry, command_id);
    }
    let has_waited = returned.has_succeeded
        || returned.status == Some(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    if ordering.blocks && has_waited {
        if let Some(queue) = ordering.queue.filter(|_| !is_command) {
            QueueState::of(checked.checker, &queue).forget(&ordering.clock);
        }
        on_completion(checked, ordering.clock);
        if returned.has_succeeded {
            checked.checker.unfinished().remove_ended();
        }
    }
}

fn enqueue(checked: &CheckedCall<'_>, ordering: &mut CallOrdering) -> Option<CommandId> {
    let CallOrdering {
        queue: Some(queue),
        clock,
        blocks,
        is_opaque,
        accesses,
        possible_races,
        freed,
        entry: _,
    } = ordering
    else {
        return None;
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
    Some(command_id)
}

/// Whether the command may change host memory, or tell the host of its progress, in a way that we do not see. That is
/// so if it runs the program's own code, shares memory with the host, or hands objects to another API.
fn is_opaque(checked: &CheckedCall<'_>) -> bool {
    let command = checked.call.command;
    match checked.first(KERNEL) {
        Some(kernel) => {
            KernelState::of(&checked.checker.driver, kernel).shares_memory_with_host.load(Relaxed)
        }
        None if checked.first(COMMAND_BUFFER).is_some() => {
            command_buffers::of(checked).is_none_or(|(_, state)| locked(&state.recorded).is_opaque)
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
