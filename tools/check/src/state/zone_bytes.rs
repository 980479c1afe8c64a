//! The known bytes in two red zones, and whether the zones still have them.

use std::sync::{
    Arc, LazyLock,
    atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
};

/// How many bytes are watched on each side.
pub const ZONE: u64 = 4096;

/// What is known of the contents of two zones. A larger buffer keeps it for its next use, which then need not fill them.
pub struct ZoneBytes {
    seed: u32,
    /// Whether the zones have their patterns, unless one of the `launches` has changed those.
    pub is_filled: AtomicBool,
    /// How many launches have used the memory and have not been judged yet.
    pub launches: AtomicU32,
}

impl ZoneBytes {
    /// For zones that have not been filled.
    pub fn new() -> Arc<Self> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let seed = COUNT.fetch_add(1, Relaxed);
        Arc::new(Self { seed, is_filled: AtomicBool::new(false), launches: AtomicU32::new(0) })
    }

    /// The bytes of the zone at `offset`. They differ from object to object, so that a copy between two zones shows. None
    /// is 0 or 255. As a `float` each word is between -8 and -32, so that adding one to another shows too.
    pub fn pattern(&self, offset: u64) -> &'static [u8] {
        /// The bytes repeat after this many, so each zone's are a part of one table.
        const PERIOD: u64 = 4 * 61;
        static TABLE: LazyLock<Vec<u8>> = LazyLock::new(|| {
            let byte = |at: u64| if at % 4 == 3 { 0xC1 } else { 0x81 + (at % 61) as u8 };
            (0..PERIOD + ZONE).map(byte).collect()
        });
        let start = (offset + 4 * u64::from(self.seed)) % PERIOD;
        &TABLE[start as usize..][..ZONE as usize]
    }
}
