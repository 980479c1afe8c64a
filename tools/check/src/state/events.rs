//! What the checker knows of an event.

use super::{
    attachments::Attachment,
    clock::{Clock, Gate},
};
use std::sync::Arc;

/// An event's position in the order of commands.
pub struct EventState {
    /// All that has ended once the event is complete.
    pub clock: Clock,
    /// Only a user event has one.
    pub gate: Option<Arc<Gate>>,
}

impl Attachment for EventState {}

impl EventState {
    pub fn of_command(clock: Clock) -> Self {
        Self { clock, gate: None }
    }

    pub fn is_user_event(&self) -> bool {
        self.gate.is_some()
    }
}
