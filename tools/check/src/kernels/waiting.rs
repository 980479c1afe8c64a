//! Waits for a command in a way that cannot hang.

use crate::state::{driver::Driver, polling::poll};
use clbind::sys::*;
use std::time::Duration;

/// The longest wait. A command that takes longer may be waiting for the host, and is looked at later.
const PATIENCE: Duration = Duration::from_secs(5);
/// For this long the thread only yields, since most commands end sooner than a sleep does.
const SHORT: Duration = Duration::from_millis(1);

/// Polls `event` until its command has ended, after a flush of `queue`. Returns its status, or None after `PATIENCE`.
///
/// # Safety
///
/// The queue and the event must be alive.
pub unsafe fn wait(driver: &Driver, queue: cl_command_queue, event: cl_event) -> Option<i32> {
    let ended = || Some(driver.execution_status(event)).filter(|status| *status <= CL_COMPLETE);
    ended().or_else(|| {
        // SAFETY: the caller ensures that the queue is alive.
        _ = unsafe { driver.cl.flush(queue) };
        poll(SHORT, PATIENCE, ended)
    })
}
