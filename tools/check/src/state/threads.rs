//! Which threads are the program's, and which the driver's.

use super::{
    handle_types::{CONTEXT, DEVICE, PLATFORM, QUEUE},
    locks::locked,
};
use clbind::layer::description::{Blocking, Command};
use std::{
    collections::BTreeSet,
    ffi::OsString,
    fs,
    sync::{Mutex, atomic::AtomicBool},
};

/// Tells the program's threads, which could end a wait, from the driver's.
#[derive(Default)]
pub struct Threads {
    of_driver: Mutex<BTreeSet<OsString>>,
    /// A callback runs the program's code on one of the driver's threads.
    pub has_callbacks: AtomicBool,
}

impl Threads {
    /// None if the system does not tell.
    pub fn others(&self) -> Option<BTreeSet<OsString>> {
        let all = fs::read_dir("/proc/self/task").ok()?.flatten().map(|entry| entry.file_name());
        let of_driver = locked(&self.of_driver);
        Some(all.filter(|id| !of_driver.contains(id)).collect())
    }

    /// Drivers start their threads in the calls that set up. Returns the caller's thread, if it is the program's
    /// only one: any that appears during the call is then the driver's.
    pub fn before(&self, command: &Command) -> Option<BTreeSet<OsString>> {
        let effects = command.effects;
        let sets_up = matches!(effects.blocks, Blocking::Without { .. })
            || (effects.enqueues.is_none()
                && effects
                    .gives
                    .iter()
                    .any(|given| [PLATFORM, DEVICE, CONTEXT, QUEUE].contains(&given.handle)));
        sets_up.then(|| self.others()).flatten().filter(|own| own.len() == 1)
    }

    pub fn after(&self, own: Option<BTreeSet<OsString>>) {
        if let Some((own, now)) = own.and_then(|own| Some((own, self.others()?))) {
            locked(&self.of_driver).extend(now.difference(&own).cloned());
        }
    }
}
