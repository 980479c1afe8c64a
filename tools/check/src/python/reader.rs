//! A thread that reads the Python frames of a caller that has released the global interpreter lock (GIL).
//!
//! Bindings often release it round an OpenCL call. The caller must not wait for it, since its holder may be waiting for
//! a lock that the caller has. So this thread takes it, and the caller gives up if that takes long.

use super::interpreter::{Interpreter, Pointer};
use crate::state::{locks::locked, threads};
use clbind_observe::process::PerProcess;
use clbind_report::frames::Frame;
use std::{
    mem::{self, ManuallyDrop, transmute_copy, zeroed},
    ptr::{null, null_mut, with_exposed_provenance_mut},
    sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

/// How long the caller waits. A running thread hands the GIL over after 5 ms.
const PATIENCE: Duration = Duration::from_millis(250);
/// How long a reader waits for another request, since starting a thread takes longer than reading.
const IDLE: Duration = Duration::from_millis(50);
/// How long either side polls before it sleeps, since waking takes longer than reading too.
const POLLING: Duration = Duration::from_micros(200);

/// What a reading thread shares with its callers, which it serves one at a time.
struct Reader {
    python: &'static Interpreter,
    state: Mutex<State>,
    changed: Condvar,
}

/// How far a reader is with a request.
enum State {
    Idle,
    /// A caller waits. This is the address of its thread state.
    Asked(usize),
    Answered(Vec<Frame>),
    /// The reader has been idle for long, or a caller has given up on it.
    Ended,
}

/// The frames of the current thread, whose state is `own`. There are none if the GIL stays taken.
pub fn ask(python: &'static Interpreter, own: Pointer) -> Vec<Frame> {
    let Some(reader) = Reader::given(python, own.expose_provenance()) else { return Vec::new() };
    let mut state = reader.wait_while(PATIENCE, |state| matches!(state, State::Asked(_)));
    let (next, frames) = match &mut *state {
        State::Answered(frames) => (State::Idle, mem::take(frames)),
        _ => (State::Ended, Vec::new()),
    };
    *state = next;
    frames
}

impl Reader {
    /// Gives a request to the latest reader if that is idle, and otherwise to a new one.
    fn given(python: &'static Interpreter, thread: usize) -> Option<Arc<Self>> {
        static LATEST: LazyLock<PerProcess<Option<Arc<Reader>>>> =
            LazyLock::new(PerProcess::default);
        let mut latest = LATEST.lock(|| None);
        if let Some(reader) = &*latest
            && let state @ State::Idle = &mut *locked(&reader.state)
        {
            *state = State::Asked(thread);
            reader.changed.notify_all();
            return Some(reader.clone());
        }
        *latest = Self { python, state: Mutex::new(State::Asked(thread)), changed: Condvar::new() }
            .start();
        latest.clone()
    }

    /// Starts its thread. One of `std` would abort the process if `take_gil` ended it.
    fn start(self) -> Option<Arc<Self>> {
        let reader = Arc::new(self);
        let shared = Arc::into_raw(reader.clone());
        // SAFETY: `serve` is called as a C function, and takes the reference in `shared` over.
        unsafe {
            let (mut thread, start) = (zeroed(), transmute_copy(&(serve as *const ())));
            if libc::pthread_create(&mut thread, null(), start, shared.cast_mut().cast()) != 0 {
                drop(Arc::from_raw(shared));
                return None;
            }
            libc::pthread_detach(thread);
        }
        Some(reader)
    }

    fn wait_while(&self, limit: Duration, holds: fn(&State) -> bool) -> MutexGuard<'_, State> {
        let start = Instant::now();
        // Waiting for the lock would put this thread to sleep while the other reads frames.
        let may_hold = || self.state.try_lock().ok().is_none_or(|state| holds(&state));
        while start.elapsed() < POLLING && may_hold() {
            thread::yield_now();
        }
        let waited =
            self.changed.wait_timeout_while(locked(&self.state), limit, |state| holds(state));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    /// Waits for a request, and returns whether one has come.
    fn is_asked(&self) -> bool {
        loop {
            let mut state =
                self.wait_while(IDLE, |state| matches!(state, State::Idle | State::Answered(_)));
            match *state {
                State::Asked(_) => return true,
                // Its caller has yet to take the answer.
                State::Answered(_) => {}
                State::Idle | State::Ended => {
                    *state = State::Ended;
                    return false;
                }
            }
        }
    }

    fn answer(&self) {
        // SAFETY: the frames are read with the GIL. Their thread cannot go on, and so stays alive, while we hold the
        // state's lock.
        unsafe {
            let gil = (self.python.take_gil)();
            let mut state = locked(&self.state);
            if let State::Asked(thread) = *state {
                *state = State::Answered(self.python.frames(with_exposed_provenance_mut(thread)));
            }
            drop(state);
            (self.python.release_gil)(gil);
        }
        self.changed.notify_all();
    }
}

/// The body of a reader's thread.
///
/// # Safety
///
/// `reader` must come from `Arc::into_raw`.
unsafe extern "C-unwind" fn serve(reader: *const Reader) -> Pointer {
    threads::mark_as_ours();
    // SAFETY: the caller ensures the pointer's origin. Nothing needs dropping while `take_gil` may unwind.
    let reader = ManuallyDrop::new(unsafe { Arc::from_raw(reader) });
    while reader.is_asked() {
        reader.answer();
    }
    drop(ManuallyDrop::into_inner(reader));
    null_mut()
}
