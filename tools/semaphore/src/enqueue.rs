//! Checks a wait or a signal, and enqueues a command for it.

use crate::{
    event::{Driver, Event, Gate},
    gate_thread::GateThread,
    semaphore::{Semaphore, Semaphores},
};
use clbind::{core_api::info, sys::*};
use std::{slice, sync::Arc};

/// The arguments of a semaphore wait or signal, as the program gave them. The payloads are left out, since binary
/// semaphores ignore them.
#[derive(Clone, Copy)]
pub struct SemaphoreCommand {
    pub kind: cl_command_type,
    pub queue: cl_command_queue,
    pub semaphores: (*const cl_semaphore_khr, cl_uint),
    pub events: (*const cl_event, cl_uint),
}

impl SemaphoreCommand {
    /// Checks and enqueues the command, and returns its event. No semaphore changes until the driver has accepted the
    /// command, so a failure leaves nothing to undo.
    ///
    /// # Safety
    ///
    /// The queue and the events must be alive, and each list must be null or as long as its count.
    pub unsafe fn run(
        self,
        cl: Driver,
        all: &Semaphores,
        gate_thread: &'static GateThread,
    ) -> Result<Arc<Event>, cl_int> {
        let open = |(signal, gate)| gate_thread.add(signal, gate);
        // SAFETY: the caller ensures that the queue and the lists are valid, and the queue keeps its context alive. The
        // gates in `after` live until the command is enqueued.
        unsafe {
            let context = cl.get_command_queue_info(self.queue, info::QueueContext)?;
            let semaphores = self.checked_semaphores(cl, all, context)?;
            let mut after = self.checked_events(cl, context)?;
            if self.kind == CL_COMMAND_SEMAPHORE_WAIT_KHR {
                let gates = semaphores
                    .iter()
                    .map(|_| Gate::new(cl, context))
                    .collect::<Result<Vec<_>, _>>()?;
                after.extend(gates.iter().map(Gate::handle));
                let wait = Arc::new(Event::enqueue_no_op(cl, context, self.queue, &after)?);
                let gated = semaphores.iter().zip(gates);
                gated
                    .filter_map(|(semaphore, gate)| semaphore.pairing.add_wait(wait.clone(), gate))
                    .for_each(open);
                return Ok(wait);
            }
            let signal = Arc::new(Event::enqueue_no_op(cl, context, self.queue, &after)?);
            semaphores
                .iter()
                .filter_map(|semaphore| semaphore.pairing.add_signal(signal.clone()))
                .for_each(open);
            // The driver does not know that another queue depends on this one.
            cl.flush(self.queue)?;
            Ok(signal)
        }
    }

    /// The command's semaphores, or the status for one that is invalid or does not suit the queue.
    ///
    /// # Safety
    ///
    /// The same as for `run`.
    unsafe fn checked_semaphores(
        self,
        cl: Driver,
        all: &Semaphores,
        context: cl_context,
    ) -> Result<Vec<Arc<Semaphore>>, cl_int> {
        // SAFETY: the caller ensures that the queue is alive.
        let (device, (list, count)) =
            (unsafe { cl.get_command_queue_info(self.queue, info::QueueDevice) }?, self.semaphores);
        if list.is_null() || count == 0 {
            return Err(CL_INVALID_VALUE);
        }
        let checked = |handle: &cl_semaphore_khr| match all.get(*handle)?.0 {
            semaphore if semaphore.device != device => Err(CL_INVALID_COMMAND_QUEUE),
            semaphore if semaphore.context != context => Err(CL_INVALID_CONTEXT),
            semaphore => Ok(semaphore),
        };
        // SAFETY: the list is not null, so it has `count` handles.
        unsafe { slice::from_raw_parts(list, count as usize) }.iter().map(checked).collect()
    }

    /// The command's wait list, or the status for an event that is invalid, foreign or has failed.
    ///
    /// # Safety
    ///
    /// The same as for `run`.
    unsafe fn checked_events(
        self,
        cl: Driver,
        context: cl_context,
    ) -> Result<Vec<cl_event>, cl_int> {
        let events = match self.events {
            (list, count) if list.is_null() != (count == 0) => {
                return Err(CL_INVALID_EVENT_WAIT_LIST);
            }
            (_, 0) => &[],
            // SAFETY: the list is not null, so it has `count` handles.
            (list, count) => unsafe { slice::from_raw_parts(list, count as usize) },
        };
        // SAFETY: the caller ensures that the events are alive.
        let checked = |&event: &cl_event| unsafe {
            match (
                cl.get_event_info(event, info::EventContext),
                cl.get_event_info(event, info::EventCommandExecutionStatus),
            ) {
                (Err(_), _) | (_, Err(_)) => Err(CL_INVALID_EVENT_WAIT_LIST),
                (Ok(owner), _) if owner != context => Err(CL_INVALID_CONTEXT),
                (_, Ok(..0)) => Err(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
                _ => Ok(event),
            }
        };
        events.iter().map(checked).collect()
    }
}
