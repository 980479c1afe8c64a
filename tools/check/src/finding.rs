//! A finding: one error or warning that the checker reports.

use crate::place::Place;
use clbind_report::rules::Rule;

/// One violation of a rule, with its message.
#[must_use]
pub struct Finding {
    pub rule: Rule,
    pub message: String,
    /// The status that the specification has the call return.
    pub status: Option<i32>,
    /// Whether the call gets that status, and never reaches the driver.
    pub stops_call: bool,
    /// Further lines, each with a related place in the program.
    pub notes: Vec<(String, Place)>,
}

impl Finding {
    #[cold]
    pub fn new(rule: Rule, message: String) -> Self {
        Self { rule, message, status: None, stops_call: false, notes: Vec::new() }
    }

    pub fn status(self, status: i32) -> Self {
        Self { status: Some(status), ..self }
    }

    /// Makes the call fail with `status` without reaching the driver, which might crash on it.
    pub fn stopping(self, status: i32) -> Self {
        Self { stops_call: true, ..self.status(status) }
    }

    /// Makes it a warning, unless it `is_certain`.
    pub fn error_only_if(self, is_certain: bool) -> Self {
        match is_certain {
            true => self,
            false => Self {
                rule: Rule { is_error: false, ..self.rule },
                status: None,
                stops_call: false,
                ..self
            },
        }
    }

    pub fn note(mut self, text: String, place: &Place) -> Self {
        self.notes.push((text, place.clone()));
        self
    }
}
