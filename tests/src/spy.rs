//! Notes which wrappers succeed on a real driver, for the current thread.

use crate::{audit::Audit, callers};
use clbind::{
    Library,
    layer::{
        self, Layer, Next, Site,
        description::{Command, Outcome},
    },
};
use std::{
    cell::RefCell,
    collections::BTreeSet,
    ffi::{CStr, c_void},
    ops::Deref,
    sync::{Arc, Mutex},
};

/// Each command, with the wrapper that has called it.
pub type Calls = BTreeSet<(String, String)>;

/// The function that was last found for each command. Scenarios take turns, so it is their platform's.
static REAL: Mutex<Next> = Mutex::new(Next::EMPTY);

/// If there is one, every call of every thread goes through it.
pub static AUDIT: Mutex<Option<Arc<Audit>>> = Mutex::new(None);

thread_local! {
    static SUCCEEDED: RefCell<Option<Calls>> = RefCell::default();
}

/// A layer that passes each call on, and notes the commands that succeed.
struct Spy;

impl Layer for Spy {
    unsafe fn around(
        &self,
        command: &'static Command,
        arguments: &mut [u64],
        pass_on: impl Fn(&[u64]) -> u64,
    ) -> u64 {
        let audit = AUDIT.lock().unwrap().clone();
        let result = match audit {
            Some(audit) => unsafe { audit.call(&Self::next(), command, arguments, &pass_on) },
            None => pass_on(arguments),
        };
        if matches!(
            (command.outcome, command.result, result),
            (Outcome::Nothing, ..) | (Outcome::Status, _, 0) | (_, Some(_), 1..)
        ) {
            SUCCEEDED.with_borrow_mut(|calls| {
                if let Some(calls) = calls
                    && let Some(wrapper) = callers::wrapper()
                {
                    calls.insert((command.name.to_owned(), wrapper));
                }
            });
        }
        match arguments.last().filter(|_| command.name.starts_with("clGetExtensionFunctionAddress"))
        {
            Some(name) => watch(unsafe { CStr::from_ptr(*name as _) }, result as _) as u64,
            None => result,
        }
    }
}

impl Site for Spy {
    type Layer = Self;

    fn layer() -> &'static Self {
        &Self
    }

    fn next() -> impl Deref<Target = Next> {
        Box::new(REAL.lock().unwrap().clone())
    }
}

/// The same library with every function watched, also those that its two lookups give.
pub fn library(real: Library) -> Library {
    unsafe { Library::from_fn(move |name| watch(name, real.symbol(name))) }
}

/// A function that calls `real`, or null if that is.
fn watch(command: &CStr, real: *mut c_void) -> *mut c_void {
    if real.is_null() {
        return real;
    }
    unsafe { REAL.lock().unwrap().set(command, real) };
    layer::function::<Spy>(command)
}

/// Runs `body`, and returns the calls that succeeded in it.
pub fn successes(body: impl FnOnce()) -> Calls {
    SUCCEEDED.set(Some(Calls::new()));
    body();
    SUCCEEDED.take().unwrap()
}
