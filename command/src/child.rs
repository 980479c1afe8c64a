//! Runs a program as if nothing stood between it and its caller.

use anyhow::Result;
use std::{
    error::Error,
    fmt, io,
    mem::zeroed,
    os::unix::process::{CommandExt, ExitStatusExt},
    process::{self, Command, ExitStatus},
    ptr::null_mut,
};

/// What is passed on to the program. The signals that stop and continue reach the whole group anyway.
const PASSED_ON: [i32; 7] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGTERM,
    libc::SIGUSR1,
    libc::SIGUSR2,
    libc::SIGALRM,
];
/// The first pauses are short, so that even a short program is looked at.
const PAUSES: [libc::c_long; 2] = [1_000_000, 50_000_000];

#[derive(Debug)]
pub struct Unstarted(String, io::Error);

impl Unstarted {
    /// A shell's.
    pub fn status(&self) -> i32 {
        if self.1.kind() == io::ErrorKind::NotFound { 127 } else { 126 }
    }
}

impl fmt::Display for Unstarted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot run {}: {}", self.0, self.1)
    }
}

impl Error for Unstarted {}

fn set_of(signals: impl IntoIterator<Item = i32>) -> libc::sigset_t {
    // SAFETY: both functions write only to the set.
    unsafe {
        let mut set = zeroed();
        libc::sigemptyset(&mut set);
        signals.into_iter().for_each(|signal| _ = libc::sigaddset(&mut set, signal));
        set
    }
}

/// `meanwhile` gets the program's process id.
pub fn run(command: &mut Command, mut meanwhile: impl FnMut(u32)) -> Result<ExitStatus> {
    let (awaited, mut former) = (set_of(PASSED_ON.into_iter().chain([libc::SIGCHLD])), set_of([]));
    // SAFETY: the child makes only system calls before `exec`.
    unsafe {
        libc::sigprocmask(libc::SIG_BLOCK, &awaited, &mut former);
        // If our caller ignores it, there would be no status to wait for.
        let on_child = libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        command.pre_exec(move || {
            libc::signal(libc::SIGCHLD, on_child);
            libc::sigprocmask(libc::SIG_SETMASK, &former, null_mut());
            // That one cannot be caught and passed on.
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
    }
    let name = command.get_program().display().to_string();
    let (mut child, mut pause) =
        (command.spawn().map_err(|error| Unstarted(name, error))?, PAUSES[0]);
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        // SAFETY: the child is not reaped, so its id is still its own.
        unsafe {
            let mut sent: libc::siginfo_t = zeroed();
            let signal = libc::sigtimedwait(
                &awaited,
                &mut sent,
                &libc::timespec { tv_sec: 0, tv_nsec: pause },
            );
            // A key at the terminal signals the whole group, so the program has that one already.
            let is_from_key =
                sent.si_code == libc::SI_KERNEL && [libc::SIGINT, libc::SIGQUIT].contains(&signal);
            if PASSED_ON.contains(&signal) && !is_from_key {
                libc::kill(child.id() as i32, signal);
            }
        }
        pause = (pause + pause / 4).min(PAUSES[1]);
        meanwhile(child.id());
    };
    Ok(status)
}

/// Ends with the same code, or by the same signal.
pub fn exit_like(status: ExitStatus) -> ! {
    if let Some(signal) = status.signal() {
        // SAFETY: the process is about to end. Its own core would overwrite the program's.
        unsafe {
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
            libc::signal(signal, libc::SIG_DFL);
            libc::sigprocmask(libc::SIG_UNBLOCK, &set_of([signal]), null_mut());
            libc::raise(signal);
        }
    }
    process::exit(status.code().unwrap_or(crate::FAILED))
}
