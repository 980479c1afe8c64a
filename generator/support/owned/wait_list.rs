//! The events that a command is given to wait for.

extern crate std;

use super::{
    checked::{Checked, Handles},
    dependency::Dependency,
    error::{Reason, Result},
    event_lists::{Events, each},
    locks::lock,
    object::{Category, Object},
    queue::QueueState,
};
use crate::{
    owned::{Event, Queue},
    sys,
};
use std::{
    sync::{Arc, MutexGuard, RwLockReadGuard},
    vec::Vec,
};

/// A command's checked wait list: the handles of its events, and the user events that those wait for.
pub(crate) struct WaitList<'a> {
    events: &'a dyn Events,
    handles: Handles,
    dependency: Option<Arc<Dependency>>,
    /// The lock on the queue's user events. While it is held, no other thread can make the queue wait for one.
    _queue: Option<MutexGuard<'a, Option<Arc<Dependency>>>>,
    /// Keeps the command from getting between the pieces of a staged transfer.
    _enqueuing: Option<RwLockReadGuard<'a, ()>>,
}

impl WaitList<'_> {
    #[inline]
    pub fn handles(&self) -> &[sys::cl_event] {
        sys::cl_event::from_raw_slice(&self.handles)
    }

    /// Takes ownership of the event of the command that was enqueued with this list. It depends on the list's user
    /// events.
    #[inline]
    pub fn enqueued(self, call: Checked<'_>, raw: sys::cl_event) -> Event {
        let mut object = call.adopt(Event::HANDLE_TYPE, raw.as_raw());
        object.dependency = self.dependency;
        Event(object.into())
    }

    /// Keeps `object` from being released before these events, for a command that has no event of its own.
    #[inline]
    pub fn holds(&self, object: &Object) {
        each(self.events).for_each(|event| event.holds(object));
    }
}

#[inline]
fn queue_of(event: &Event) -> Option<&Arc<Object>> {
    event.0.kept.origin.as_ref().filter(|origin| origin.handle_type.category == Category::Queue)
}

impl<'a> Checked<'a> {
    /// Checks a command's wait list. The queues of events from another queue are flushed, or the wait might never end.
    /// An event that has failed is an error at once, since PoCL would run the command all the same.
    #[inline]
    pub fn wait_list(
        &self,
        argument: &'static str,
        events: &'a dyn Events,
    ) -> Result<WaitList<'a>> {
        let list = self.checked_events(argument, events)?;
        if let Some(behind) = self.user_events_behind(events) {
            let mut own = lock(&QueueState::of(self.source).waits_for);
            *own = Dependency::of_all(own.iter().chain([&behind]));
        }
        Ok(list)
    }

    /// Checks the wait list of a command on semaphores. NVIDIA's driver does not return from that call while a user
    /// event holds the command up, so there it is refused.
    #[inline]
    pub fn semaphore_wait_list(
        &self,
        argument: &'static str,
        events: &'a dyn Events,
    ) -> Result<WaitList<'a>> {
        let mut list = self.checked_events(argument, events)?;
        if self.source.shared.faults.semaphore_blocks_on_user_event {
            self.require(self.user_events_behind(events).is_none(), argument, Reason::HeldUp)?;
            let own = lock(&QueueState::of(self.source).waits_for);
            let is_free = own.as_ref().is_none_or(|dependency| !dependency.is_unset());
            self.require(is_free, "command_queue", Reason::HeldUp)?;
            list._queue = Some(own);
        }
        Ok(list)
    }

    #[inline]
    fn checked_events(
        &self,
        argument: &'static str,
        events: &'a dyn Events,
    ) -> Result<WaitList<'a>> {
        let handles = self.admit_all(argument, each(events).map(|event| &*event.0))?;
        for event in each(events) {
            event.check()?;
            if let Some(queue) = queue_of(event).filter(|queue| ***queue != *self.source) {
                Queue(queue.clone()).flush()?;
            }
        }
        let dependency = Dependency::of_all(each(events).flat_map(|event| &event.0.dependency));
        let is_queue = self.source.handle_type.category == Category::Queue;
        let _enqueuing = is_queue.then(|| QueueState::of(self.source).begin_command());
        Ok(WaitList { events, handles, dependency, _queue: None, _enqueuing })
    }

    /// The unset user events that may hold `events` up, also through their queues. They are followed only for a driver
    /// whose calls on semaphores need that.
    #[inline]
    fn user_events_behind(&self, events: &dyn Events) -> Option<Arc<Dependency>> {
        let shared = &self.source.shared;
        let is_followed = shared.faults.semaphore_blocks_on_user_event
            && shared.deferred.has_unset_user_event()
            && self.source.handle_type.category == Category::Queue;
        if !is_followed {
            return None;
        }
        let mut all = Vec::new();
        for event in each(events).filter(|event| !event.has_ended()) {
            all.extend(event.0.dependency.clone());
            if let Some(queue) = queue_of(event) {
                let waits_for = lock(&QueueState::of(queue).waits_for).clone();
                all.extend(waits_for);
            }
        }
        Dependency::of_all(all.iter()).filter(|dependency| dependency.is_unset())
    }
}
