//! The order that a queue gives its commands.

use super::{
    checker::Check,
    clock::{Clock, Line, Moment},
    locks::locked,
    notes::Note,
};
use clbind::sys::*;
use clbind_observe::Object;
use std::sync::{Arc, Mutex, atomic::Ordering::Relaxed};

pub struct Queue {
    line: Arc<Line>,
    is_in_order: bool,
    tail: Mutex<Tail>,
}

#[derive(Default)]
struct Tail {
    count: u64,
    /// What every later command comes after.
    floor: Clock,
    /// All its commands, if it runs them out of order. Otherwise the floor has them.
    all: Clock,
}

impl Note for Queue {}

impl Queue {
    pub fn of<'a>(check: &Check, queue: &'a Object) -> &'a Self {
        Self::on(queue, || {
            let is_in_order = check.driver.queue(queue.key.1, CL_QUEUE_PROPERTIES).number()
                & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
                == 0;
            check.may_race.fetch_or(!is_in_order || queue.ordinal > 1, Relaxed);
            Self { line: Line::new(queue.to_string()), is_in_order, tail: Mutex::default() }
        })
    }

    pub fn add_earlier(&self, clock: &mut Clock, waits_for_all: bool) {
        let tail = locked(&self.tail);
        clock.merge(if waits_for_all && !self.is_in_order { &tail.all } else { &tail.floor });
    }

    /// Adds a new command to the queue and to `clock`. Another thread may have enqueued one since that was made.
    pub fn enqueue(&self, clock: &mut Clock, is_barrier: bool) -> Moment {
        let tail = &mut *locked(&self.tail);
        clock.merge(&tail.floor);
        tail.count += 1;
        let moment = Moment { line: self.line.clone(), number: tail.count };
        clock.add(&moment);
        if self.is_in_order || is_barrier {
            tail.floor.merge(clock);
        }
        if !self.is_in_order {
            tail.all.merge(clock);
        }
        moment
    }

    /// The queue has finished `clock`. If that was all, it starts anew, and no gate that it has lost holds it up.
    pub fn forget(&self, clock: &Clock) {
        let tail = &mut *locked(&self.tail);
        if clock.comes_after(&Moment { line: self.line.clone(), number: tail.count }) {
            (tail.floor, tail.all) = Default::default();
        }
    }
}
