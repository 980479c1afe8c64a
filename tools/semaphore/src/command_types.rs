//! Answers `CL_EVENT_COMMAND_TYPE` for the events of waits and signals. The driver would report the command that
//! emulates them.

use clbind::sys::{cl_command_type, cl_event};
use clbind_observe::References;
use std::{cell::Cell, sync::Mutex};

/// The command type of each event of a wait or a signal. An entry lasts while the program has a reference to the event,
/// since the driver may reuse the handle after that.
#[derive(Default)]
pub struct CommandTypes(Mutex<References<usize, cl_command_type>>);

thread_local! {
    /// The event whose callback is running on this thread, with its type. The callback may query an event that the
    /// program has released.
    static CALLED_BACK: Cell<Option<(cl_event, cl_command_type)>> = const { Cell::new(None) };
}

fn of_callback(event: cl_event) -> Option<cl_command_type> {
    CALLED_BACK.get().filter(|(own, _)| *own == event).map(|(_, kind)| kind)
}

/// Runs a callback of `event`, during which the event's type is known to be `kind`.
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
        let all = self.0.lock().unwrap();
        all.get(&event.as_raw().addr()).map(|(kind, _)| *kind).or_else(|| of_callback(event))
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
