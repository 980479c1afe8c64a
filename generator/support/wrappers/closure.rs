//! Passes Rust closures to a driver as C callbacks. Each is called through an `extern` function, out of which a panic
//! cannot unwind: it ends the process.
//!
//! A driver may call back although the call has failed, at once or later. So a closure is dropped on failure,
//! but the few bytes behind its user data are freed only when the driver can no longer use them.

extern crate alloc;

use super::error::Error;
use alloc::{
    boxed::Box,
    sync::{Arc, Weak},
    vec::Vec,
};
use core::{
    ffi::{CStr, c_char, c_void},
    mem::{self, ManuallyDrop},
    ptr::{self, null_mut},
    slice,
    sync::atomic::{AtomicPtr, Ordering},
};

/// A callback that a driver calls when an object with the handle type `H` is destroyed.
type Destructor<H> = unsafe extern "system" fn(H, *mut c_void);
/// A function that registers such a callback, such as `clSetContextDestructorCallback`.
type SetDestructor<H> = unsafe extern "system" fn(H, Option<Destructor<H>>, *mut c_void) -> i32;

/// Whether a call that failed with `error` has given the user data to the driver.
#[inline]
fn has_reached_driver(error: Error) -> bool {
    !matches!(error, Error::InvalidArgument { .. } | Error::Missing { .. })
}

/// A closure that the driver calls at most once. The callback and the wrapper's error path both try to take it out, and
/// the first to do so calls or drops it.
pub struct Once<F, Kept>(Arc<Slot<F, Kept>>);

/// What the user data of a `Once` points to.
struct Slot<F, Kept> {
    closure: AtomicPtr<F>,
    /// What the callback, or the driver, may use until the callback has returned.
    kept: Kept,
}

impl<F, Kept> Once<F, Kept> {
    /// Returns it with the user data for the driver, which is a second reference to its slot.
    pub fn new(closure: F, kept: Kept) -> (Self, *mut c_void) {
        let slot =
            Arc::new(Slot { closure: AtomicPtr::new(Box::into_raw(Box::new(closure))), kept });
        (Self(slot.clone()), Arc::into_raw(slot).cast_mut().cast())
    }

    pub fn kept(&self) -> &Kept {
        &self.0.kept
    }

    /// Gives the closure to `run`, unless it was dropped already, and frees the user data.
    ///
    /// The caller must ensure that `user_data` is from `new` with the same `F` and `Kept`, and is not used again.
    pub unsafe fn call(user_data: *mut c_void, run: impl FnOnce(F, &Kept)) {
        // SAFETY: the caller hands over the reference that `new` made with `Arc::into_raw`.
        let once = Self(unsafe { Arc::from_raw(user_data.cast()) });
        if let Some(closure) = once.take() {
            run(*closure, once.kept());
        }
    }

    pub fn take(&self) -> Option<Box<F>> {
        let closure = self.0.closure.swap(null_mut(), Ordering::AcqRel);
        // SAFETY: it came from a box, and only one caller gets it.
        (!closure.is_null()).then(|| unsafe { Box::from_raw(closure) })
    }

    /// Drops the closure if the call that was given its user data has failed.
    ///
    /// The caller must ensure that `result` is the outcome of that call, and that no other call got the user data.
    pub unsafe fn settle<T, E: Copy + Into<Error>>(self, result: &Result<T, E>) {
        if let Err(error) = result {
            drop(self.take());
            if !has_reached_driver((*error).into()) {
                // SAFETY: the driver was not called, so nothing else will free the reference in the user data.
                unsafe { Arc::decrement_strong_count(Arc::as_ptr(&self.0)) };
            }
        }
    }
}

/// A closure that the driver may call any number of times, until an object is destroyed. Its user data is a weak
/// reference, so a callback after a failed call does nothing, and one that is under way keeps the closure alive.
#[allow(clippy::redundant_allocation, reason = "the box keeps what may leak small")]
pub struct Shared<F> {
    closure: Arc<Box<F>>,
    user_data: Weak<Box<F>>,
}

