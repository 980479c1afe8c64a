//! Host memory in which a driver cannot go past a slice unnoticed.

use std::slice;

/// More than any stride of the tests, so that none steps over a guard.
const GUARD: usize = 1 << 18;
const PATTERN: u8 = 0xA5;

/// Guard bytes, the room for a slice, and then pages that fault.
pub struct Guarded(*mut u8);

impl Guarded {
    pub fn new() -> Self {
        Self(unsafe { pages::reserve(4 * GUARD, 3 * GUARD) })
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
        unsafe { pages::release(self.0, 4 * GUARD) };
    }
}

#[cfg(unix)]
mod pages {
    use libc::*;

    /// Of `size` bytes, only the first `usable` can be touched.
    pub unsafe fn reserve(size: usize, usable: usize) -> *mut u8 {
        unsafe {
            let start =
                mmap(std::ptr::null_mut(), size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            assert_eq!(mprotect(start, usable, PROT_READ | PROT_WRITE), 0);
            start.cast()
        }
    }

    pub unsafe fn release(start: *mut u8, size: usize) {
        unsafe { munmap(start.cast(), size) };
    }
}

#[cfg(windows)]
mod pages {
    const MEM_COMMIT: u32 = 0x1000;
    const MEM_RESERVE: u32 = 0x2000;
    const MEM_RELEASE: u32 = 0x8000;
    const PAGE_READWRITE: u32 = 4;

    unsafe extern "system" {
        fn VirtualAlloc(start: *mut u8, size: usize, kind: u32, protection: u32) -> *mut u8;
        fn VirtualFree(start: *mut u8, size: usize, kind: u32) -> i32;
    }

    pub unsafe fn reserve(size: usize, usable: usize) -> *mut u8 {
        unsafe {
            let reserved = VirtualAlloc(std::ptr::null_mut(), size, MEM_RESERVE, PAGE_READWRITE);
            VirtualAlloc(reserved, usable, MEM_COMMIT, PAGE_READWRITE)
        }
    }

    pub unsafe fn release(start: *mut u8, _: usize) {
        unsafe { VirtualFree(start, 0, MEM_RELEASE) };
    }
}
