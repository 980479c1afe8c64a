//! Pairs a semaphore's signals with its waits, in the order in which they are enqueued.

use crate::event::{Event, Gate};
use clbind::sys::CL_COMPLETE;
use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard},
};

/// The signals and waits that are enqueued for one semaphore. The driver is never called under this lock, since it may
/// hold a lock of its own in a callback that uses the semaphore.
#[derive(Default)]
pub struct Pairing(Mutex<Commands>);

/// The unpaired signals and waits, and the pairs. They are paired as soon as possible, so `signals` or `waits` is
/// always empty.
#[derive(Default)]
struct Commands {
    signals: VecDeque<Arc<Event>>,
    waits: VecDeque<(Arc<Event>, Gate)>,
    /// A pair is kept at least until its wait has ended, to answer `CL_SEMAPHORE_PAYLOAD_KHR`.
    pairs: VecDeque<Pair>,
}

/// The events of a signal and of the wait that consumes it.
#[derive(Clone)]
struct Pair {
    signal: Arc<Event>,
    wait: Arc<Event>,
}

/// A signal, and the gate that it is to open.
pub type SignalAndGate = (Arc<Event>, Gate);

impl Pairing {
    fn commands(&self) -> MutexGuard<'_, Commands> {
        self.0.lock().unwrap()
    }

    /// Adds a signal. If a wait is unpaired, returns the signal with that wait's gate.
    pub fn add_signal(&self, signal: Arc<Event>) -> Option<SignalAndGate> {
        self.add(|commands| commands.signals.push_back(signal))
    }

    /// Adds a wait that `gate` holds up. If a signal is unpaired, returns that signal with the gate.
    pub fn add_wait(&self, wait: Arc<Event>, gate: Gate) -> Option<SignalAndGate> {
        self.add(|commands| commands.waits.push_back((wait, gate)))
    }

    fn add(&self, push: impl FnOnce(&mut Commands)) -> Option<SignalAndGate> {
        self.forget_ended();
        let mut commands = self.commands();
        push(&mut commands);
        let signal = commands.signals.front()?.clone();
        let (wait, gate) = commands.waits.pop_front()?;
        commands.signals.pop_front();
        commands.pairs.push_back(Pair { signal: signal.clone(), wait });
        Some((signal, gate))
    }

    fn forget_ended(&self) {
        let oldest = || self.commands().pairs.front().cloned();
        while let Some(ended) = oldest().filter(|pair| pair.wait.status() <= CL_COMPLETE) {
            // `ended` has the last references, and lets them go after the lock.
            let pairs = &mut self.commands().pairs;
            if pairs.front().is_some_and(|pair| Arc::ptr_eq(&pair.wait, &ended.wait)) {
                pairs.pop_front();
            }
        }
    }

    /// Whether a signal has completed, and its wait has not.
    pub fn is_signalled(&self) -> bool {
        let (pairs, signals) = {
            let commands = self.commands();
            (commands.pairs.clone(), commands.signals.clone())
        };
        let unconsumed = pairs.iter().filter(|pair| pair.wait.status() > CL_COMPLETE);
        unconsumed
            .map(|pair| &pair.signal)
            .chain(&signals)
            .any(|signal| signal.status() == CL_COMPLETE)
    }
}
