//! What the overlay says on owning types. None of it is a fact about OpenCL, so nothing in [`api`](crate::api) or
//! the export depends on it.

use crate::{
    Model,
    api::mistakes::keys,
    overlay::{OwnedCommand, OwnedParameter, Proof},
};

impl Model {
    /// What is special about the methods of `command`.
    pub fn owned_command(&self, command: &str) -> Option<&OwnedCommand> {
        Some(&self.overlay.owned_commands.get(command)?.value)
    }

    /// What is special about the parameter at `position` of `command`.
    pub fn owned_parameter(&self, command: &str, position: usize) -> Option<OwnedParameter> {
        let keys = keys(command, self.signature(command)?.params.get(position)?);
        Some(keys.iter().find_map(|key| self.overlay.owned_parameters.get(key))?.value)
    }

    /// What discharges the duty of this name, or all the duties of this constant.
    pub fn proof(&self, name: &str) -> Option<Proof> {
        Some(self.overlay.discharged.get(name)?.value)
    }
}
