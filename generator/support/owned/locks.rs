//! Locks and short waits.

extern crate std;

use core::time::Duration;
use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
};

const PAUSE: Duration = Duration::from_micros(100);
const MOST_PAUSES: usize = 1000;

/// Locks a mutex, poisoned or not. No code panics while it holds one of our locks with the data half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Waits until `is_over`, but gives up after about a tenth of a second. Returns whether it is over.
pub fn wait_briefly(mut is_over: impl FnMut() -> bool) -> bool {
    for _ in 0..MOST_PAUSES {
        if is_over() {
            return true;
        }
        thread::sleep(PAUSE);
    }
    false
}
