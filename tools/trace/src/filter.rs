//! Decides which calls the tracer shows.

use clbind::{layer::description::Command, sys::cl_icd_dispatch};
use clbind_report::settings::TraceSettings;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use wildmatch::WildMatch;

const SLOTS: usize = size_of::<cl_icd_dispatch>() / size_of::<usize>();
/// In `cached_matches`, for a command that has not been tested yet. The other values are 0 and 1.
const UNKNOWN: u8 = 2;

/// The user's choice of calls to show.
pub struct Filter {
    patterns: Vec<WildMatch>,
    /// Whether the patterns match, for each slot of the dispatch table. It has no lock, which a forked child could find
    /// held. Racing threads store the same value.
    cached_matches: [AtomicU8; SLOTS],
    pub only_failures: bool,
    /// Whether a call gets a line when it starts, as well as when it returns.
    pub shows_starts: bool,
}

impl Filter {
    pub fn new(settings: &TraceSettings) -> Self {
        Self {
            patterns: settings.patterns.iter().map(|pattern| WildMatch::new(pattern)).collect(),
            cached_matches: [const { AtomicU8::new(UNKNOWN) }; SLOTS],
            only_failures: settings.only_failures,
            shows_starts: !settings.is_brief && !settings.only_failures,
        }
    }

    #[inline]
    pub fn shows_all(&self) -> bool {
        self.patterns.is_empty() && !self.only_failures
    }

    #[inline]
    pub fn matches(&self, command: &Command) -> bool {
        let judge = || self.patterns.iter().any(|pattern| pattern.matches(command.name));
        match command.slot.map(|slot| &self.cached_matches[slot]) {
            _ if self.patterns.is_empty() => true,
            None => judge(),
            Some(cached) => {
                if cached.load(Relaxed) == UNKNOWN {
                    cached.store(judge().into(), Relaxed);
                }
                cached.load(Relaxed) != 0
            }
        }
    }
}
