//! Commands that may not have ended, and the releases that wait for them.
//!
//! The specification forbids releasing an object while a command that uses it waits for a user event. So while a
//! context has a user event with no status, each object records its commands, and is not released before they end.

extern crate std;

use super::{locks::lock, span::Span};
use crate::owned::Event;
use core::{
    mem,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering},
};
use std::{boxed::Box, sync::Mutex, vec::Vec};

/// Fewer events than this are not worth asking for their status.
const LEAST_PRUNED: usize = 8;
/// How many deferred releases are checked for each call, on average, so that a call's cost does not grow with their
/// number.
const LOOKS_PER_CALL: usize = 16;

/// The events of commands that may not have ended, each with the memory that it uses.
#[derive(Default)]
#[doc(hidden)]
pub struct PendingCommands(Vec<(Event, Span)>);

impl PendingCommands {
    #[inline]
    pub fn add(&mut self, event: &Event) {
        self.add_within(event, Span::ALL);
    }

    #[inline]
    pub fn add_within(&mut self, event: &Event, span: Span) {
        if self.0.len() >= LEAST_PRUNED && self.0.len() == self.0.capacity() {
            self.0.retain(|(event, _)| !event.has_ended());
            self.0.reserve(self.0.len());
        }
        self.0.push((event.without_queue(), span));
    }

    /// Whether all have ended. It drops events from the end of the list for as long as those have ended.
    #[inline]
    pub fn have_ended(&mut self) -> bool {
        while self.0.last().is_some_and(|(event, _)| event.has_ended()) {
            self.0.pop();
        }
        self.0.is_empty()
    }

    /// Whether the driver has yet to submit any of them.
    #[inline]
    pub fn has_queued(&self) -> bool {
        self.0.iter().any(|(event, _)| event.is_queued())
    }

    /// Waits for each, even if the wait for another fails.
    #[inline]
    pub fn wait_for_each(&self) {
        self.0.iter().for_each(|(event, _)| _ = event.wait_until_ended());
    }

    pub fn events_where(&self, is_wanted: impl Fn(&Span) -> bool) -> Vec<Event> {
        self.0.iter().filter(|(_, span)| is_wanted(span)).map(|(event, _)| event.clone()).collect()
    }
}

/// The objects of a context that were dropped while a user event might hold their commands up.
#[derive(Default)]
#[doc(hidden)]
pub struct DeferredReleases {
    /// How many user events have no status. It changes only while `list` is locked.
    unset: AtomicUsize,
    has_had_user_event: AtomicBool,
    list: Mutex<List>,
}

/// The part of `DeferredReleases` that is behind its lock.
#[derive(Default)]
struct List {
    /// Dropping the second of a pair releases its object.
    objects: Vec<(PendingCommands, Box<dyn Send>)>,
    /// Each call adds `LOOKS_PER_CALL` to this. When it reaches the number of objects, all are checked.
    credit: usize,
}

impl DeferredReleases {
    #[inline]
    pub fn add_user_event(&self) {
        let _list = lock(&self.list);
        self.has_had_user_event.store(true, Ordering::SeqCst);
        self.unset.fetch_add(1, Ordering::SeqCst);
    }

    /// A user event has got its status. If it was the last without one, all may be released.
    #[inline]
    pub fn remove_user_event(&self) {
        let mut list = lock(&self.list);
        let is_last = self.unset.fetch_sub(1, Ordering::SeqCst) == 1;
        let due = is_last.then(|| mem::take(&mut *list));
        drop(list);
        drop(due);
        self.release_ended();
    }

    #[inline]
    pub fn has_unset_user_event(&self) -> bool {
        self.unset.load(Ordering::SeqCst) > 0
    }

    #[inline]
    pub fn has_had_user_event(&self) -> bool {
        self.has_had_user_event.load(Ordering::SeqCst)
    }

    /// Drops `object` once `commands` have ended, or no user event can hold them up.
    #[inline]
    pub fn add(&self, commands: PendingCommands, object: Box<dyn Send>) {
        self.keep(&mut Vec::from([(commands, object)]));
    }

    /// Releases the objects whose commands have ended.
    #[inline]
    pub fn release_ended(&self) {
        if !self.has_unset_user_event() {
            return;
        }
        let mut list = lock(&self.list);
        list.credit += LOOKS_PER_CALL;
        if list.credit >= list.objects.len() {
            // A release can lead to others, so none is made under the lock.
            let mut objects = mem::take(&mut *list).objects;
            drop(list);
            objects.retain_mut(|(commands, _)| !commands.have_ended());
            self.keep(&mut objects);
        }
    }

    /// Moves `objects` into the list. If the last user event has been set meanwhile, they are left for the caller to
    /// drop.
    #[inline]
    fn keep(&self, objects: &mut Vec<(PendingCommands, Box<dyn Send>)>) {
        let mut list = lock(&self.list);
        if self.has_unset_user_event() {
            list.objects.append(objects);
        }
    }
}
