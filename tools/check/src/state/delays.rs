//! The callbacks that are set a little later than the program has asked.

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

#[derive(Default)]
pub struct DelayedCallbacks {
    places: Mutex<Vec<Place>>,
    /// The callbacks that are not yet set.
    pub pending: AtomicUsize,
}

impl DelayedCallbacks {
    pub fn is_new_place(&self, place: &Place) -> bool {
        let mut places = locked(&self.places);
        let is_new = places.len() < MOST_PLACES && !places.contains(place);
        places.extend(is_new.then(|| place.clone()));
        is_new
    }

    /// Before a call that blocks, and at exit: many programs expect their callbacks to have run by then. It gives up
    /// soon, since the caller may be such a callback.
    pub fn wait(&self) {
        let mut start = None;
        while self.pending.load(SeqCst) > 0
            && start.get_or_insert_with(Instant::now).elapsed() < 10 * DELAY
        {
            thread::sleep(DELAY / 10);
        }
    }
}
