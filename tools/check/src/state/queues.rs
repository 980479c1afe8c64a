//! The order that a queue gives its commands.

use super::{
    attachments::Attachment,
    checker::Checker,
    clock::{Clock, CommandId, Timeline},
    locks::locked,
};
use clbind::sys::*;
use clbind_observe::Object;
use std::sync::{Arc, Mutex, atomic::Ordering::Relaxed};

/// What the checker knows of a command queue.
pub struct QueueState {
    timeline: Arc<Timeline>,
    pub is_in_order: bool,
    order: Mutex<QueueOrder>,
}

/// The commands that have been enqueued to a queue, as far as later ones depend on them.
#[derive(Default)]
struct QueueOrder {
    count: u64,
    /// All that must end before any later command starts.
    before_next: Clock,
    /// All commands of an out-of-order queue. For an in-order queue, `before_next` has them.
    all: Clock,
}

impl Attachment for QueueState {}

impl QueueState {
    pub fn of<'a>(checker: &Checker, queue: &'a Object) -> &'a Self {
        Self::get_or_attach(queue, || {
            let is_in_order = checker.driver.queue(queue.key.1, CL_QUEUE_PROPERTIES).number()
                & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
                == 0;
            checker.may_race.fetch_or(!is_in_order || queue.ordinal > 1, Relaxed);
            Self::new(queue.to_string(), is_in_order)
        })
    }

    pub fn new(name: String, is_in_order: bool) -> Self {
        Self { timeline: Timeline::new(name), is_in_order, order: Mutex::default() }
    }

    /// Notes that all its commands so far have been flushed.
    pub fn flush(&self) {
        self.timeline.flushed.fetch_max(locked(&self.order).count, Relaxed);
    }

    /// Adds to `clock` what a new command comes after. One that `waits_for_all`, such as a barrier, comes after every
    /// earlier command.
    pub fn add_earlier(&self, clock: &mut Clock, waits_for_all: bool) {
        let order = locked(&self.order);
        clock.merge(if waits_for_all && !self.is_in_order {
            &order.all
        } else {
            &order.before_next
        });
    }

    /// Adds a new command to the queue and to `clock`. It merges the queue's order again, since another thread may have
    /// enqueued a command after `clock` was made.
    pub fn enqueue(&self, clock: &mut Clock, is_barrier: bool) -> CommandId {
        let order = &mut *locked(&self.order);
        clock.merge(&order.before_next);
        order.count += 1;
        let command_id = CommandId { timeline: self.timeline.clone(), number: order.count };
        clock.add(&command_id);
        if self.is_in_order || is_barrier {
            order.before_next.merge(clock);
        }
        if !self.is_in_order {
            order.all.merge(clock);
        }
        command_id
    }

    /// Notes that the commands in `clock` have finished. If they include the queue's last, its order is reset, so that
    /// gates which its clocks have left out no longer hold it up.
    pub fn forget(&self, clock: &Clock) {
        let order = &mut *locked(&self.order);
        if clock.comes_after(&CommandId { timeline: self.timeline.clone(), number: order.count }) {
            (order.before_next, order.all) = Default::default();
        }
    }
}
