//! Closures that a driver calls. Each goes through an `extern` function, out of which a panic cannot
//! unwind: it ends the process.

extern crate alloc;

use super::error::Error;
use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::{
    ffi::{CStr, c_char, c_void},
    ptr::{self, null_mut},
    slice,
    sync::atomic::{AtomicPtr, Ordering},
};

/// This status and all below it mean that a driver has refused a call before it began.
const FIRST_REFUSAL: i32 = -30;

type Notify<H> = unsafe extern "system" fn(H, i32, *mut c_void);
type SetEventCallback<H> = unsafe extern "system" fn(H, i32, Option<Notify<H>>, *mut c_void) -> i32;
type EventInfo<H> = unsafe extern "system" fn(H, u32, usize, *mut c_void, *mut usize) -> i32;
type Destroyed<H> = unsafe extern "system" fn(H, *mut c_void);
type SetDestructor<H> = unsafe extern "system" fn(H, Option<Destroyed<H>>, *mut c_void) -> i32;

/// A closure that is called at most once. Whoever takes it out first calls or drops it: a driver may
/// call back and then fail.
pub struct Once<F>(Arc<AtomicPtr<F>>);

impl<F> Once<F> {
    /// Returns it with the user data, which is a second reference.
    pub fn new(closure: F) -> (Self, *mut c_void) {
        let shared = Arc::new(AtomicPtr::new(Box::into_raw(Box::new(closure))));
        (Self(shared.clone()), Arc::into_raw(shared).cast_mut().cast())
    }

    /// Takes the closure out of the user data, which ends that.
    pub unsafe fn claim(user_data: *mut c_void) -> Option<Box<F>> {
        Self(unsafe { Arc::from_raw(user_data.cast()) }).take()
    }

    fn take(&self) -> Option<Box<F>> {
        let closure = self.0.swap(null_mut(), Ordering::AcqRel);
        // SAFETY: it came from a box, and only one caller gets it.
        (!closure.is_null()).then(|| unsafe { Box::from_raw(closure) })
    }

    /// Drops a closure that has not run, and with `is_final` the user data, which no call will end.
    unsafe fn abandon(self, is_final: bool) {
        if self.take().is_some() && is_final {
            unsafe { Arc::decrement_strong_count(Arc::as_ptr(&self.0)) };
        }
    }

    /// After a failed build the driver may still call back, so the emptied user data stays for that.
    pub unsafe fn settle<T, E: Copy + Into<Error>>(self, result: &Result<T, E>) {
        if let Err(error) = result {
            let error: Error = (*error).into();
            unsafe { self.abandon(error.status().is_none_or(|status| status <= FIRST_REFUSAL)) };
        }
    }

    /// The same for an enqueued command, which may fail later without running. Its event, `own`, tells of
    /// that, and then goes to the caller or is released.
    pub unsafe fn settle_by_event<H: Copy>(
        self,
        result: &Result<(), Error>,
        (own, wanted): (H, Option<&mut H>),
        watch: Option<(SetEventCallback<H>, EventInfo<H>)>,
        release: unsafe extern "system" fn(H) -> i32,
    ) {
        const COMPLETE: i32 = 0;
        const EXECUTION_STATUS: u32 = 0x11D3;
        unsafe extern "system" fn ended<H, F>(event: H, mut status: i32, user_data: *mut c_void) {
            unsafe {
                let (once, query) = *Box::from_raw(user_data.cast::<(Once<F>, EventInfo<H>)>());
                // PoCL passes the status that was waited for, also if the command failed.
                if status == COMPLETE {
                    query(
                        event,
                        EXECUTION_STATUS,
                        size_of::<i32>(),
                        (&raw mut status).cast(),
                        null_mut(),
                    );
                }
                if status < 0 {
                    once.abandon(true);
                }
            }
        }
        if result.is_err() {
            return unsafe { self.settle(result) };
        }
        unsafe {
            if let Some((set_callback, query)) = watch {
                let watcher = boxed((self, query));
                if set_callback(own, COMPLETE, Some(ended::<H, F>), watcher.cast()) != 0 {
                    drop(Box::from_raw(watcher));
                }
            }
            match wanted {
                Some(event) => *event = own,
                None => _ = release(own),
            }
        }
    }
}

/// Drops the boxed closure at `user_data` with the new object, or now if there is none. A driver that cannot
/// tell of the object's end may call it at any time, so there it stays.
pub unsafe fn drop_with<F, H: Copy>(
    user_data: *mut F,
    result: &Result<H, Error>,
    set_destructor: Option<SetDestructor<H>>,
) {
    unsafe extern "system" fn destroyed<H, F>(_: H, user_data: *mut c_void) {
        drop(unsafe { Box::from_raw(user_data.cast::<F>()) });
    }
    match (result, set_destructor) {
        (Err(_), _) => drop(unsafe { Box::from_raw(user_data) }),
        (Ok(object), Some(set)) => {
            _ = unsafe { set(*object, Some(destroyed::<H, F>), user_data.cast()) }
        }
        (Ok(_), None) => {}
    }
}

pub fn boxed<F>(closure: F) -> *mut F {
    Box::into_raw(Box::new(closure))
}

/// A native kernel's arguments: the user data, the number of buffers and their handles; and where those are.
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
#[inline]
pub unsafe fn unpack(block: *mut c_void) -> (*mut c_void, Vec<*mut c_void>) {
    let word = |at| unsafe { block.cast::<usize>().add(at).read_unaligned() };
    let pointer = |at| ptr::with_exposed_provenance_mut(word(at));
    (pointer(0), (2..2 + word(1)).map(pointer).collect())
}

#[inline]
pub unsafe fn text<'a>(text: *const c_char) -> &'a CStr {
    if text.is_null() { c"" } else { unsafe { CStr::from_ptr(text) } }
}

pub unsafe fn array<'a, T>(first: *const T, length: usize) -> &'a [T] {
    if first.is_null() { &[] } else { unsafe { slice::from_raw_parts(first, length) } }
}
