//! An object that only one thread may use during a call.

use crate::{checked_call::CheckedCall, finding::Finding, state::notes::Life};
use clbind_observe::{Object, process};
use clbind_report::rules::SHARED_KERNEL;
use std::sync::{Arc, atomic::Ordering::SeqCst};

pub struct Turn(Arc<Object>);

impl Drop for Turn {
    fn drop(&mut self) {
        Life::of(&self.0).user.store(0, SeqCst);
    }
}

pub fn take_turn(checked: &CheckedCall<'_>) -> Option<Turn> {
    let (object, own) =
        (checked.object(checked.call.command.effects.exclusive?.position)?, process::thread());
    match Life::of(object).user.compare_exchange(0, own, SeqCst, SeqCst) {
        Ok(_) => Some(Turn(object.clone())),
        Err(other) => {
            checked.report(Finding::new(
                SHARED_KERNEL,
                format!("threads {other} and {own} are changing {object} at the same moment"),
            ));
            None
        }
    }
}