impl<F> Shared<F> {
    /// Returns it with the user data.
    pub fn new(closure: F) -> (Self, *mut c_void) {
        let closure = Arc::new(Box::new(closure));
        let user_data = Arc::downgrade(&closure);
        let address = user_data.as_ptr().cast_mut().cast();
        (Self { closure, user_data }, address)
    }

    /// Gives the closure to `run`, unless it was dropped. The caller must ensure that `user_data` is from `new` with
    /// the same `F`, and that the destructor which `settle` registers has not run.
    pub unsafe fn call(user_data: *mut c_void, run: impl FnOnce(&F)) {
        // SAFETY: the weak reference is freed only when the driver can no longer call, and is not dropped here.
        let weak = ManuallyDrop::new(unsafe { Weak::<Box<F>>::from_raw(user_data.cast()) });
        if let Some(closure) = weak.upgrade() {
            run(&closure);
        }
    }

    /// Has the closure dropped when the new object is destroyed, or drops it now if the call has failed. If the driver
    /// has no destructor callbacks, the closure is leaked, since it may be called at any time.
    ///
    /// The caller must ensure that `result` is the outcome of the call that got the user data, and that
    /// `set_destructor` is of the same driver.
    pub unsafe fn settle<H: Copy>(
        self,
        result: &Result<H, Error>,
        set_destructor: Option<SetDestructor<H>>,
    ) {
        /// The caller must ensure that `shared` is the box that `settle` has registered, and call this only once.
        unsafe extern "system" fn destroyed<H, F>(_: H, shared: *mut c_void) {
            // SAFETY: the specification promises one call of a destructor, and no callback of the object after it.
            drop(unsafe { Box::from_raw(shared.cast::<Shared<F>>()) });
        }
        match (result, set_destructor) {
            (Err(error), _) if has_reached_driver(*error) => {
                drop(self.closure);
                mem::forget(self.user_data);
            }
            (Err(_), _) => drop(self),
            (Ok(object), Some(set)) => {
                let shared = Box::into_raw(Box::new(self)).cast();
                // SAFETY: the object has just been made, and `destroyed` gets the type of box that it expects.
                _ = unsafe { set(*object, Some(destroyed::<H, F>), shared) };
            }
            (Ok(_), None) => mem::forget(self),
        }
    }
}

/// Packs the argument block of a native kernel: the user data, the number of buffers, and their handles. It also
/// returns the byte offset of each handle, where the driver puts that buffer's address.
pub fn block(
    user_data: *mut c_void,
    buffers: impl ExactSizeIterator<Item = *mut c_void>,
) -> (Vec<usize>, Vec<usize>) {
    let head = [user_data.expose_provenance(), buffers.len()];
    let words: Vec<usize> =
        head.into_iter().chain(buffers.map(|handle| handle.expose_provenance())).collect();
    let offsets = (2..words.len()).map(|at| at * size_of::<usize>()).collect();
    (words, offsets)
}

/// Reads the driver's copy of a [`block`], which has addresses for the handles and may be unaligned.
///
/// The caller must ensure that `block` points to such a copy.
#[inline]
pub unsafe fn unpack(block: *mut c_void) -> (*mut c_void, Vec<*mut c_void>) {
    // SAFETY: the block has two words and one for each buffer, and no other word is read.
    let word = |at| unsafe { block.cast::<usize>().add(at).read_unaligned() };
    let pointer = |at| ptr::with_exposed_provenance_mut(word(at));
    (pointer(0), (2..2 + word(1)).map(pointer).collect())
}

/// A callback's string argument. The caller must ensure that it is null or a C string that lives for `'a`.
#[inline]
pub unsafe fn text<'a>(text: *const c_char) -> &'a CStr {
    // SAFETY: it is not null, and the caller ensures the rest.
    if text.is_null() { c"" } else { unsafe { CStr::from_ptr(text) } }
}

/// A callback's array argument. The caller must ensure that it is null or has `length` elements that live for `'a`.
pub unsafe fn array<'a, T>(first: *const T, length: usize) -> &'a [T] {
    // SAFETY: it is not null, and the caller ensures the rest.
    if first.is_null() { &[] } else { unsafe { slice::from_raw_parts(first, length) } }
}
