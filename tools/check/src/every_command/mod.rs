//! The rules that follow from a command's description. They have no code for any one command.

pub mod compatibility;
pub mod exclusive;
pub mod extensions;
pub mod failures;
pub mod handles;
mod overlay_rules;
mod pointers;
pub mod suspects;
pub mod values;

use crate::checked_call::CheckedCall;
use clbind_observe::Returned;

pub fn check(checked: &CheckedCall<'_>) {
    compatibility::check(checked);
    for (position, argument) in checked.arguments().iter().enumerate() {
        pointers::check(checked, position, argument);
        values::check(checked, position);
    }
    overlay_rules::check(checked);
}

/// Runs the checks that need the call's outcome. `pass_on` is used to repeat a failed query with other arguments.
///
/// # Safety
///
/// `pass_on` must be what `Layer::around` was given for this call.
pub unsafe fn after(
    checked: &CheckedCall<'_>,
    returned: Returned,
    pass_on: &dyn Fn(&[u64]) -> u64,
) {
    compatibility::after(checked);
    // SAFETY: the caller ensures that `pass_on` belongs to this call.
    unsafe { failures::check(checked, returned, pass_on) };
}
