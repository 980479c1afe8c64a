//! Notes which commands succeed on a real driver, for the current thread.

use crate::stubs;
use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
    ffi::{CStr, c_void},
};

thread_local! {
    static REAL: RefCell<HashMap<String, *mut c_void>> = RefCell::default();
    static SUCCEEDED: RefCell<BTreeSet<&'static str>> = RefCell::default();
}

/// A function that calls `real`, or null if that is.
pub fn watch(command: &CStr, real: *mut c_void) -> *mut c_void {
    let command = command.to_str().expect("names are ASCII");
    if real.is_null() {
        return real;
    }
    REAL.with_borrow_mut(|all| all.insert(command.to_owned(), real));
    stubs::address(command)
}

/// Ends the watching, and returns the commands that succeeded.
pub fn finish() -> BTreeSet<&'static str> {
    REAL.take();
    SUCCEEDED.take()
}

pub(crate) fn real_address(command: &str) -> Option<*mut c_void> {
    REAL.with_borrow(|all| all.get(command).copied())
}

pub(crate) fn note_success(command: &'static str) {
    SUCCEEDED.with_borrow_mut(|all| all.insert(command));
}
