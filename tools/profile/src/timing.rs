//! Measures enqueued commands on the device, through their events.
//!
//! The events are polled during the program's own calls. A callback for each would cost more, and would release its
//! event at a moment that the program could notice.

use crate::{
    state::{PendingCommand, Profiler, Work, key},
    work,
};
use clbind::{
    core_api::info,
    layer::description::{Blocking, Command, Outcome},
    sys::*,
};
use clbind_observe::{
    AddedEvent, memory,
    process::{self, now},
};
use clbind_report::journal::{Record, RecordKind};
use std::ffi::c_void;

/// How many unfinished commands of an out-of-order queue a poll with `PollScope::Oldest` skips before it stops.
const MOST_SKIPPED: usize = 4;

/// A queue is polled after this many commands that do not block. A poll contends with the driver's threads.
const POLL_INTERVAL: usize = 16;

/// How many of a queue's pending commands a poll looks at.
#[derive(Clone, Copy, PartialEq)]
pub enum PollScope {
    /// Only the oldest, so that a call's cost does not grow with the number of pending commands.
    Oldest,
    All,
}

impl Profiler {
    /// Makes a call that enqueues a command, and keeps the command's event for timing. If the program asks for no
    /// event, we ask for one.
    ///
    /// # Safety
    ///
    /// The arguments must be what `Layer::around` was given, for a command that enqueues.
    #[inline(never)]
    pub unsafe fn enqueue(
        &self,
        command: &'static Command,
        words: &mut [u64],
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) -> u64 {
        let place = AddedEvent::position(command).filter(|_| work::is_work(command));
        let (ours, is_shared) =
            (AddedEvent::default(), place.is_some_and(|place| words[place] != 0));
        if let Some(place) = place.filter(|_| !is_shared) {
            words[place] = ours.argument();
        }
        let (start, result, end) = (now(), pass_on(words), now());
        let mut record = Record { thread: process::thread(), start, end, ..Record::default() };
        // A map returns its address, and the others their status.
        let has_status = command.outcome == Outcome::Status;
        let event =
            place.filter(|_| has_status == (result == 0)).and_then(|place| match is_shared {
                // SAFETY: this is the program's event output, and the call that writes it has succeeded.
                true => Some(unsafe { memory::pointer(words[place]).cast::<cl_event>().read() }),
                false => ours.get(),
            });
        let Some(event) = event.filter(|event| !event.is_null()) else {
            self.lock().journal.write(RecordKind::Call, command.name, &record);
            return result;
        };
        if is_shared {
            // SAFETY: the driver has just created the event, and the program cannot have released it yet.
            _ = unsafe { self.cl.retain_event(event) };
        }
        // SAFETY: we hold a reference to the event, and the call has succeeded with these arguments.
        let (queue, work) =
            unsafe { (self.queue_of(command, words, event), self.work(command, words)) };
        let is_due = {
            let state = &mut *self.lock();
            let own = state.queues.by_handle.get(&queue);
            record.queue = own.map_or(0, |own| own.number);
            state.journal.write(RecordKind::Call, command.name, &record);
            state.pending.shared.extend(is_shared.then(|| event.as_raw().addr()));
            let is_in_order = own.is_some_and(|own| own.is_in_order);
            let pending = state.pending.by_queue.entry(queue).or_default();
            pending.push_back(PendingCommand { event, is_shared, is_in_order, work, record });
            pending.len().is_multiple_of(POLL_INTERVAL)
        };
        match command.effects.blocks {
            // SAFETY: the driver is loaded during a call.
            Blocking::If { flag, .. } if words[flag.position] != 0 => unsafe {
                self.collect(PollScope::Oldest)
            },
            Blocking::Never
            | Blocking::Always
            | Blocking::Maybe
            | Blocking::If { .. }
            | Blocking::Without { .. } => {
                if is_due {
                    // SAFETY: the driver is loaded during a call.
                    unsafe { self.collect_from(queue, PollScope::Oldest) }
                }
            }
        }
        result
    }

    /// The handle of the queue that a command runs on. A command buffer may be enqueued without naming one, and then
    /// its event is asked.
    ///
    /// # Safety
    ///
    /// `event` must be alive.
    unsafe fn queue_of(&self, command: &Command, words: &[u64], event: cl_event) -> u64 {
        match command.effects.enqueues {
            Some(queue) if !command.parameters[queue.position].is_followed => words[queue.position],
            // SAFETY: the caller ensures that the event is alive.
            _ => unsafe { self.cl.get_event_info(event, info::EventCommandQueue) }.map_or(0, key),
        }
    }

