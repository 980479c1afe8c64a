//! Tracks whether a program can create, retain or change objects through calls that bypass the layer. If it can, some
//! errors become warnings.

use super::driver::Driver;
use crate::place;
use clbind_observe::{Key, process};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// The known reasons why the table of objects may be incomplete.
pub struct Bypass {
    /// The process that loaded the layer. A forked child has its parent's objects, but an empty table.
    process: u32,
    /// Whether the program has looked up a function that we do not know.
    pub has_unknown_function: AtomicBool,
    /// How many calls are under way whose callbacks may get a new object before we do.
    creations: AtomicUsize,
}

/// Counts one call in `Bypass::creations` until it is dropped.
pub struct CreationGuard<'a>(&'a AtomicUsize);

impl Drop for CreationGuard<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

impl Bypass {
    pub fn new() -> Self {
        Self {
            process: process::id(),
            has_unknown_function: AtomicBool::new(false),
            creations: AtomicUsize::new(0),
        }
    }

    /// Whether we are sure to see every call. It is slow, so it is asked only for a finding.
    pub fn is_ruled_out(&self) -> bool {
        !self.is_forked() && !self.has_unknown_function.load(Relaxed) && !is_driver_exposed()
    }

    /// Whether a valid handle may be missing from the table, since a callback can run before its object's creation has
    /// returned.
    pub fn may_be_in_creation(&self) -> bool {
        self.creations.load(Relaxed) > 0
    }

    /// Whether this process is a child of `fork`, which has made no `exec`.
    pub fn is_forked(&self) -> bool {
        self.process != process::id()
    }

    /// Whether a released handle may have been retained, or given to a new object, by a call that we have not seen.
    pub fn may_have_revived(&self, driver: &Driver, key: Key) -> bool {
        !self.is_ruled_out() && driver.may_be_object(key)
    }

    /// Notes a call whose callback may get a new object before we do, for as long as the result lives.
    pub fn creation(&self) -> CreationGuard<'_> {
        self.creations.fetch_add(1, Relaxed);
        CreationGuard(&self.creations)
    }
}

/// Whether a library that is loaded now would get a driver's own `clGetExtensionFunctionAddressForPlatform`, and so
/// bypass the loader. PoCL makes its symbols global, and they come first if the loader was opened by a plug-in.
fn is_driver_exposed() -> bool {
    // SAFETY: opening the program itself runs no code, the name ends in a NUL, and the address that is found is never
    // called.
    let found = unsafe {
        let program = libc::dlopen(std::ptr::null(), libc::RTLD_LAZY);
        let found = libc::dlsym(program, c"clGetExtensionFunctionAddressForPlatform".as_ptr());
        libc::dlclose(program);
        found
    };
    !found.is_null() && !place::is_loader(&place::file_of(found))
}
