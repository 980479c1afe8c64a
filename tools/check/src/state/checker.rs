//! The checker's global state.

use super::{
    bypass::Bypass, delays::DelayedCallbacks, driver::Driver, host::HostMemory, threads::Threads,
};
use crate::output::Output;
use clbind::layer::Next;
use clbind_observe::{Observer, process::PerProcess};
use std::sync::{MutexGuard, atomic::AtomicBool};

/// The layer that checks calls. What it knows of a single object is attached to that object, in the observer's table.
pub struct Checker {
    pub observer: Observer,
    pub driver: Driver,
    pub output: Output,
    pub bypass: Bypass,
    pub host: PerProcess<HostMemory>,
    pub threads: Threads,
    pub delays: DelayedCallbacks,
    /// Whether the program has made a second queue, or one that is out of order. Until then no two commands can race.
    pub may_race: AtomicBool,
}

impl Checker {
    pub fn new(next: &Next) -> Self {
        Self {
            observer: Observer::new(next),
            driver: Driver::new(next),
            output: Output::open(),
            bypass: Bypass::new(),
            host: PerProcess::default(),
            threads: Threads::default(),
            delays: DelayedCallbacks::default(),
            may_race: AtomicBool::new(false),
        }
    }

    pub fn host(&self) -> MutexGuard<'_, HostMemory> {
        self.host.lock(HostMemory::default)
    }
}
