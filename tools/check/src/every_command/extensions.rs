//! Handles calls that use an extension whose rules we do not know. Such an extension may allow what we take for a
//! mistake.

use crate::checked_call::CheckedCall;
use clbind_report::rules::UNKNOWN_VALUE;

/// An extension whose text is not published. It allows the SVM commands on devices with other kinds of shared memory.
const UNIFIED_SVM: &str = "cl_khr_unified_svm";

/// If the call uses such an extension, holds its errors back until the driver refuses it.
pub fn check(checked: &CheckedCall<'_>) {
    let has_unified_svm = || {
        let devices =
            checked.objects.first().and_then(|(_, first)| checked.checker.driver.devices(first));
        checked.call.command.name.contains("SVM")
            && devices.is_some_and(|devices| devices.have(UNIFIED_SVM))
    };
    if checked.has_error() && (checked.has_found(UNKNOWN_VALUE) || has_unified_svm()) {
        checked.leave_to_driver();
    }
}
