//! What follows when the host learns that commands have ended, or a gate opens.

use super::{host, races};
use crate::{checked_call::CheckedCall, state::clock::Clock};

/// A gate has opened.
pub fn on_opening(checked: &CheckedCall<'_>) {
    races::decide_deferred(checked);
    host::check_released_transfers(checked);
}

/// The host now knows that all of `clock` has ended.
pub fn on_completion(checked: &CheckedCall<'_>, clock: Clock) {
    clock.mark_ended();
    host::changes_of_ended_transfers(checked.checker)
        .into_iter()
        .for_each(|finding| checked.report(finding));
}
