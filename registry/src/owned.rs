//! Looks up the overlay's special cases for the generated module `owned`. They are not facts about OpenCL, so nothing
//! in [`api`](crate::api) or the export depends on them.

use crate::{
    Model,
    overlay::{OwnedCommand, OwnedParameter, ParameterKeys, Proof},
};

impl Model {
    /// What is special about the methods of `command`.
    pub fn owned_command(&self, command: &str) -> Option<&OwnedCommand> {
        Some(&self.overlay.owned_commands.get(command)?.value)
    }

    /// What is special about the parameter at `position` of `command`.
    pub fn owned_parameter(&self, command: &str, position: usize) -> Option<OwnedParameter> {
        let keys = ParameterKeys::new(command, self.signature(command)?.params.get(position)?);
        keys.look_up(&self.overlay.owned_parameters).copied()
    }

    /// The condition under which a method meets the duty called `name`, or all the duties of the constant `name`.
    pub fn proof(&self, name: &str) -> Option<Proof> {
        Some(self.overlay.discharged.get(name)?.value)
    }
}
