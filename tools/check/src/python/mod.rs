//! Reads the current thread's Python frames.

mod interpreter;
mod reader;
mod script;

use interpreter::{Interpreter, Pointer};
pub use reader::Request;
pub use script::Script;
use std::sync::{Arc, OnceLock};

/// The current thread, as the interpreter knows it.
pub struct Thread {
    python: &'static Interpreter,
    state: Pointer,
}

impl Thread {
    /// None for a thread that runs no Python, such as a driver's.
    pub fn current() -> Option<Self> {
        static PYTHON: OnceLock<Option<Interpreter>> = OnceLock::new();
        let python = PYTHON.get_or_init(Interpreter::find).as_ref()?;
        // SAFETY: these need no GIL.
        let state = unsafe { ((python.is_initialized)() != 0).then(|| (python.own_thread)()) }?;
        (!state.is_null()).then_some(Self { python, state })
    }

    /// Has another thread start to read its frames. None if it holds the GIL, and so can read them itself.
    pub fn request(&self) -> Option<Request> {
        // SAFETY: this needs no GIL.
        let has_gil = self.state == unsafe { (self.python.running_thread)() };
        (!has_gil).then(|| Request::new(self.python, self.state))
    }

    /// None if another thread keeps the GIL.
    pub fn script(&self) -> Option<Arc<Script>> {
        match self.request() {
            Some(request) => request.script(),
            // SAFETY: this thread holds the GIL.
            None => Some(Script::new(unsafe { self.python.frames(self.state) })),
        }
    }
}
