//! Detects two threads that are in calls on one object at once, where OpenCL forbids that, as in `clSetKernelArg`.

use crate::{checked_call::CheckedCall, finding::Finding, state::attachments::Lifecycle};
use clbind_observe::{Object, process};
use clbind_report::rules::SHARED_KERNEL;
use std::sync::{Arc, atomic::Ordering::SeqCst};

/// Marks an object as in use by the current thread, until this is dropped.
pub struct ExclusiveUse(Arc<Object>);

impl Drop for ExclusiveUse {
    fn drop(&mut self) {
        Lifecycle::of(&self.0).exclusive_thread.store(0, SeqCst);
    }
}

/// Claims the object that the call needs to itself, if any. Reports a finding if another thread has it.
pub fn begin(checked: &CheckedCall<'_>) -> Option<ExclusiveUse> {
    let (object, own) =
        (checked.object(checked.call.command.effects.exclusive?.position)?, process::thread());
    match Lifecycle::of(object).exclusive_thread.compare_exchange(0, own, SeqCst, SeqCst) {
        Ok(_) => Some(ExclusiveUse(object.clone())),
        Err(other) => {
            checked.report(Finding::new(
                SHARED_KERNEL,
                format!("threads {other} and {own} are changing {object} at the same moment"),
            ));
            None
        }
    }
}
