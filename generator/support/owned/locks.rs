//! Locking, and waiting for what a driver cannot tell us of.

extern crate std;

use core::time::Duration;
use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
};

const PAUSE: Duration = Duration::from_micros(100);
const MOST_PAUSES: usize = 1000;

/// NVIDIA's driver fails an allocation of SVM, and leaks, while another thread frees one.
pub static ALLOCATING: Mutex<()> = Mutex::new(());
/// It submits the commands that a user event has held up just after that is set, and cannot bear a new sub-buffer meanwhile.
pub static SUBMITTING: Mutex<()> = Mutex::new(());

/// Locks a mutex, poisoned or not. No code panics while it holds one of our locks with the data half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Waits until `is_over`, but gives up after about a tenth of a second.
pub fn wait_briefly(mut is_over: impl FnMut() -> bool) {
    (0..MOST_PAUSES).take_while(|_| !is_over()).for_each(|_| thread::sleep(PAUSE));
}
