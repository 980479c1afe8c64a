//! Warns if the host waits for a command that it has not flushed. A driver need not start such a command.

use crate::{
    checked_call::CheckedCall,
    finding::Finding,
    state::{
        attachments::Attachment,
        clock::Clock,
        events::EventState,
        handle_types::{EVENT, QUEUE},
        queues::QueueState,
    },
};
use clbind_observe::Object;
use clbind_report::rules::UNFLUSHED_QUEUE;
use std::sync::{Arc, atomic::Ordering::Relaxed};

/// After this many queries of an event's status, the host is taken to wait for it.
const POLLS: u32 = 10;

/// Notes that `queue` is flushed.
pub fn flush(queue: Option<&Arc<Object>>) {
    queue.and_then(|queue| QueueState::attached_to(queue)).into_iter().for_each(QueueState::flush);
}

/// Checks a call that blocks until the commands in `clock` have ended. It flushes its own `queue` or, if it has none,
/// the queues of its events.
pub fn check_wait(checked: &CheckedCall<'_>, queue: Option<&Arc<Object>>, clock: &Clock) {
    flush(queue);
    if queue.is_none() {
        checked.all(EVENT).for_each(|event| flush(event.ancestor(QUEUE)));
    }
    if let Some(other) = clock.unflushed_queue() {
        let message =
            format!("the call waits for a command of {other}, which has not been flushed");
        checked.report(Finding::new(UNFLUSHED_QUEUE, message));
    }
}

/// Checks a query that has found that the command of `event` has not started.
pub fn check_poll(checked: &CheckedCall<'_>, event: &Object, state: &EventState) {
    if let Some(queue) = state.clock.unflushed_queue()
        && state.polls.fetch_add(1, Relaxed) + 1 == POLLS
    {
        let message =
            format!("{event} is polled again and again, and {queue} has not been flushed");
        checked.report(Finding::new(UNFLUSHED_QUEUE, message));
    }
}
