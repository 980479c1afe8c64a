//! Runs the user's program as a child process. Signals and the exit status pass through, as if the caller had started
//! it directly.

use crate::signals::{SignalRelay, set_of};
use anyhow::Result;
use std::{
    error::Error,
    fmt, io,
    os::unix::process::ExitStatusExt,
    process::{self, Command, ExitStatus},
    ptr::null_mut,
    time::Duration,
};

/// The exit code for a failure of `clbind` itself. `env` and `timeout` use the same, since few programs do.
pub const FAILED: i32 = 125;

/// The shortest and the longest pause between two polls of the child. The first pauses are short, so that even a short
/// program is polled.
const PAUSES: [Duration; 2] = [Duration::from_millis(1), Duration::from_millis(50)];

/// The program could not be started. It has the program's name and the cause.
#[derive(Debug)]
pub struct SpawnError(String, io::Error);

impl SpawnError {
    /// The exit code: 127 if the program was not found, otherwise 126, as a shell reports.
    pub fn status(&self) -> i32 {
        if self.1.kind() == io::ErrorKind::NotFound { 127 } else { 126 }
    }
}

impl fmt::Display for SpawnError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot run {}: {}", self.0, self.1)
    }
}

impl Error for SpawnError {}

/// Runs `command` to its end. `meanwhile` is called with its process id after each pause.
pub fn run(command: &mut Command, mut meanwhile: impl FnMut(u32)) -> Result<ExitStatus> {
    let (mut relay, name) =
        (SignalRelay::new(command)?, command.get_program().display().to_string());
    let (mut child, mut pause) =
        (command.spawn().map_err(|error| SpawnError(name, error))?, PAUSES[0]);
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        relay.pass_on(child.id(), pause);
        pause = (pause + pause / 4).min(PAUSES[1]);
        meanwhile(child.id());
    }
}

/// Ends this process with the exit code in `status`, or by the signal in it.
pub fn exit_like(status: ExitStatus) -> ! {
    if let Some(signal) = status.signal() {
        // SAFETY: these only read values on our stack, and the process is about to end. The limit keeps its core dump
        // from overwriting the program's.
        unsafe {
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
            libc::signal(signal, libc::SIG_DFL);
            libc::sigprocmask(libc::SIG_UNBLOCK, &set_of([signal]), null_mut());
            libc::raise(signal);
        }
    }
    process::exit(status.code().unwrap_or(FAILED))
}
