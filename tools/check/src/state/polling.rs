//! Waiting with a time limit, for what usually comes sooner than a sleep ends.

use std::{
    thread,
    time::{Duration, Instant},
};

/// Repeats `attempt` until it gives a value, or `patience` is over. For the first `yielding`, the thread does not sleep.
pub fn poll<T>(
    yielding: Duration,
    patience: Duration,
    attempt: impl Fn() -> Option<T>,
) -> Option<T> {
    let start = Instant::now();
    loop {
        match (attempt(), start.elapsed()) {
            (Some(value), _) => return Some(value),
            (_, waited) if waited > patience => return None,
            (_, waited) if waited < yielding => thread::yield_now(),
            (_, waited) => thread::sleep(waited / 32),
        }
    }
}
