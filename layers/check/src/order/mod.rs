//! What runs when: the mistakes that no driver reports.

pub mod accesses;
mod clock;
mod events;
pub mod hangs;
pub mod host;
mod queues;
mod semaphores;

use crate::{
    notes::{EVENT, Note, QUEUE},
    objects::memory::Touch,
    visit::Visit,
};
use clbind::{
    layer::description::{Blocking, Fence},
    sys::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
};
use clbind_observe::{Object, Returned};
use clock::Clock;
use events::Event;
use queues::Queue;
use std::sync::Arc;

/// What a call is about to enqueue or to wait for.
#[derive(Default)]
pub struct Intent {
    queue: Option<Arc<Object>>,
    /// All that comes before its command, or before its return.
    clock: Clock,
    blocks: bool,
    touches: Vec<Touch>,
}

pub fn before(visit: &Visit<'_>, mut touches: Vec<Touch>) -> Intent {
    let (effects, mut clock) = (visit.call.command.effects, Clock::default());
    let blocks = match effects.blocks {
        Blocking::Always => true,
        Blocking::If(flag) => visit.call.words[flag] != 0,
        _ => false,
    };
    host::before(visit);
    if effects.enqueues.is_none() && !blocks {
        events::before(visit);
        return Intent::default();
    }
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
    accesses::before(visit, &clock, &mut touches);
    Intent { queue: queue.cloned(), clock, blocks, touches }
}

pub fn after(
    visit: &Visit<'_>,
    Intent { queue, mut clock, blocks, touches }: Intent,
    returned: Returned,
) {
    let effects = visit.call.command.effects;
    if returned.has_succeeded {
        host::after(visit, returned);
        match queue.as_ref().filter(|_| effects.enqueues.is_some()) {
            Some(queue) => {
                let is_barrier = semaphores::wait(visit, &mut clock);
                let moment = Queue::of(visit, queue)
                    .enqueue(&mut clock, is_barrier || effects.fence == Some(Fence::Barrier));
                semaphores::signal(visit, &clock);
                accesses::after(visit, &clock, &moment, touches, blocks);
                visit
                    .created()
                    .iter()
                    .filter(|object| object.key.0 == EVENT)
                    .for_each(|event| _ = Event::on(event, || Event::of_command(clock.clone())));
            }
            None if !blocks => {
                queues::after_creation(visit);
                semaphores::after_creation(visit);
                events::after(visit);
            }
            None => {}
        }
    }
    if blocks
        && (returned.has_succeeded
            || returned.status == Some(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST))
    {
        queue
            .filter(|_| effects.enqueues.is_none())
            .into_iter()
            .for_each(|queue| Queue::of(visit, &queue).forget(&clock));
        learn(visit, clock);
    }
}

/// The host now knows that all of `clock` has ended.
fn learn(visit: &Visit<'_>, clock: Clock) {
    clock.end();
    host::check_ended_transfers(visit);
}

pub fn on_last_release(visit: &Visit<'_>, object: &Object) {
    events::abandon(object);
    semaphores::abandon(object);
    host::forget(visit, object);
    accesses::end_mappings(object).into_iter().for_each(|finding| visit.report(finding));
}
