//! The command types of the waits and signals whose events the program holds, which the driver does not know.

use clbind::sys::{cl_command_type, cl_event};
use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

/// Each type is known for as long as the program has a reference to its event.
#[derive(Clone, Default)]
pub struct Kinds(Arc<Mutex<HashMap<cl_event, (cl_command_type, i32)>>>);

/// Counts as one reference.
pub struct Held(Kinds, cl_event);

impl Kinds {
    pub fn add(&self, event: cl_event, kind: cl_command_type) {
        self.0.lock().unwrap().insert(event, (kind, 1));
    }

    pub fn of(&self, event: cl_event) -> Option<cl_command_type> {
        self.0.lock().unwrap().get(&event).map(|(kind, _)| *kind)
    }

    /// Returns whether the event is one of ours.
    pub fn count(&self, event: cl_event, change: i32) -> bool {
        let mut all = self.0.lock().unwrap();
        let Some((_, references)) = all.get_mut(&event) else { return false };
        *references += change;
        if *references == 0 {
            all.remove(&event);
        }
        true
    }

    pub fn hold(&self, event: cl_event) -> Option<Held> {
        self.count(event, 1).then(|| Held(self.clone(), event))
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.0.count(self.1, -1);
    }
}
