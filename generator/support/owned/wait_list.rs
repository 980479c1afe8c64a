//! The events that a command is given to wait for.

extern crate alloc;

use super::{
    checked::{Checked, Handles},
    error::Result,
    quiet::Enqueuing,
};
use crate::owned::{Context, Event, ExecutionStatus, Queue};
use alloc::sync::Arc;
use core::{
    ffi::c_void,
    ops::Deref,
    slice,
    sync::atomic::{AtomicUsize, Ordering},
};

/// The handles of some events, or of one that stands for them all.
pub struct WaitList<'a> {
    handles: Handles,
    merged: Option<Event>,
    /// The list lives until the command is enqueued, and so keeps a user event from failing meanwhile.
    _enqueuing: Option<Enqueuing<'a>>,
}

impl Deref for WaitList<'_> {
    type Target = [*mut c_void];

    #[inline]
    fn deref(&self) -> &[*mut c_void] {
        self.merged.as_ref().map_or(&self.handles, |event| slice::from_ref(&event.0.raw))
    }
}

impl<'a> Checked<'a> {
    /// The events of another queue are flushed, or the wait might never end. An event that has failed is an error
    /// at once, since PoCL would run the command all the same.
    #[inline]
    pub fn wait_list(&self, argument: &'static str, events: &[&Event]) -> Result<WaitList<'a>> {
        let handles = self.admit_all(argument, events.iter().map(|event| &*event.0))?;
        let home = &self.source.home;
        let may_fail = home.has_unset_user_event();
        let enqueuing = (may_fail && home.faults.failure_races).then(|| home.enqueues.enter());
        let may_fail_twice = may_fail && home.faults.second_failure_crashes && events.len() > 1;
        for event in events {
            event.check()?;
            let origin = event.0.kept.origin.as_ref().filter(|origin| ***origin != *self.source);
            if let Some(queue) = origin.filter(|origin| origin.kind.name == Queue::KIND.name) {
                Queue(queue.clone()).flush()?;
            }
        }
        let merged = may_fail_twice.then(|| merge(&events[0].context(), events)).transpose()?;
        Ok(WaitList { handles, merged, _enqueuing: enqueuing })
    }
}

/// A user event that completes with the last of `events`, or fails with the first that does.
#[inline]
fn merge(context: &Context, events: &[&Event]) -> Result<Event> {
    let merged = Event::create_user_event(context)?;
    let shared = Arc::new((merged.clone(), AtomicUsize::new(events.len())));
    for event in events {
        let shared = shared.clone();
        let ended = move |status: i32| {
            let (merged, left) = &*shared;
            let after = |left: usize| if status < 0 { 0 } else { left.saturating_sub(1) };
            let before =
                left.fetch_update(Ordering::AcqRel, Ordering::Acquire, |left| Some(after(left)));
            if before.is_ok_and(|before| before > 0 && after(before) == 0) {
                _ = merged.set_user_event_status(ExecutionStatus::from_raw(status));
            }
        };
        // SAFETY: setting a status does not block.
        unsafe { event.when_ended(ended) }?;
    }
    Ok(merged)
}
