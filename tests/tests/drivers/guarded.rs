//! Host memory in which a driver cannot go past a slice unnoticed.

use std::{ptr::null_mut, slice};

/// More than any stride of the tests, so that none steps over a guard.
const GUARD: usize = 1 << 18;
const PATTERN: u8 = 0xA5;

/// Guard bytes, the room for a slice, and then pages that fault.
pub struct Guarded(*mut u8);

impl Guarded {
    pub fn new() -> Self {
        unsafe {
            let start = libc::mmap(
                null_mut(),
                4 * GUARD,
                libc::PROT_NONE,
                libc::MAP_PRIVATE | libc::MAP_ANONYMOUS,
                -1,
                0,
            );
            assert_eq!(libc::mprotect(start, 3 * GUARD, libc::PROT_READ | libc::PROT_WRITE), 0);
            Self(start.cast())
        }
    }

    fn all(&mut self) -> &mut [u8] {
        unsafe { slice::from_raw_parts_mut(self.0, 3 * GUARD) }
    }

    /// Bytes for a driver to read, right before the pages that fault. None is the guards' pattern.
    pub fn source(&mut self, length: usize, random: &mut fastrand::Rng) -> &[u8] {
        let bytes = &mut self.all()[3 * GUARD - length..];
        bytes.fill_with(|| random.u8(1..0x7F));
        bytes
    }

    /// Lets a driver write a slice between guard bytes, and returns each byte that it wrote by its place.
    #[track_caller]
    pub fn target<T>(
        &mut self,
        length: usize,
        write: impl FnOnce(&mut [u8]) -> T,
    ) -> (T, Vec<(usize, u8)>) {
        static UNTOUCHED: [u8; 2 * GUARD] = [PATTERN; 2 * GUARD];
        self.all().fill(PATTERN);
        let (before, rest) = self.all().split_at_mut(GUARD);
        let (bytes, after) = rest.split_at_mut(length);
        let outcome = write(bytes);
        assert!(
            *before == UNTOUCHED[..GUARD] && *after == UNTOUCHED[length..],
            "the driver wrote outside the slice"
        );
        (outcome, bytes.iter().copied().enumerate().filter(|(_, byte)| *byte != PATTERN).collect())
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        unsafe { libc::munmap(self.0.cast(), 4 * GUARD) };
    }
}
