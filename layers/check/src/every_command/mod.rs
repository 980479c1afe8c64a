//! The rules that follow from a command's description. They have no code for any one command.

pub mod belonging;
mod demands;
pub mod exclusive;
pub mod handles;
mod pointers;
pub mod values;

use crate::{finding::Finding, visit::Visit};
use clbind::{layer::description::Purpose, names, sys::CL_INVALID_VALUE};
use clbind_observe::Returned;
use clbind_report::rules::REFUSED;

pub fn check(visit: &Visit<'_>) {
    belonging::check(visit);
    for (position, argument) in visit.arguments().iter().enumerate() {
        pointers::check(visit, position, argument);
        values::check(visit, position);
    }
    demands::check(visit);
}

/// Programs try queries to see what a driver has. The statuses above `CL_INVALID_VALUE` are not the caller's fault.
pub fn after(visit: &Visit<'_>, returned: Returned) {
    belonging::after(visit);
    let is_query = || visit.arguments().iter().any(|argument| argument.purpose == Purpose::Key);
    if let Some(status) = returned
        .status
        .filter(|status| (-999..=CL_INVALID_VALUE).contains(status) || *status < -1001)
        && !visit.has_error()
        && !is_query()
    {
        visit.report(Finding::new(
            REFUSED,
            format!("the driver has refused the call with {}", names::cl_int(status)),
        ));
    }
}
