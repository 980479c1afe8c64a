//! Passes the signals that the command gets on to the program, unless that has them already.

use std::{
    io::{self, Read, Write},
    mem::zeroed,
    os::unix::{net::UnixStream, process::CommandExt},
    process::{self, Command},
    ptr::null_mut,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::Duration,
};

/// These act on the command itself. They reach the whole group anyway.
const STOPPING: [i32; 4] = [libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU, libc::SIGCONT];

/// What our caller does on `SIGPIPE`. Rust's runtime changes that before `main`.
static ON_PIPE: AtomicUsize = AtomicUsize::new(libc::SIG_DFL);

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = {
    extern "C" fn note() {
        // SAFETY: the runtime is about to ignore the signal too.
        ON_PIPE.store(unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) }, Relaxed);
    }
    note
};

pub fn set_of(signals: impl IntoIterator<Item = i32>) -> libc::sigset_t {
    // SAFETY: both functions write only to the set.
    unsafe {
        let mut set = zeroed();
        libc::sigemptyset(&mut set);
        signals.into_iter().for_each(|signal| _ = libc::sigaddset(&mut set, signal));
        set
    }
}

/// Takes a pending signal of `set`, and waits less than a second for one.
fn take_signal(set: &libc::sigset_t, pause: Duration) -> Option<libc::siginfo_t> {
    let pause = libc::timespec { tv_sec: 0, tv_nsec: pause.subsec_nanos().into() };
    // SAFETY: it writes only to `sent`.
    unsafe {
        let mut sent = zeroed();
        (libc::sigtimedwait(set, &mut sent, &pause) > 0).then_some(sent)
    }
}

pub struct SignalRelay {
    awaited: libc::sigset_t,
    /// Nothing in a signal tells whether it was sent to the whole process group. So a second process of ours is in
    /// the group, and this asks it whether it has the signal too.
    witness: UnixStream,
    witness_id: i32,
}

impl SignalRelay {
    /// Blocks the signals, and has `command` start with those of our caller. The process must have one thread.
    pub fn new(command: &mut Command) -> io::Result<Self> {
        let awaited = set_of((1..=libc::SIGRTMAX()).filter(|signal| !STOPPING.contains(signal)));
        let ((witness, theirs), mut former) = (UnixStream::pair()?, set_of([]));
        // SAFETY: there is no other thread, and the program's process makes only system calls before `exec`.
        let witness_id = unsafe {
            libc::sigprocmask(libc::SIG_BLOCK, &awaited, &mut former);
            // If our caller ignores it, there would be no status to wait for.
            let on_child = libc::signal(libc::SIGCHLD, libc::SIG_DFL);
            command.pre_exec(move || {
                libc::signal(libc::SIGCHLD, on_child);
                libc::signal(libc::SIGPIPE, ON_PIPE.load(Relaxed));
                libc::sigprocmask(libc::SIG_SETMASK, &former, null_mut());
                // That one cannot be caught and passed on.
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            });
            match libc::fork() {
                -1 => return Err(io::Error::last_os_error()),
                0 => {
                    drop(witness);
                    // A signal to all processes of our name is not one to the group.
                    libc::prctl(libc::PR_SET_NAME, c"signal-witness".as_ptr());
                    _ = run_witness(theirs);
                    libc::_exit(0)
                }
                id => id,
            }
        };
        Ok(Self { awaited, witness, witness_id })
    }

    /// Waits for a signal for at most `pause`. `program` must not have been reaped, so that the id is still its own.
    pub fn pass_on(&mut self, program: u32, pause: Duration) {
        let Some(sent) = take_signal(&self.awaited, pause) else { return };
        let (signal, program) = (sent.si_signo, program as i32);
        // SAFETY: these only read the signal's record, and send a signal.
        unsafe {
            let is_ours = signal == libc::SIGCHLD || sent.si_pid() as u32 == process::id();
            if is_ours
                || (self.was_sent_to_group(signal) && libc::getpgid(program) == libc::getpgrp())
            {
                return;
            }
            match sent.si_code {
                libc::SI_QUEUE => libc::sigqueue(program, signal, sent.si_value()),
                _ => libc::kill(program, signal),
            };
        }
    }

    fn was_sent_to_group(&mut self, signal: i32) -> bool {
        let mut byte = [signal as u8];
        self.witness.write_all(&byte).and_then(|()| self.witness.read_exact(&mut byte)).is_ok()
            && byte == [1]
    }
}

impl Drop for SignalRelay {
    fn drop(&mut self) {
        // SAFETY: the witness is our child, and has not been reaped.
        unsafe {
            libc::kill(self.witness_id, libc::SIGKILL);
            libc::waitpid(self.witness_id, null_mut(), 0);
        }
    }
}

/// The witness's life, which ends with the command's. Linux signals a group's newest members first, so the witness
/// has a signal before the command can ask.
fn run_witness(mut command: UnixStream) -> io::Result<()> {
    let mut signal = [0];
    loop {
        command.read_exact(&mut signal)?;
        let has_it = take_signal(&set_of([signal[0].into()]), Duration::ZERO).is_some();
        command.write_all(&[has_it.into()])?;
    }
}
