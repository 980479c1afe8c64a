//! The rules that follow from a command's description. They have no code for any one command.

pub mod belonging;
mod demands;
pub mod exclusive;
pub mod extensions;
pub mod failures;
pub mod handles;
mod pointers;
pub mod values;

use crate::visit::Visit;
use clbind_observe::Returned;

pub fn check(visit: &Visit<'_>) {
    belonging::check(visit);
    for (position, argument) in visit.arguments().iter().enumerate() {
        pointers::check(visit, position, argument);
        values::check(visit, position);
    }
    demands::check(visit);
}

/// `pass_on` makes the call again, with other arguments.
pub unsafe fn after(visit: &Visit<'_>, returned: Returned, pass_on: &dyn Fn(&[u64]) -> u64) {
    belonging::after(visit);
    unsafe { failures::check(visit, returned, pass_on) };
}
