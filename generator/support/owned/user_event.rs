//! An event that the host ends.

use super::error::Result;
use crate::{
    owned::{Context, Event, ExecutionStatus},
    sys,
};
use core::ops::Deref;

/// An event whose status the host sets. It derefs to the [`Event`] that commands wait for.
///
/// If it is dropped with no status, it fails with `CL_INVALID_OPERATION`, and so do the commands that wait for it.
///
/// The specification forbids releasing other objects while a command waits for a user event. So as long as a context
/// has one with no status, the objects that are dropped there are released only later, once it has none.
#[derive(Debug)]
pub struct UserEvent {
    event: Event,
    is_set: bool,
}

impl UserEvent {
    /// An event with no status yet.
    #[inline]
    pub fn new(context: &Context) -> Result<Self> {
        let event = Event::create_user_event(context)?;
        event.0.home.postpone_releases();
        Ok(Self { event, is_set: false })
    }

    /// Lets the commands run that wait for it.
    #[inline]
    pub fn complete(self) -> Result<()> {
        self.set_status(ExecutionStatus::COMPLETE)
    }

    /// Sets `ExecutionStatus::COMPLETE`, or a negative status, which fails the commands that wait for it.
    #[inline]
    pub fn set_status(mut self, status: ExecutionStatus) -> Result<()> {
        self.set(status)
    }

    #[inline]
    fn set(&mut self, status: ExecutionStatus) -> Result<()> {
        let home = &self.event.0.home;
        let _pause =
            (status.as_raw() < 0 && home.faults.failure_races).then(|| home.enqueues.pause());
        self.event.set_user_event_status(status)?;
        self.is_set = true;
        Ok(())
    }
}

impl Deref for UserEvent {
    type Target = Event;

    #[inline]
    fn deref(&self) -> &Event {
        &self.event
    }
}

impl Drop for UserEvent {
    #[inline]
    fn drop(&mut self) {
        if !self.is_set {
            _ = self.set(ExecutionStatus::from_raw(sys::CL_INVALID_OPERATION));
        }
        self.event.0.home.resume_releases();
    }
}
