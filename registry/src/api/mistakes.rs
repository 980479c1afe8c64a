//! The status that the specification gives for a wrong argument.

use crate::{Definition, Model, c::Declaration, overlay::ParameterKeys};

/// What can be wrong with an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mistake {
    /// Anything that no other kind covers.
    Invalid,
    /// It has no elements, or lacks a key that it must have.
    Empty,
    /// Flags ask for host memory that is not given, or whose size cannot be told.
    HostMemory,
}

impl Model {
    /// The name of the status that `command` returns for `mistake` in `parameter`. `None` means `CL_INVALID_VALUE`.
    pub fn status_for(
        &self,
        command: &str,
        parameter: &Declaration,
        mistake: Mistake,
    ) -> Option<&str> {
        let keys = ParameterKeys::new(command, parameter);
        let status = |mistake| keys.look_up(&self.overlay.statuses[mistake as usize]);
        status(mistake).or_else(|| status(Mistake::Invalid)).map(String::as_str)
    }

    /// The name of the status for an invalid handle of the type `name`, such as one in an array.
    pub fn status_for_handle(&self, name: &str) -> Option<&str> {
        Some(&self.overlay.statuses[Mistake::Invalid as usize].get(name)?.value)
    }

    /// Each parameter of each command.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, &Declaration)> {
        self.registry.items.values().flat_map(|item| {
            let parameters = match &item.definition {
                Definition::Command(signature) => &signature.params[..],
                _ => &[],
            };
            parameters.iter().map(|parameter| (item.name.as_str(), parameter))
        })
    }
}
