//! Limits how often a fast loop pays for a backtrace, which takes longer than a launch.

use crate::place::Place;

/// How many of the commands that use an object always get their place.
const FIRST_COMMANDS: u32 = 1000;
/// After those, one gets it if this many nanoseconds have passed since the last that did.
const PAUSE: u64 = 1_000_000;

/// The latest place that was captured for the commands that use an object.
#[derive(Default)]
pub struct SampledPlace {
    count: u32,
    time: u64,
    pub latest: Place,
}

impl SampledPlace {
    /// Whether the place of a command that is enqueued at the time `now` should be captured.
    pub fn is_due(&self, now: u64) -> bool {
        self.count < FIRST_COMMANDS || now.saturating_sub(self.time) >= PAUSE
    }

    pub fn set(&mut self, place: &Place, now: u64) {
        *self = Self { count: self.count.saturating_add(1), time: now, latest: place.clone() };
    }
}
