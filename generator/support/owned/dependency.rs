//! The user events that a command waits for, directly or through other commands.
//!
//! A driver is not told that a user event has failed: every driver that we know can then crash, hang or run a queue out
//! of order. This file passes the failure on to the waiting commands instead.

extern crate std;

use super::locks::lock;
use core::mem;
use std::{
    sync::{Arc, Mutex},
    vec::Vec,
};

/// The user events that a command waits for: a single one, or the union of other `Dependency` values, its *parts*.
#[doc(hidden)]
pub struct Dependency(Mutex<State>);

/// What a `Dependency` knows of its user events so far.
struct State {
    /// How many of its parts have no status yet.
    unset: usize,
    /// The status of the first that has failed.
    failure: Option<i32>,
    /// The dependencies that have this one as a part.
    dependents: Vec<Arc<Dependency>>,
}

impl Dependency {
    /// The dependency on one new user event.
    #[inline]
    pub fn new() -> Arc<Self> {
        Arc::new(Self(Mutex::new(State { unset: 1, failure: None, dependents: Vec::new() })))
    }

    /// The union of `parts`, or `None` if all have completed. It allocates only if two different ones are unset or have
    /// failed.
    pub fn of_all<'a>(parts: impl Iterator<Item = &'a Arc<Self>>) -> Option<Arc<Self>> {
        let mut parts = parts.filter(|part| part.is_unset() || part.failure().is_some());
        let first = parts.next()?;
        let Some(second) = parts.find(|part| !Arc::ptr_eq(part, first)) else {
            return Some(first.clone());
        };
        // It counts itself as unset until it has all its parts.
        let all = Self::new();
        for part in [first, second].into_iter().chain(parts) {
            let (mut part, mut state) = (lock(&part.0), lock(&all.0));
            state.failure = state.failure.or(part.failure);
            if part.unset > 0 {
                state.unset += 1;
                part.dependents.push(all.clone());
            }
        }
        all.set(None);
        Some(all)
    }

    /// Notes that one of its parts has a status, which may be a failure.
    #[inline]
    pub fn set(self: &Arc<Self>, failure: Option<i32>) {
        // A loop, since a chain of commands can be longer than the stack is deep.
        let mut due = Vec::from([(self.clone(), failure)]);
        while let Some((dependency, failure)) = due.pop() {
            let mut state = lock(&dependency.0);
            state.unset -= 1;
            state.failure = state.failure.or(failure);
            if state.unset == 0 {
                let dependents = mem::take(&mut state.dependents);
                due.extend(dependents.into_iter().map(|dependent| (dependent, state.failure)));
            }
        }
    }

    /// Whether any of its user events has no status yet.
    #[inline]
    pub fn is_unset(&self) -> bool {
        lock(&self.0).unset > 0
    }

    #[inline]
    pub fn failure(&self) -> Option<i32> {
        lock(&self.0).failure
    }
}
