//! The command types of the waits and signals, which the driver does not know.

use clbind::sys::{cl_command_type, cl_event};
use clbind_observe::References;
use std::{cell::Cell, sync::Mutex};

/// Each type is kept for as long as the program has a reference to its event. After that the driver may use the
/// handle for another.
#[derive(Default)]
pub struct CommandTypes(Mutex<References<usize, cl_command_type>>);

thread_local! {
    /// The event whose callback is running on this thread. The program may have released it, and still ask.
    static CALLED_BACK: Cell<Option<(cl_event, cl_command_type)>> = const { Cell::new(None) };
}

fn of_callback(event: cl_event) -> Option<cl_command_type> {
    CALLED_BACK.get().filter(|(own, _)| *own == event).map(|(_, kind)| kind)
}

/// Runs a callback of `event`, which is of this `kind`.
pub fn in_callback(event: cl_event, kind: cl_command_type, callback: impl FnOnce()) {
    let outer = CALLED_BACK.replace(Some((event, kind)));
    callback();
    CALLED_BACK.set(outer);
}

impl CommandTypes {
    pub fn add(&self, event: cl_event, kind: cl_command_type) {
        self.0.lock().unwrap().add(event.as_raw().addr(), kind);
    }

    pub fn of(&self, event: cl_event) -> Option<cl_command_type> {
        self.0
            .lock()
            .unwrap()
            .get(&event.as_raw().addr())
            .map(|(kind, _)| *kind)
            .or_else(|| of_callback(event))
    }

    pub fn retain(&self, event: cl_event) {
        let (mut all, key) = (self.0.lock().unwrap(), event.as_raw().addr());
        if !all.retain(&key)
            && let Some(kind) = of_callback(event)
        {
            all.add(key, kind);
        }
    }

    pub fn release(&self, event: cl_event) {
        self.0.lock().unwrap().release(event.as_raw().addr());
    }
}
