//! Tracks the event callbacks that the checker registers later than the program asked. `order::delays` says why.

use super::locks::locked;
use crate::place::Place;
use std::{
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    thread,
    time::{Duration, Instant},
};

pub const DELAY: Duration = Duration::from_millis(20);

const MOST_PLACES: usize = 16;

/// The places in the program whose callback has been delayed, and the number of delays under way.
#[derive(Default)]
pub struct DelayedCallbacks {
    places: Mutex<Vec<Place>>,
    /// How many callbacks are still to be registered.
    pub pending: AtomicUsize,
}

impl DelayedCallbacks {
    /// Notes `place`, and returns whether it is new. Beyond `MOST_PLACES`, none counts as new.
    pub fn is_new_place(&self, place: &Place) -> bool {
        let mut places = locked(&self.places);
        let is_new = places.len() < MOST_PLACES && !places.contains(place);
        places.extend(is_new.then(|| place.clone()));
        is_new
    }

    /// Waits until the delayed callbacks are registered. It is used before a blocking call and at exit, since many
    /// programs expect their callbacks to have run by then. It gives up soon, since the caller may be such a callback.
    pub fn wait(&self) {
        let mut start = None;
        while self.pending.load(SeqCst) > 0
            && start.get_or_insert_with(Instant::now).elapsed() < 10 * DELAY
        {
            thread::sleep(DELAY / 10);
        }
    }
}
