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

pub struct QueueState {
    timeline: Arc<Timeline>,
    is_in_order: bool,
    order: Mutex<QueueOrder>,
}

#[derive(Default)]
struct QueueOrder {
    count: u64,
    /// What every later command comes after.
    before_next: Clock,
    /// All its commands, if it runs them out of order. Otherwise the floor has them.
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
            Self {
                timeline: Timeline::new(queue.to_string()),
                is_in_order,
                order: Mutex::default(),
            }
        })
    }

    pub fn add_earlier(&self, clock: &mut Clock, waits_for_all: bool) {
        let order = locked(&self.order);
        clock.merge(if waits_for_all && !self.is_in_order {
            &order.all
        } else {
            &order.before_next
        });
    }

    /// Adds a new command to the queue and to `clock`. Another thread may have enqueued one since that was made.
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

    /// The queue has finished `clock`. If that was all, it starts anew, and no gate that it has lost holds it up.
    pub fn forget(&self, clock: &Clock) {
        let order = &mut *locked(&self.order);
        if clock.comes_after(&CommandId { timeline: self.timeline.clone(), number: order.count }) {
            (order.before_next, order.all) = Default::default();
        }
    }
}
