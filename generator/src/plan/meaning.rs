//! What the docs say that a command does, what it takes, and how it fails.

use clbind_registry::{Model, api::Status, c::Signature};

/// The overlay's texts on one command.
#[derive(Clone)]
pub struct CommandMeaning<'a> {
    pub summary: Option<&'a str>,
    /// Each C parameter's name and summary, in C's order.
    pub parameters: Vec<(&'a str, Option<&'a str>)>,
    pub statuses: Vec<Status<'a>>,
}

impl<'a> CommandMeaning<'a> {
    pub fn of(model: &'a Model, command: &str, signature: &'a Signature) -> Self {
        let parameters = signature
            .params
            .iter()
            .map(|own| (own.name.as_str(), model.parameter_summary(command, own)));
        Self {
            summary: model.summary(command),
            parameters: parameters.collect(),
            statuses: model.statuses(command),
        }
    }
}
