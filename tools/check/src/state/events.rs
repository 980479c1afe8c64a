//! What is known of an event.

use super::{
    attachments::Attachment,
    clock::{Clock, Gate},
};
use std::sync::Arc;

pub struct EventState {
    pub clock: Clock,
    /// That of a user event.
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
