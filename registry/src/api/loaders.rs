//! What ICD loaders know of the commands.

use crate::Model;

/// Which ICD loaders export a command under its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exporters {
    /// None does, so it is found through a platform.
    None,
    /// Only some do.
    Some,
    /// All do that are not older than the command.
    All,
}

impl Model {
    /// The commands in the slots of `cl_icd_dispatch`. An older registry lacks the last of them.
    pub fn dispatch(&self) -> &[String] {
        self.overlay.dispatch.as_ref().map_or(&[], |entry| &entry.value)
    }

    /// Which loaders export the command `name`.
    pub fn exporters(&self, name: &str) -> Exporters {
        match self.overlay.exported.get(name).map(|entry| entry.value) {
            _ if self.is_core(name) => Exporters::All,
            Some(true) => Exporters::All,
            Some(false) => Exporters::Some,
            None => Exporters::None,
        }
    }
}
