//! Runs the checks that are due when a gate opens, or when the host learns that commands have ended.

use super::{host, races};
use crate::{checked_call::CheckedCall, state::clock::Clock};

/// Decides the races and checks the transfers that were waiting for a gate.
pub fn on_opening(checked: &CheckedCall<'_>) {
    races::decide_deferred(checked);
    host::check_released_transfers(checked);
}

/// Marks the commands in `clock` as ended, and checks the host memory that they read.
pub fn on_completion(checked: &CheckedCall<'_>, clock: Clock) {
    clock.mark_ended();
    host::changes_of_ended_transfers(checked.checker)
        .into_iter()
        .for_each(|finding| checked.report(finding));
}
