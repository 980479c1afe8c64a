//! Tells the program's threads from the driver's. Only the program's could end a wait for a user event.

use super::{
    handle_types::{CONTEXT, DEVICE, PLATFORM, QUEUE},
    locks::locked,
};
use clbind::layer::description::Command;
use clbind_observe::is_build;
use std::{
    cell::Cell,
    collections::BTreeSet,
    ffi::OsString,
    fs::{self, DirEntry},
    sync::{Mutex, atomic::AtomicBool},
};

thread_local! {
    /// Whether this thread is in one of the program's callbacks. The driver may run no command until that returns.
    pub static IS_IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

/// The name of a thread of the checker's that outlives the call for which it was started.
const OURS: &str = "clbind-check";

/// Keeps the current thread from being taken for the program's.
pub fn mark_as_ours() {
    _ = fs::write("/proc/thread-self/comm", OURS);
}

/// The threads that the driver is known to have started.
#[derive(Default)]
pub struct Threads {
    of_driver: Mutex<BTreeSet<OsString>>,
    /// Whether the program has set a callback, which runs its code on one of the driver's threads.
    pub has_callbacks: AtomicBool,
}

impl Threads {
    /// The ids of all threads that are not known to be the driver's or ours. None if the system does not list them.
    pub fn others(&self) -> Option<BTreeSet<OsString>> {
        let name = |thread: &DirEntry| fs::read_to_string(thread.path().join("comm"));
        let all = fs::read_dir("/proc/self/task").ok()?.flatten();
        let others = all
            .filter(|thread| !locked(&self.of_driver).contains(&thread.file_name()))
            .filter(|thread| !name(thread).is_ok_and(|name| name.trim_end() == OURS));
        Some(others.map(|thread| thread.file_name()).collect())
    }

    /// Runs before each call. Drivers start their threads in builds, and in calls that return a platform, device,
    /// context or queue. For such a call it returns the caller's thread, if that is the program's only one.
    pub fn before(&self, command: &Command) -> Option<BTreeSet<OsString>> {
        let effects = command.effects;
        let types = [PLATFORM, DEVICE, CONTEXT, QUEUE];
        let gives_one = || effects.gives.iter().any(|given| types.contains(&given.handle));
        let sets_up = is_build(command) || (effects.enqueues.is_none() && gives_one());
        sets_up.then(|| self.others()).flatten().filter(|own| own.len() == 1)
    }

    /// Runs after each call, with the result of `before`. A thread that has appeared meanwhile is the driver's.
    pub fn after(&self, own: Option<BTreeSet<OsString>>) {
        if let Some((own, now)) = own.and_then(|own| Some((own, self.others()?))) {
            locked(&self.of_driver).extend(now.difference(&own).cloned());
        }
    }
}
