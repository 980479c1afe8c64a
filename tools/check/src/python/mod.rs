//! Reads the current thread's Python frames.

mod interpreter;
mod reader;

use clbind_report::frames::Frame;
use interpreter::Interpreter;
use reader::Reader;
use std::{
    ffi::c_void,
    ptr::null_mut,
    sync::{Arc, LazyLock},
};

static PYTHON: LazyLock<Option<Interpreter>> = LazyLock::new(Interpreter::find);

/// The address of one of the interpreter's functions, if this process has an interpreter.
pub fn some_function() -> Option<*mut c_void> {
    Some(PYTHON.as_ref()?.is_initialized as *mut c_void)
}

/// The Python frames of a thread, which may not have been read yet. The thread must take them before it goes on.
#[must_use]
pub enum Request {
    Answered(Vec<Frame>),
    GivenTo(Arc<Reader>),
}

impl Request {
    pub fn frames(self) -> Vec<Frame> {
        match self {
            Self::Answered(frames) => frames,
            Self::GivenTo(reader) => reader.take_answer(),
        }
    }
}

/// Asks for the frames of this thread. A thread that runs no Python, such as a driver's, has none.
pub fn ask_for_frames() -> Request {
    let none = Request::Answered(Vec::new());
    let Some(python) = &*PYTHON else { return none };
    // SAFETY: `frames` is called only while this thread holds the GIL. The others need none.
    unsafe {
        let own = if (python.is_initialized)() == 0 { null_mut() } else { (python.own_thread)() };
        match own {
            _ if own.is_null() => none,
            _ if own == (python.running_thread)() => Request::Answered(python.frames(own)),
            _ => Reader::given(python, own.expose_provenance()).map_or(none, Request::GivenTo),
        }
    }
}
