//! User events, whose status the host sets.

// Calls: Event::create_user_event, Event::set_user_event_status

use super::{dependency::Dependency, error::Result, event_lists::Events};
use crate::{
    owned::{Context, Event, ExecutionStatus},
    sys,
};
use core::ops::Deref;

/// An event whose status the host sets. It derefs to the [`Event`] that commands wait for.
///
/// If it is dropped with no status, it fails with `CL_INVALID_OPERATION`. The commands that wait for it then still
/// run, in their order, but their events report that failure.
#[derive(Debug)]
pub struct UserEvent {
    event: Event,
    is_set: bool,
}

impl UserEvent {
    /// An event with no status yet.
    #[inline]
    pub fn new(context: &Context) -> Result<Self> {
        let mut event = Event::create_user_event(context)?;
        event.0.dependency = Some(Dependency::new());
        event.0.shared.deferred.add_user_event();
        Ok(Self { event, is_set: false })
    }

    /// Lets the commands run that wait for it.
    #[inline]
    pub fn complete(self) -> Result<()> {
        self.set_status(ExecutionStatus::COMPLETE)
    }

    /// Sets `ExecutionStatus::COMPLETE`, or a negative status. The commands that wait for it run in either case, and
    /// their events report a negative status as their own.
    #[inline]
    pub fn set_status(mut self, status: ExecutionStatus) -> Result<()> {
        self.set(status, ExecutionStatus::from_raw(status.as_raw().max(sys::CL_COMPLETE)))
    }

    /// Gives the driver a negative status, so that it does not run the commands that wait for this event.
    ///
    /// # Safety
    ///
    /// The driver must be able to do that. PoCL 7.1 then lets later commands overtake earlier ones, so a guard's memory
    /// can change. It, Intel's CPU runtime 2026.2 and NVIDIA's driver 580 can crash if other threads use the context.
    /// Intel's also can if the queue is out of order, or if two events in one wait list fail.
    #[inline]
    pub unsafe fn terminate(mut self, status: ExecutionStatus) -> Result<()> {
        self.set(status, status)
    }

    #[inline]
    fn set(&mut self, status: ExecutionStatus, for_driver: ExecutionStatus) -> Result<()> {
        // The driver refuses any other status. The failure must be known before a command that it concerns can end.
        if status.as_raw() <= sys::CL_COMPLETE {
            let failure = Some(status.as_raw()).filter(|status| *status < 0);
            if let Some(dependency) = &self.event.0.dependency {
                dependency.set(failure);
            }
            self.is_set = true;
        }
        self.event.set_user_event_status(for_driver)
    }
}

impl Deref for UserEvent {
    type Target = Event;

    #[inline]
    fn deref(&self) -> &Event {
        &self.event
    }
}

impl AsRef<Event> for UserEvent {
    #[inline]
    fn as_ref(&self) -> &Event {
        &self.event
    }
}

impl Events for UserEvent {
    #[inline]
    fn event_at(&self, index: usize) -> Option<&Event> {
        self.event.event_at(index)
    }
}

impl Drop for UserEvent {
    #[inline]
    fn drop(&mut self) {
        if !self.is_set {
            let abandoned = ExecutionStatus::from_raw(sys::CL_INVALID_OPERATION);
            _ = self.set(abandoned, ExecutionStatus::COMPLETE);
        }
        self.event.0.shared.deferred.remove_user_event();
    }
}
