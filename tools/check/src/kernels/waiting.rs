//! Waits for a command in a way that cannot hang.

use crate::state::driver::Driver;
use clbind::sys::*;
use std::{
    thread,
    time::{Duration, Instant},
};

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
    if let status @ ..=CL_COMPLETE = driver.execution_status(event) {
        return Some(status);
    }
    // SAFETY: the caller ensures that the queue is alive.
    _ = unsafe { driver.cl.flush(queue) };
    let start = Instant::now();
    loop {
        match (driver.execution_status(event), start.elapsed()) {
            (status, _) if status <= CL_COMPLETE => return Some(status),
            (_, waited) if waited > PATIENCE => return None,
            (_, waited) if waited < SHORT => thread::yield_now(),
            (_, waited) => thread::sleep(waited / 32),
        }
    }
}
