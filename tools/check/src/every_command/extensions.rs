//! Calls that use an extension whose rules we do not know. It may lift any of ours.

use crate::checked_call::CheckedCall;
use clbind_report::rules::UNKNOWN_VALUE;

/// Its text is not published. It gives the commands on shared virtual memory to devices with other kinds of that.
const UNIFIED_SVM: &str = "cl_khr_unified_svm";

/// Such a call's mistakes are errors only if the driver refuses it.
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
