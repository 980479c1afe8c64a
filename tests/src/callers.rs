//! Tells, from the stack of a call, which wrapper has made it.

use std::{backtrace::Backtrace, env, fs::OpenOptions, io::Write};

/// Names a file to which the recording driver adds a line for each call: the command and its wrapper.
pub const LOG_VARIABLE: &str = "CLBIND_CALLS";

/// The innermost method of a table on the stack, as `module::method`. It needs a build without
/// optimisation, in which no wrapper is inlined.
pub fn wrapper() -> Option<String> {
    Backtrace::force_capture().to_string().lines().find_map(|frame| {
        let (path, rest) = frame.split_once("::Functions")?;
        let module = path.rsplit_once("clbind::")?.1;
        Some(format!("{module}::{}", rest.split("::").nth(1)?))
    })
}

pub(crate) fn log(command: &str) {
    if let Some(path) = env::var_os(LOG_VARIABLE)
        && let Some(wrapper) = wrapper()
    {
        let mut log = OpenOptions::new().append(true).open(path).unwrap();
        log.write_all(format!("{command} {wrapper}\n").as_bytes()).unwrap();
    }
}
