//! Tracks whether each binary semaphore is signalled, and refuses a call out of turn: its signals and its waits must
//! alternate, beginning with a signal.
//!
//! NVIDIA's driver can hang if a semaphore is used again before its last wait has run, so there we order the two.

// Calls: Queue::enqueue_barrier_with_wait_list, Queue::enqueue_marker_with_wait_list

extern crate std;

use super::{
    checked::Checked,
    error::{Reason, Result},
    locks::lock,
    object::{KeptAlive, Object},
};
use crate::{owned::Event, sys};
use core::sync::atomic::{AtomicU8, Ordering};
use std::{sync::Mutex, vec::Vec};

// The statuses of a semaphore. The first two are what the last command that was enqueued leaves it as.
const UNSIGNALLED: u8 = 0;
const SIGNALLED: u8 = 1;
/// A call is under way.
const BUSY: u8 = 2;
/// Another API signals it or waits for it too, which we cannot see.
const SHARED: u8 = 3;

/// The state that is recorded for a semaphore.
#[derive(Default)]
struct SemaphoreState {
    status: AtomicU8,
    /// An event that ends after the last wait, on drivers that need the next use ordered behind that.
    last_wait: Mutex<Option<Event>>,
}

/// The change that one call makes to the status of its semaphores. It is undone on drop, unless the call has succeeded.
pub(crate) struct Transition<'a> {
    queue: &'a Object,
    states: Vec<&'a SemaphoreState>,
    before: u8,
    after: u8,
}

impl<'a> Transition<'a> {
    /// Marks the semaphores as busy, and refuses one whose status is not `before`.
    fn begin(
        call: &Checked<'a>,
        argument: &'static str,
        semaphores: impl Iterator<Item = &'a Object>,
        [before, after]: [u8; 2],
    ) -> Result<Self> {
        let mut transition = Self { queue: call.source, states: Vec::new(), before, after };
        let reason = if before == SIGNALLED { Reason::NotSignalled } else { Reason::Signalled };
        for state in semaphores.filter(|it| !it.is_foreign).map(Object::state::<SemaphoreState>) {
            match state.status.compare_exchange(before, BUSY, Ordering::AcqRel, Ordering::Acquire) {
                Ok(_) => transition.states.push(state),
                Err(found) => call.require(found == SHARED, argument, reason)?,
            }
        }
        let (core, queue) = (transition.queue.core(), transition.raw_queue());
        for state in &transition.states {
            if let Some(wait) = &*lock(&state.last_wait) {
                // SAFETY: the call's source holds a reference to the queue, and `last_wait` one to the event.
                unsafe { core.enqueue_barrier_with_wait_list(queue, &[wait.as_raw()], None) }?;
            }
        }
        Ok(transition)
    }

    #[inline]
    fn raw_queue(&self) -> sys::cl_command_queue {
        sys::cl_command_queue::from_raw(self.queue.raw)
    }

    /// Commits the change, and flushes the queue. Otherwise a wait on another queue might never see a signal, nor later
    /// commands the end of a wait.
    #[inline]
    pub fn succeeded(mut self) -> Result<()> {
        self.before = self.after;
        let (core, shared) = (self.queue.core(), &self.queue.shared);
        if self.after == UNSIGNALLED && shared.faults.semaphore_reuse_hangs {
            let mut raw = sys::cl_event::NULL;
            // SAFETY: `self.queue` holds a reference to the queue.
            unsafe { core.enqueue_marker_with_wait_list(self.raw_queue(), &[], Some(&mut raw)) }?;
            let object =
                Object::new(Event::HANDLE_TYPE, shared, raw.as_raw(), KeptAlive::default());
            let event = Event(object.into());
            self.states.iter().for_each(|state| *lock(&state.last_wait) = Some(event.clone()));
        }
        // SAFETY: `self.queue` holds a reference to the queue.
        Ok(unsafe { core.flush(self.raw_queue()) }?)
    }
}

impl Drop for Transition<'_> {
    #[inline]
    fn drop(&mut self) {
        for SemaphoreState { status, .. } in &self.states {
            _ = status.compare_exchange(BUSY, self.before, Ordering::AcqRel, Ordering::Acquire);
        }
    }
}

/// The hook of a call that signals semaphores.
pub fn signal<'a>(
    call: &Checked<'a>,
    argument: &'static str,
    semaphores: impl Iterator<Item = &'a Object>,
) -> Result<Transition<'a>> {
    Transition::begin(call, argument, semaphores, [UNSIGNALLED, SIGNALLED])
}

/// The hook of a call that waits for semaphores.
pub fn wait<'a>(
    call: &Checked<'a>,
    argument: &'static str,
    semaphores: impl Iterator<Item = &'a Object>,
) -> Result<Transition<'a>> {
    Transition::begin(call, argument, semaphores, [SIGNALLED, UNSIGNALLED])
}

/// The semaphores that a call exports to another API. If it succeeds, their status is no longer tracked.
pub(crate) struct Sharing<I>(I);

/// The hook of such a call.
pub fn share<I>(_: &Checked<'_>, _: &'static str, semaphores: I) -> Result<Sharing<I>> {
    Ok(Sharing(semaphores))
}

impl<'a, I: Iterator<Item = &'a Object>> Sharing<I> {
    pub fn succeeded(self) -> Result<()> {
        for semaphore in self.0 {
            semaphore.state::<SemaphoreState>().status.store(SHARED, Ordering::Release);
        }
        Ok(())
    }
}
