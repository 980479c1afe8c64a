//! All that a profile reports of a run.

use super::{activity::DeviceActivity, rows::Rows};

/// The figures of a run that has ended. Times are in nanoseconds.
pub struct Summary {
    pub wall: u64,
    pub before_first_call: u64,
    pub devices: Vec<DeviceActivity>,
    pub rows: Rows,
}
