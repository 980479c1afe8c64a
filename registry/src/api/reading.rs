//! Whether a driver reads what a parameter points to. A layer must know that before it reads the same memory.

use crate::{Model, c::Declaration, overlay::ParameterKeys};

impl Model {
    /// The error statuses which prove that the driver has read what `parameter` points to. After any other error, the
    /// pointer or its count may be invalid.
    pub(crate) fn read_on_failure(&self, command: &str, parameter: &Declaration) -> &[String] {
        let keys = ParameterKeys::new(command, parameter);
        keys.look_up(&self.overlay.read_on_failure).map_or(&[], Vec::as_slice)
    }

    /// Whether a call can succeed without reading what `parameter` points to.
    pub fn is_maybe_ignored(&self, command: &str, parameter: &Declaration) -> bool {
        ParameterKeys::new(command, parameter).look_up(&self.overlay.maybe_ignored).is_some()
    }

    /// The commands whose objects make `command` ignore `parameter`, when such an object is its first argument.
    pub fn ignored_if_made_by(&self, command: &str, parameter: &Declaration) -> &[String] {
        let keys = ParameterKeys::new(command, parameter);
        keys.look_up(&self.overlay.ignored_if_made_by).map_or(&[], Vec::as_slice)
    }
}
