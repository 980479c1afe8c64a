//! Reads the current thread's Python frames.

mod interpreter;
mod reader;

use clbind_report::frames::Frame;
use interpreter::Interpreter;
use std::{ptr::null_mut, sync::OnceLock};

/// The Python frames of this thread. A thread that runs no Python, such as a driver's, has none.
pub fn frames() -> Vec<Frame> {
    static PYTHON: OnceLock<Option<Interpreter>> = OnceLock::new();
    let Some(python) = PYTHON.get_or_init(Interpreter::find) else { return Vec::new() };
    // SAFETY: `frames` is called only while this thread holds the GIL. The others need none.
    unsafe {
        let own = if (python.is_initialized)() == 0 { null_mut() } else { (python.own_thread)() };
        match own {
            _ if own.is_null() => Vec::new(),
            _ if own == (python.running_thread)() => python.frames(own),
            _ => reader::ask(python, own),
        }
    }
}
