//! The signals and the waits of a binary semaphore alternate, beginning with a signal.

extern crate alloc;

use super::{
    checked::Checked,
    error::{Reason, Result},
    object::Object,
};
use crate::sys;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicU8, Ordering};

// What the last command that was enqueued leaves a semaphore as.
const UNSIGNALLED: u8 = 0;
const SIGNALLED: u8 = 1;
/// A call is under way.
const BUSY: u8 = 2;
/// Another API has turns too, which we cannot see.
const SHARED: u8 = 3;

/// The turn of one call. If it is dropped, the semaphores are as before.
pub struct Turn<'a> {
    queue: &'a Object,
    states: Vec<&'a AtomicU8>,
    before: u8,
    after: u8,
}

impl<'a> Turn<'a> {
    fn take(
        call: &Checked<'a>,
        argument: &'static str,
        semaphores: impl Iterator<Item = &'a Object>,
        [before, after]: [u8; 2],
    ) -> Result<Self> {
        let mut turn = Self { queue: call.source, states: Vec::new(), before, after };
        let reason = if before == SIGNALLED { Reason::NotSignalled } else { Reason::Signalled };
        for state in semaphores.filter(|it| !it.is_foreign).map(Object::state::<AtomicU8>) {
            match state.compare_exchange(before, BUSY, Ordering::AcqRel, Ordering::Acquire) {
                Ok(_) => turn.states.push(state),
                Err(found) => call.require(found == SHARED, argument, reason)?,
            }
        }
        Ok(turn)
    }

    /// A signal is flushed, or a wait on another queue might never end.
    #[inline]
    pub fn succeeded(mut self) -> Result<()> {
        self.before = self.after;
        if self.after == SIGNALLED {
            // SAFETY: the object has a reference to it.
            unsafe { self.queue.core().flush(sys::cl_command_queue::from_raw(self.queue.raw)) }?;
        }
        Ok(())
    }
}

impl Drop for Turn<'_> {
    #[inline]
    fn drop(&mut self) {
        for state in &self.states {
            _ = state.compare_exchange(BUSY, self.before, Ordering::AcqRel, Ordering::Acquire);
        }
    }
}

pub fn signal<'a>(
    call: &Checked<'a>,
    argument: &'static str,
    semaphores: impl Iterator<Item = &'a Object>,
) -> Result<Turn<'a>> {
    Turn::take(call, argument, semaphores, [UNSIGNALLED, SIGNALLED])
}

pub fn wait<'a>(
    call: &Checked<'a>,
    argument: &'static str,
    semaphores: impl Iterator<Item = &'a Object>,
) -> Result<Turn<'a>> {
    Turn::take(call, argument, semaphores, [SIGNALLED, UNSIGNALLED])
}

/// Semaphores whose turns are no longer counted, once the call has succeeded.
pub struct Sharing<I>(I);

pub fn share<I>(_: &Checked<'_>, _: &'static str, semaphores: I) -> Result<Sharing<I>> {
    Ok(Sharing(semaphores))
}

impl<'a, I: Iterator<Item = &'a Object>> Sharing<I> {
    pub fn succeeded(self) -> Result<()> {
        self.0.for_each(|semaphore| semaphore.state::<AtomicU8>().store(SHARED, Ordering::Release));
        Ok(())
    }
}
