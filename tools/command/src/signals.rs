//! Forwards the signals that the command gets to the program, unless the program has received them too.

use std::{
    io::{self, Read, Write},
    mem::zeroed,
    os::unix::{net::UnixStream, process::CommandExt},
    process::{self, Command},
    ptr::null_mut,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::Duration,
};

/// The signals of job control. They are not forwarded: they must act on the command itself, and they reach the whole
/// process group anyway.
const STOPPING: [i32; 4] = [libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU, libc::SIGCONT];

/// The disposition of `SIGPIPE` that we inherited, which the program must get too. Rust's runtime changes it before
/// `main`.
static ON_PIPE: AtomicUsize = AtomicUsize::new(libc::SIG_DFL);

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = {
    extern "C" fn note() {
        // SAFETY: it installs no handler, and Rust's runtime is about to ignore the signal too.
        ON_PIPE.store(unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) }, Relaxed);
    }
    note
};

pub fn set_of(signals: impl IntoIterator<Item = i32>) -> libc::sigset_t {
    // SAFETY: zeros are a valid `sigset_t`, and both functions write only to the set.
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
    // SAFETY: zeros are a valid `siginfo_t`, and the call writes only to `sent`.
    unsafe {
        let mut sent = zeroed();
        (libc::sigtimedwait(set, &mut sent, &pause) > 0).then_some(sent)
    }
}

/// Receives the command's signals, and forwards them to the program.
pub struct SignalRelay {
    awaited: libc::sigset_t,
    /// A socket to the witness, which is a second process of ours in the same process group. A signal does not say
    /// whether it was sent to the whole group, so we ask the witness whether it got the signal too.
    witness: UnixStream,
    witness_id: i32,
}

impl SignalRelay {
    /// Blocks the signals and starts the witness. `command` will start with the signal mask and dispositions that we
    /// inherited. This process must have only one thread.
    pub fn new(command: &mut Command) -> io::Result<Self> {
        let awaited = set_of((1..=libc::SIGRTMAX()).filter(|signal| !STOPPING.contains(signal)));
        let ((witness, theirs), mut former) = (UnixStream::pair()?, set_of([]));
        // SAFETY: there is no other thread, and the program's process makes only system calls before `exec`.
        let witness_id = unsafe {
            libc::sigprocmask(libc::SIG_BLOCK, &awaited, &mut former);
            // If `SIGCHLD` stayed ignored, there would be no exit status to wait for.
            let on_child = libc::signal(libc::SIGCHLD, libc::SIG_DFL);
            command.pre_exec(move || {
                libc::signal(libc::SIGCHLD, on_child);
                libc::signal(libc::SIGPIPE, ON_PIPE.load(Relaxed));
                libc::sigprocmask(libc::SIG_SETMASK, &former, null_mut());
                // `SIGKILL` cannot be caught and forwarded, so the kernel sends it when we die.
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            });
            match libc::fork() {
                -1 => return Err(io::Error::last_os_error()),
                0 => {
                    drop(witness);
                    // With our name, a signal sent by name would reach it, and look like one to the group.
                    libc::prctl(libc::PR_SET_NAME, c"signal-witness".as_ptr());
                    _ = run_witness(theirs);
                    libc::_exit(0)
                }
                id => id,
            }
        };
        Ok(Self { awaited, witness, witness_id })
    }

    /// Waits at most `pause` for a signal, and forwards it. `program` must not have been reaped, so that the id is
    /// still its own.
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

/// The witness's loop: it answers whether it has a signal pending, until the command ends. Linux signals a group's
/// newest members first, so the witness has a signal before the command can ask.
fn run_witness(mut command: UnixStream) -> io::Result<()> {
    let mut signal = [0];
    loop {
        command.read_exact(&mut signal)?;
        let has_it = take_signal(&set_of([signal[0].into()]), Duration::ZERO).is_some();
        command.write_all(&[has_it.into()])?;
    }
}
