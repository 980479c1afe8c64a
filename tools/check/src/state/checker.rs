//! The checker's global state.

use super::{
    bypass::Bypass, delays::DelayedCallbacks, driver::Driver, host::HostMemory, threads::Threads,
    unfinished::Unfinished, watched::WatchedCommand,
};
use crate::output::Output;
use clbind::layer::Next;
use clbind_observe::{Observer, process::PerProcess};
use clbind_report::settings::{CheckSettings, Settings};
use std::{
    collections::VecDeque,
    path::PathBuf,
    sync::{MutexGuard, atomic::AtomicBool},
};

/// The layer that checks calls. What it knows of a single object is attached to that object, in the observer's table.
pub struct Checker {
    pub observer: Observer,
    pub driver: Driver,
    pub output: Output,
    pub bypass: Bypass,
    pub threads: Threads,
    pub delays: DelayedCallbacks,
    /// Whether the program has made a second queue, or one that is out of order. Until then no two commands can race.
    pub may_race: AtomicBool,
    /// Whether the program has set a user event to an error, which fails the commands that wait for it.
    pub has_failed_an_event: AtomicBool,
    /// The folder for files that the command `clbind` reads.
    folder: Option<PathBuf>,
    host: PerProcess<HostMemory>,
    unfinished: PerProcess<Unfinished>,
    watched: PerProcess<VecDeque<WatchedCommand>>,
}

impl Checker {
    pub fn new(next: &Next) -> Self {
        let settings = Settings::<CheckSettings>::from_environment();
        let (folder, tool) = settings.map(|settings| (settings.folder, settings.tool)).unzip();
        Self {
            observer: Observer::new(next),
            driver: Driver::new(next),
            output: Output::open(tool.unwrap_or_default()),
            bypass: Bypass::new(),
            threads: Threads::default(),
            delays: DelayedCallbacks::default(),
            may_race: AtomicBool::new(false),
            has_failed_an_event: AtomicBool::new(false),
            folder,
            host: PerProcess::default(),
            unfinished: PerProcess::default(),
            watched: PerProcess::default(),
        }
    }

    pub fn host(&self) -> MutexGuard<'_, HostMemory> {
        self.host.lock(HostMemory::default)
    }

    pub fn unfinished(&self) -> MutexGuard<'_, Unfinished> {
        self.unfinished.lock(|| Unfinished::new(self.folder.clone()))
    }

    /// The commands that `--kernels` could not wait for, oldest first.
    pub fn watched(&self) -> MutexGuard<'_, VecDeque<WatchedCommand>> {
        self.watched.lock(VecDeque::new)
    }
}
