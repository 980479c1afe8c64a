//! A table of the platform that made each object of an extension, since such a handle does not lead to its driver. A
//! stand-in crate does not see an object being destroyed, so an entry stays until a new object has the same handle.

extern crate alloc;

use alloc::collections::BTreeMap;
use core::{
    cell::UnsafeCell,
    ffi::c_void,
    hint,
    sync::atomic::{AtomicBool, Ordering},
};

/// A map from an object's handle to its platform's.
type Platforms = BTreeMap<*mut c_void, *mut c_void>;

/// The map behind a spin lock. The crate is `no_std`, and so has no `Mutex`.
struct SpinLock {
    is_taken: AtomicBool,
    platforms: UnsafeCell<Platforms>,
}

// SAFETY: only the thread that has set `is_taken` touches the map, and no handle is followed.
unsafe impl Sync for SpinLock {}

static ALL: SpinLock =
    SpinLock { is_taken: AtomicBool::new(false), platforms: UnsafeCell::new(BTreeMap::new()) };

fn locked<T>(work: impl FnOnce(&mut Platforms) -> T) -> T {
    while ALL.is_taken.swap(true, Ordering::Acquire) {
        hint::spin_loop();
    }
    // SAFETY: this thread has set `is_taken`, so no other has a reference to the map.
    let result = work(unsafe { &mut *ALL.platforms.get() });
    ALL.is_taken.store(false, Ordering::Release);
    result
}

#[inline]
pub fn get(object: *mut c_void) -> Option<*mut c_void> {
    locked(|platforms| platforms.get(&object).copied())
}

#[inline]
pub fn insert(object: *mut c_void, platform: *mut c_void) {
    locked(|platforms| platforms.insert(object, platform));
}
