//! Detects two threads that are in calls on one object at once, where OpenCL forbids that, as in `clSetKernelArg`.

use crate::{checked_call::CheckedCall, finding::Finding, state::attachments::Lifecycle};
use clbind_observe::{Object, process};
use clbind_report::rules::SHARED_KERNEL;
use std::sync::{
    Arc,
    atomic::Ordering::{Acquire, Release},
};

/// Marks an object as in use by the current thread, until this is dropped.
pub struct ExclusiveUse(Arc<Object>);

impl Drop for ExclusiveUse {
    fn drop(&mut self) {
        Lifecycle::of(&self.0).exclusive_thread.store(0, Release);
    }
}

impl ExclusiveUse {
    /// The error is the thread that has the object.
    pub fn claim(object: &Arc<Object>) -> Result<Self, u32> {
        let user = &Lifecycle::of(object).exclusive_thread;
        user.compare_exchange(0, process::thread(), Acquire, Acquire).map(|_| Self(object.clone()))
    }
}

/// Claims the object that the call needs to itself, if any. Reports a finding if another thread has it.
pub fn begin(checked: &CheckedCall<'_>) -> Option<ExclusiveUse> {
    let object = checked.object(checked.call.command.effects.exclusive?.position)?;
    let report = |other: &u32| {
        let own = process::thread();
        let message = format!("threads {other} and {own} are changing {object} at the same moment");
        checked.report(Finding::new(SHARED_KERNEL, message));
    };
    ExclusiveUse::claim(object).inspect_err(report).ok()
}
