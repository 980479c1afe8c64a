//! What the checker knows of an event.

use super::{
    attachments::Attachment,
    clock::{Clock, Gate},
};
use std::sync::{Arc, atomic::AtomicU32};

/// An event's position in the order of commands.
pub struct EventState {
    /// All that has ended once the event is complete.
    pub clock: Clock,
    /// Only a user event has one.
    pub gate: Option<Arc<Gate>>,
    /// How often the host has found that its command has not started.
    pub polls: AtomicU32,
}

impl Attachment for EventState {}

impl EventState {
    pub fn of_command(clock: Clock) -> Self {
        Self { clock, gate: None, polls: AtomicU32::new(0) }
    }

    pub fn is_user_event(&self) -> bool {
        self.gate.is_some()
    }
}
