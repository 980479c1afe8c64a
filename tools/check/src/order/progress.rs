//! What follows when the host learns that commands have ended, or a gate opens.

use super::{host, races};
use crate::{checked_call::CheckedCall, state::clock::Clock};

/// A gate has opened.
pub fn on_opening(checked: &CheckedCall<'_>) {
    races::judge(checked);
    host::check_released_transfers(checked);
}

/// The host now knows that all of `clock` has ended.
pub fn learn(checked: &CheckedCall<'_>, clock: Clock) {
    clock.end();
    host::changes_of_ended_transfers(checked.check)
        .into_iter()
        .for_each(|finding| checked.report(finding));
}
