//! Opens the gate of each semaphore wait when its signal has ended, on a thread of our own.
//!
//! The signal's callback cannot set the gate's user event, because rusticl holds the event's lock during a callback.
//! Nor does a callback reliably report a failure: PoCL gives it `CL_COMPLETE` and only the query an error, Intel's
//! runtime does the opposite, and rusticl 22.3 does not call back at all. So the thread also polls.

use crate::event::{Event, Gate};
use clbind::sys::{CL_COMPLETE, CL_OUT_OF_RESOURCES, cl_int};
use std::{
    collections::HashMap,
    sync::{Arc, Condvar, Mutex, MutexGuard},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

/// How often the signals are polled, to find those that have failed without a callback.
const POLL: Duration = Duration::from_millis(50);
/// How long `stop` waits for the thread. It needs a limit, since the program may exit from a callback that runs on that
/// thread.
const MAX_WAIT_AT_END: Duration = Duration::from_secs(1);

/// The thread that opens gates, and its list of work. The thread starts on demand.
#[derive(Default)]
pub struct GateThread {
    state: Mutex<ThreadState>,
    changed: Condvar,
}

/// What the thread shares with its callers, under one lock.
#[derive(Default)]
struct ThreadState {
    /// The signals that have not ended, each with its gate and under a number that is never reused.
    pending: HashMap<u64, (Arc<Event>, Gate)>,
    next_number: u64,
    /// The numbers of the signals that have ended, each with the status that was reported.
    ended: Vec<(u64, cl_int)>,
    /// The last thread that was started. It runs only while there is work.
    thread: Option<JoinHandle<()>>,
    is_running: bool,
    is_stopping: bool,
}

impl GateThread {
    fn state(&self) -> MutexGuard<'_, ThreadState> {
        self.state.lock().unwrap()
    }

    /// Opens `gate` when `signal` completes, and fails it if that fails.
    pub fn add(&'static self, signal: Arc<Event>, gate: Gate) {
        let mut state = self.state();
        let number = state.next_number;
        state.next_number += 1;
        state.pending.insert(number, (signal.clone(), gate));
        // This also unlocks, since the driver may call back at once.
        self.wake(state);
        if signal.on_end(move |status| self.report(number, status)).is_err() {
            self.report(number, CL_OUT_OF_RESOURCES);
        }
    }

    fn report(&'static self, number: u64, status: cl_int) {
        let mut state = self.state();
        state.ended.push((number, status));
        self.wake(state);
    }

    fn wake(&'static self, mut state: MutexGuard<'_, ThreadState>) {
        if !state.is_running {
            state.thread = Some(thread::spawn(|| self.run()));
            state.is_running = true;
        }
        self.changed.notify_one();
    }

    /// The thread's loop. It holds no lock while it calls the driver, which may call back into the program.
    fn run(&'static self) {
        let mut next_poll = Instant::now() + POLL;
        loop {
            let is_idle = |state: &mut ThreadState| {
                state.ended.is_empty() && !state.pending.is_empty() && !state.is_stopping
            };
            let time_left = next_poll.saturating_duration_since(Instant::now());
            let (mut state, _) =
                self.changed.wait_timeout_while(self.state(), time_left, is_idle).unwrap();
            if let Some((number, reported)) = state.ended.pop() {
                let entry = state.pending.remove(&number);
                drop(state);
                entry.into_iter().for_each(|(signal, gate)| open(signal, gate, reported));
            } else if state.pending.is_empty() || state.is_stopping {
                (state.is_running, state.is_stopping) = (false, false);
                return;
            } else {
                drop(state);
                self.poll();
                next_poll = Instant::now() + POLL;
            }
        }
    }

    fn poll(&'static self) {
        let pending = Vec::from_iter(
            self.state().pending.iter().map(|(number, (signal, _))| (*number, signal.clone())),
        );
        for (number, signal) in pending {
            if let failure @ ..CL_COMPLETE = signal.status() {
                self.report(number, failure);
            }
        }
    }

    /// Lets the thread open the gates whose signals have ended, and waits for it to exit. It must not be inside the
    /// driver when that is unloaded.
    pub fn stop(&self) {
        let deadline = Instant::now() + MAX_WAIT_AT_END;
        while Instant::now() < deadline {
            // After a `fork` the lock may be held by a thread that this process does not have.
            if let Ok(mut state) = self.state.try_lock() {
                if state.thread.as_ref().is_none_or(JoinHandle::is_finished) {
                    return;
                }
                state.is_stopping = state.is_running;
                self.changed.notify_one();
            }
            thread::sleep(Duration::from_millis(1));
        }
    }
}

fn open(signal: Arc<Event>, gate: Gate, reported: cl_int) {
    let status = reported.min(signal.status()).min(CL_COMPLETE);
    // Once the gate is open the program may exit.
    drop(signal);
    gate.end(status);
}
