//! What is known of an event.

use super::{
    clock::{Clock, Gate},
    notes::Note,
};
use std::sync::Arc;

pub struct Event {
    pub clock: Clock,
    /// That of a user event.
    pub gate: Option<Arc<Gate>>,
}

impl Note for Event {}

impl Event {
    pub fn of_command(clock: Clock) -> Self {
        Self { clock, gate: None }
    }

    pub fn is_users(&self) -> bool {
        self.gate.is_some()
    }
}