    /// Records the times of the commands that have ended, on all queues. It waits for none.
    ///
    /// # Safety
    ///
    /// The driver must still be loaded.
    #[inline(never)]
    pub unsafe fn collect(&self, scope: PollScope) {
        let after =
            |last: u64| self.lock().pending.by_queue.range(last..).next().map(|(queue, _)| *queue);
        let mut from = 0;
        while let Some(queue) = after(from) {
            // SAFETY: the caller ensures that the driver is loaded.
            unsafe { self.collect_from(queue, scope) };
            from = queue + 1;
        }
    }

    /// The same for one queue.
    ///
    /// # Safety
    ///
    /// The driver must still be loaded.
    unsafe fn collect_from(&self, queue: u64, scope: PollScope) {
        let (mut passed_over, oldest) = (Vec::new(), || self.lock().pending.take_oldest(queue));
        while let Some(pending) = oldest() {
            // SAFETY: a pending command holds a reference to its event.
            let status =
                unsafe { self.cl.get_event_info(pending.event, info::EventCommandExecutionStatus) };
            if !status.is_ok_and(|status| status > CL_COMPLETE) {
                // SAFETY: the caller ensures that the driver is loaded.
                unsafe { self.finish(pending) };
            } else if pending.is_in_order {
                self.lock().pending.by_queue.entry(queue).or_default().push_front(pending);
                break;
            } else {
                passed_over.push(pending);
                if scope == PollScope::Oldest && passed_over.len() == MOST_SKIPPED {
                    break;
                }
            }
        }
        if !passed_over.is_empty() {
            self.lock().pending.by_queue.entry(queue).or_default().extend(passed_over);
        }
    }

    /// Records the times of a command that has ended, and releases its event. A command that has failed has no times.
    ///
    /// # Safety
    ///
    /// The driver must still be loaded.
    unsafe fn finish(&self, pending: PendingCommand) {
        let (cl, event) = (&self.cl, pending.event);
        // SAFETY: a pending command holds a reference to its event.
        let times = || unsafe {
            Ok::<_, clbind::Error>([
                cl.get_event_profiling_info(event, info::ProfilingCommandQueued)?,
                cl.get_event_profiling_info(event, info::ProfilingCommandStart)?,
                cl.get_event_profiling_info(event, info::ProfilingCommandEnd)?,
            ])
        };
        let (times, mut state) = (times(), self.lock());
        let record = times.map(|on_device| Record { on_device, ..pending.record });
        match (record, &pending.work) {
            (Ok(record), Work::Kernel(kernel, details)) => {
                let name = kernel.name.as_deref().unwrap_or_default();
                state.journal.write_with(RecordKind::Kernel, name, &record, details);
            }
            (Ok(record), &Work::Transfer { command, bytes }) => {
                state.journal.write(RecordKind::Transfer, command, &Record { bytes, ..record });
            }
            (Err(_), _) => {}
        }
        if pending.is_shared {
            state.pending.shared.remove(&event.as_raw().addr());
        }
        drop(state);
        // SAFETY: this is the pending command's own reference, and that is consumed here.
        _ = unsafe { cl.release_event(event) };
    }

    /// Has callbacks finish the pending commands of a queue that the program has released. Polling is not enough then:
    /// the program may make no further call, while it waits for a destructor callback that our events hold up.
    ///
    /// # Safety
    ///
    /// The driver must still be loaded, and `self` must outlive the callbacks.
    pub unsafe fn leave_to_callbacks(&self, queue: u64) {
        /// # Safety
        ///
        /// `data` must be a box from the loop below, and is used only once.
        unsafe extern "system" fn ended(_: cl_event, _: cl_int, data: *mut c_void) {
            // SAFETY: `data` is a box of this type, and each callback runs once.
            let (profiler, pending) =
                *unsafe { Box::from_raw(data.cast::<(&Profiler, PendingCommand)>()) };
            // SAFETY: the driver is calling back, or has just refused to, so it is loaded.
            unsafe { profiler.finish(pending) };
        }
        // SAFETY: the caller ensures that the driver is loaded.
        unsafe { self.collect_from(queue, PollScope::All) };
        let pending = self.lock().pending.by_queue.remove(&queue);
        for pending in pending.into_iter().flatten() {
            // A layer is never dropped, so it outlives the callback.
            let (event, data) = (pending.event, Box::into_raw(Box::new((self, pending))).cast());
            let next = self.observer.next();
            // SAFETY: we hold a reference to the event, and `data` is the box that `ended` expects.
            let status = unsafe { next.set_event_callback(event, CL_COMPLETE, Some(ended), data) };
            if status != CL_SUCCESS {
                // SAFETY: the driver has refused the callback, so this is the only use of `data`.
                unsafe { ended(event, CL_COMPLETE, data) };
            }
        }
    }
}
