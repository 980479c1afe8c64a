//! Which part of some memory can have been written.

use super::{locks::locked, region::Region};
use std::sync::{
    Mutex,
    atomic::{AtomicBool, Ordering::Relaxed},
};

/// The range from the first to the last unit that can have been written. By default that is all of the memory.
#[derive(Default)]
pub struct Written {
    is_partial: AtomicBool,
    range: Mutex<Option<(u64, u64)>>,
}

impl Written {
    pub fn set_nothing(&self) {
        self.is_partial.store(true, Relaxed);
    }

    pub fn set_all(&self) {
        self.is_partial.store(false, Relaxed);
    }

    pub fn is_all(&self) -> bool {
        !self.is_partial.load(Relaxed)
    }

    /// Adds `region`, which is a part of `whole`.
    pub fn add(&self, region: &Region, whole: &Region) {
        let range = &mut *locked(&self.range);
        let (start, end) = range.unwrap_or((u64::MAX, 0));
        let (start, end) = *range.insert((start.min(region.start), end.max(region.end())));
        if start <= whole.start && whole.end() <= end {
            self.set_all();
        }
    }

    pub fn has_some_of(&self, region: &Region) -> bool {
        let meets = |(start, end)| region.overlaps(&Region::contiguous(start, end - start));
        self.is_all() || locked(&self.range).is_some_and(meets)
    }
}
