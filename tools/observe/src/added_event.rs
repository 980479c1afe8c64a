//! An event that a layer asks of a command for which the program wants none.

use clbind::{layer::description::Command, sys::cl_event};
use std::{cell::Cell, sync::atomic::AtomicU64};

/// Scratch memory that the output points to before the call. After some failures, PoCL writes through that output
/// although it has created no event. A program that asks for no event must not crash on that.
static DUMMY: [AtomicU64; 512] = [const { AtomicU64::new(0) }; _];

fn dummy() -> cl_event {
    cl_event::from_raw(DUMMY.as_ptr().cast_mut().cast())
}

/// The output for such an event.
pub struct AddedEvent(Cell<cl_event>);

impl Default for AddedEvent {
    #[inline]
    fn default() -> Self {
        Self(Cell::new(dummy()))
    }
}

impl AddedEvent {
    /// The position of the parameter through which `command` gives its event.
    #[inline]
    pub fn position(command: &Command) -> Option<usize> {
        let given = command.effects.gives.iter().find(|given| given.handle == "cl_event")?;
        Some(given.output?.position)
    }

    /// The argument to pass for it. It must not move until the call has returned.
    #[inline]
    pub fn argument(&self) -> u64 {
        self.0.as_ptr().expose_provenance() as u64
    }

    /// The event that the call has written, if any.
    #[inline]
    pub fn get(&self) -> Option<cl_event> {
        Some(self.0.get()).filter(|event| !event.is_null() && *event != dummy())
    }
}
