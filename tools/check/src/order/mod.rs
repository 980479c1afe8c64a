//! What runs when: the mistakes that no driver reports.

pub mod accesses;
pub mod callbacks;
mod clock;
pub mod delays;
mod events;
pub mod hangs;
pub mod host;
mod queues;
pub mod races;
mod semaphores;

use crate::{
    every_command::handles,
    notes::{EVENT, KERNEL, Life, Note, QUEUE},
    objects::{self, memory::Touch},
    visit::Visit,
};
use clbind::{
    layer::description::{Blocking, Extent, Fence},
    sys::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
};
use clbind_observe::{Object, Returned};
use clock::Clock;
pub use clock::Moment;
use events::Event;
use queues::Queue;
use races::Suspicion;
use std::{mem, sync::Arc};

/// What a call is about to enqueue or to wait for.
#[derive(Default)]
pub struct Intent {
    queue: Option<Arc<Object>>,
    /// All that comes before its command, or before its return.
    clock: Clock,
    blocks: bool,
    is_opaque: bool,
    touches: Vec<Touch>,
    /// The races that it has, unless the opening of a gate orders them.
    suspicions: Vec<Suspicion>,
    /// The allocations that it frees.
    freed: Vec<Arc<Object>>,
}

pub fn before(visit: &Visit<'_>, mut touches: Vec<Touch>) -> Intent {
    let effects = visit.call.command.effects;
    let blocks = match effects.blocks {
        Blocking::Always => true,
        Blocking::If(flag) => visit.call.words[flag] != 0,
        _ => false,
    };
    let freed = host::free(visit);
    if effects.enqueues.is_none() && !blocks {
        events::before(visit);
        return Intent::default();
    }
    let (queue, mut clock) = earlier(visit);
    if effects.frees.is_some_and(|frees| frees.waits_for_users) {
        freed.iter().for_each(|allocation| clock.merge(&accesses::users(allocation)));
    }
    let suspicions = accesses::before(visit, &clock, &mut touches);
    let is_opaque = effects.enqueues.is_some() && is_opaque(visit);
    // It may run before the call returns.
    if is_opaque {
        host::end_all_watches(visit);
        learn(visit, clock.clone());
    }
    if blocks {
        visit.check.delays.wait();
    }
    Intent { queue: queue.cloned(), clock, blocks, is_opaque, touches, suspicions, freed }
}

/// The call's queue, and all that comes before its command or its return.
fn earlier<'a>(visit: &'a Visit<'_>) -> (Option<&'a Arc<Object>>, Clock) {
    let (effects, mut clock) = (visit.call.command.effects, Clock::default());
    let awaited = effects.waits_for.into_iter().flat_map(|position| visit.objects_at(position));
    awaited.filter_map(|event| Event::if_on(event)).for_each(|event| clock.merge(&event.clock));
    // A command buffer runs on the queue that it was made for, unless it is given another.
    let queue = visit.first(QUEUE).or_else(|| {
        visit.objects.iter().find(|(_, object)| object.key.0 != EVENT)?.1.ancestor(QUEUE)
    });
    if let Some(queue) = queue {
        let has_list = effects.waits_for.is_some_and(|position| visit.call.words[position] != 0);
        Queue::of(visit, queue).add_earlier(
            &mut clock,
            effects.enqueues.is_none() || (effects.fence.is_some() && !has_list),
        );
    }
    (queue, clock)
}

/// Whether the call's command is known to come after `moment`.
pub fn comes_after(visit: &Visit<'_>, moment: &Moment) -> bool {
    earlier(visit).1.comes_after(moment)
}

pub fn after(visit: &Visit<'_>, mut intent: Intent, returned: Returned) {
    let is_command = visit.call.command.effects.enqueues.is_some();
    if returned.has_succeeded {
        host::after(visit, returned);
        if is_command {
            enqueue(visit, &mut intent);
        } else if !intent.blocks {
            queues::after_creation(visit);
            semaphores::after(visit);
            events::after(visit);
        }
    }
    let has_waited = returned.has_succeeded
        || returned.status == Some(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    if intent.blocks && has_waited {
        if let Some(queue) = intent.queue.filter(|_| !is_command) {
            Queue::of(visit, &queue).forget(&intent.clock);
        }
        learn(visit, intent.clock);
    }
}

fn enqueue(visit: &Visit<'_>, intent: &mut Intent) {
    let Intent { queue: Some(queue), clock, blocks, is_opaque, touches, suspicions, freed } =
        intent
    else {
        return;
    };
    semaphores::wait(visit, clock);
    let is_barrier = visit.call.command.effects.fence == Some(Fence::Barrier);
    let moment = Queue::of(visit, queue).enqueue(clock, is_barrier);
    semaphores::signal(visit, clock);
    accesses::after(visit, clock, &moment, mem::take(touches), *blocks);
    races::suspect(visit, clock, &moment, mem::take(suspicions));
    freed.iter().for_each(|allocation| _ = Life::of(allocation).freed_by.set(moment.clone()));
    for event in visit.created().iter().filter(|object| object.key.0 == EVENT) {
        Event::on(event, || Event::of_command(clock.clone()));
    }
    if *is_opaque {
        learn(visit, clock.clone());
    }
}

/// Whether the command may change host memory, or tell the host of its progress, in a way that we do not see. It runs
/// the program's own code, shares memory with that, hands objects to another API, or is a command buffer.
fn is_opaque(visit: &Visit<'_>) -> bool {
    let command = visit.call.command;
    match visit.first(KERNEL) {
        Some(kernel) => objects::shares_memory_with_host(visit, kernel),
        None => {
            handles::callback(visit).is_some()
                || command.name.starts_with("clEnqueueRelease")
                || command.effects.writes.iter().any(|range| range.extent == Extent::Indirect)
        }
    }
}

/// A gate has opened.
fn on_opening(visit: &Visit<'_>) {
    races::judge(visit);
    host::check_released_transfers(visit);
}

/// The host now knows that all of `clock` has ended.
fn learn(visit: &Visit<'_>, clock: Clock) {
    clock.end();
    host::changes_of_ended_transfers(visit.check)
        .into_iter()
        .for_each(|finding| visit.report(finding));
}

pub fn on_last_release(visit: &Visit<'_>, object: &Object) {
    events::abandon(object);
    semaphores::abandon(object);
    host::forget(visit, object);
    accesses::end_mappings(object).into_iter().for_each(|finding| visit.report(finding));
}
