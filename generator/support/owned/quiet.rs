//! Waiting for a driver to get past a moment that it cannot tell us of.

extern crate std;

use core::{
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};
use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
};

const PAUSE: Duration = Duration::from_micros(100);
const MOST_PAUSES: usize = 1000;

/// No code panics while it holds one of our locks with the data half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Waits until `is_over`, but gives up after about a tenth of a second.
pub fn wait_briefly(is_over: impl Fn() -> bool) {
    (0..MOST_PAUSES).take_while(|_| !is_over()).for_each(|_| thread::sleep(PAUSE));
}

/// The calls that are enqueuing a command.
#[derive(Default)]
pub struct Enqueues {
    entrance: Mutex<()>,
    count: AtomicUsize,
}

/// One of them.
pub struct Enqueuing<'a>(&'a Enqueues);

impl Enqueues {
    #[inline]
    pub fn enter(&self) -> Enqueuing<'_> {
        let _entrance = lock(&self.entrance);
        self.count.fetch_add(1, Ordering::AcqRel);
        Enqueuing(self)
    }

    /// Keeps new calls out, and waits for those under way. One that stays longer is blocking, perhaps on the caller,
    /// and has its command enqueued.
    #[inline]
    pub fn pause(&self) -> MutexGuard<'_, ()> {
        let entrance = lock(&self.entrance);
        wait_briefly(|| self.count.load(Ordering::Acquire) == 0);
        entrance
    }
}

impl Drop for Enqueuing<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.count.fetch_sub(1, Ordering::AcqRel);
    }
}
