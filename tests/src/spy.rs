//! Notes which wrappers succeed on a real driver, for the current thread.

use crate::{callers, stubs};
use clbind::{Library, sys::cl_platform_id};
use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
    ffi::{CStr, c_char, c_void},
    sync::atomic::{AtomicPtr, Ordering::SeqCst},
};

/// Each command, with the wrapper that has called it.
pub type Calls = BTreeSet<(String, String)>;

thread_local! {
    static REAL: RefCell<HashMap<String, *mut c_void>> = RefCell::default();
    static SUCCEEDED: RefCell<Option<Calls>> = RefCell::default();
}

/// A closure's wrapper makes this query in a callback, on a thread of the driver's.
const EVENT_INFO: &str = "clGetEventInfo";
static REAL_EVENT_INFO: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());

/// The same library with every function watched, also those that its two lookups give.
pub fn library(real: Library) -> Library {
    unsafe extern "system" fn find(name: *const c_char) -> *mut c_void {
        let find: clbind::sys::clGetExtensionFunctionAddress_fn =
            unsafe { stubs::function("clGetExtensionFunctionAddress") };
        unsafe { watch(CStr::from_ptr(name), find(name)) }
    }
    unsafe extern "system" fn find_for(
        platform: cl_platform_id,
        name: *const c_char,
    ) -> *mut c_void {
        let find: clbind::sys::clGetExtensionFunctionAddressForPlatform_fn =
            unsafe { stubs::function("clGetExtensionFunctionAddressForPlatform") };
        unsafe { watch(CStr::from_ptr(name), find(platform, name)) }
    }
    let symbols = move |name: &CStr| match (name.to_bytes(), watch(name, real.symbol(name))) {
        (b"clGetExtensionFunctionAddress", _) => find as _,
        (b"clGetExtensionFunctionAddressForPlatform", _) => find_for as _,
        (_, watched) => watched,
    };
    unsafe { Library::from_fn(symbols) }
}

/// A function that calls `real`, or null if that is.
fn watch(command: &CStr, real: *mut c_void) -> *mut c_void {
    let command = command.to_str().expect("names are ASCII");
    if real.is_null() {
        return real;
    }
    if command == EVENT_INFO {
        REAL_EVENT_INFO.store(real, SeqCst);
    }
    REAL.with_borrow_mut(|all| all.insert(command.to_owned(), real));
    stubs::address(command)
}

/// Runs `body`, and returns the calls that succeeded in it.
pub fn successes(body: impl FnOnce()) -> Calls {
    SUCCEEDED.set(Some(Calls::new()));
    body();
    SUCCEEDED.take().unwrap()
}

pub(crate) fn real_address(command: &str) -> Option<*mut c_void> {
    let is_a_drivers = || command == EVENT_INFO && std::thread::current().name().is_none();
    REAL.with_borrow(|all| all.get(command).copied())
        .or_else(|| is_a_drivers().then(|| REAL_EVENT_INFO.load(SeqCst)))
}

pub(crate) fn note_success(command: &str) {
    SUCCEEDED.with_borrow_mut(|calls| {
        if let Some(calls) = calls {
            calls.extend(callers::wrapper().map(|wrapper| (command.to_owned(), wrapper)));
        }
    });
}
