//! Pairs a semaphore's signals with its waits, in the order in which they are enqueued.

use crate::event::{Event, Gate};
use clbind::sys::CL_COMPLETE;
use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

#[derive(Default)]
pub struct Pairing(Mutex<Commands>);

/// At least one of the first two is empty.
#[derive(Default)]
struct Commands {
    signals: VecDeque<Arc<Event>>,
    waits: VecDeque<(Arc<Event>, Gate)>,
    /// A signal and its wait, at least until that has ended.
    pairs: VecDeque<[Arc<Event>; 2]>,
}

impl Pairing {
    pub fn add_signal(&self, signal: Arc<Event>) {
        self.add(|commands| commands.signals.push_back(signal));
    }

    /// `wait` is held up by `gate`.
    pub fn add_wait(&self, wait: Arc<Event>, gate: Gate) {
        self.add(|commands| commands.waits.push_back((wait, gate)));
    }

    fn add(&self, push: impl FnOnce(&mut Commands)) {
        let mut commands = self.0.lock().unwrap();
        push(&mut commands);
        while commands.pairs.front().is_some_and(|[_, wait]| wait.status() <= CL_COMPLETE) {
            commands.pairs.pop_front();
        }
        let Some(signal) = commands.signals.front().cloned() else { return };
        let Some((wait, gate)) = commands.waits.pop_front() else { return };
        commands.signals.pop_front();
        commands.pairs.push_back([signal.clone(), wait]);
        // Opening a gate can run the program's callbacks, which may use this semaphore.
        drop(commands);
        signal.then_open(gate);
    }

    /// Whether a signal has completed, and its wait has not.
    pub fn is_signalled(&self) -> bool {
        let commands = self.0.lock().unwrap();
        let unconsumed = commands.pairs.iter().filter(|[_, wait]| wait.status() > CL_COMPLETE);
        unconsumed
            .map(|[signal, _]| signal)
            .chain(&commands.signals)
            .any(|signal| signal.status() == CL_COMPLETE)
    }
}
