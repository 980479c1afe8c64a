//! Process and thread ids, a clock, and the means by which a layer survives `fork` and `pthread_cancel`.

use std::{
    marker::PhantomData,
    process,
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicPtr, AtomicU32, Ordering},
    },
};

/// The process's id, without a system call each time.
pub fn id() -> u32 {
    static ID: AtomicU32 = AtomicU32::new(0);
    extern "C" fn renew() {
        ID.store(process::id(), Ordering::Relaxed);
    }
    if ID.load(Ordering::Relaxed) == 0 {
        // SAFETY: the handler only stores a number, and may be registered twice.
        #[cfg(unix)]
        unsafe {
            libc::pthread_atfork(None, None, Some(renew))
        };
        renew();
    }
    ID.load(Ordering::Relaxed)
}

/// The current thread's number. Threads are numbered from 1, in the order in which they first ask.
pub fn thread() -> u32 {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    thread_local!(static NUMBER: u32 = COUNT.fetch_add(1, Ordering::Relaxed) + 1);
    NUMBER.with(|number| *number)
}

/// Nanoseconds on a monotonic clock that all processes share. An `Instant` cannot be sent to another process.
#[cfg(unix)]
#[inline]
pub fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

#[cfg(not(unix))]
pub fn now() -> u64 {
    static START: std::sync::LazyLock<std::time::Instant> =
        std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed().as_nanos() as u64
}

/// A value behind a mutex, which a forked child creates anew. It is never dropped.
///
/// The child cannot use its parent's value: another thread may have held the lock, with the value half changed.
pub struct PerProcess<T> {
    /// The value, with the id of the process that created it.
    current: AtomicPtr<(u32, Mutex<T>)>,
    /// Makes this `Send` and `Sync` only if the mutex is.
    shared_like: PhantomData<Mutex<T>>,
}

impl<T> Default for PerProcess<T> {
    fn default() -> Self {
        Self { current: AtomicPtr::default(), shared_like: PhantomData }
    }
}

impl<T> PerProcess<T> {
    /// Locks the value. `new` creates it, if this process has none yet.
    #[inline]
    pub fn lock(&self, new: impl Fn() -> T) -> MutexGuard<'_, T> {
        let id = id();
        loop {
            let current = self.current.load(Ordering::Acquire);
            // SAFETY: it is null, or from a box that is never freed.
            if let Some((_, value)) = unsafe { current.as_ref() }.filter(|(owner, _)| *owner == id)
            {
                return value.lock().unwrap_or_else(PoisonError::into_inner);
            }
            let own = Box::into_raw(Box::new((id, Mutex::new(new()))));
            if self
                .current
                .compare_exchange(current, own, Ordering::AcqRel, Ordering::Acquire)
                .is_err()
            {
                // SAFETY: another thread was first, so no other has seen this box.
                drop(unsafe { Box::from_raw(own) });
            }
        }
    }
}

/// Runs `work` with `pthread_cancel` disabled, so that a cancellation takes effect later. It unwinds the stack in a way
/// that aborts the process if it meets Rust code.
#[cfg(all(unix, not(target_os = "android")))]
pub fn without_cancellation<R>(work: impl FnOnce() -> R) -> R {
    unsafe extern "C" {
        fn pthread_setcancelstate(state: i32, former: *mut i32) -> i32;
    }
    const DISABLE: i32 = if cfg!(target_vendor = "apple") { 0 } else { 1 };
    let mut former = 0;
    // SAFETY: it changes only this thread's state, and writes only to `former`.
    unsafe { pthread_setcancelstate(DISABLE, &mut former) };
    let result = work();
    // SAFETY: it restores the state that the first call returned, and writes only to `former`.
    unsafe { pthread_setcancelstate(former, &mut former) };
    result
}

#[cfg(not(all(unix, not(target_os = "android"))))]
pub fn without_cancellation<R>(work: impl FnOnce() -> R) -> R {
    work()
}
