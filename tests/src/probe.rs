//! Counts how often a closure is called, and how often it is dropped.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

/// How often a probe has been called, and how often dropped.
#[derive(Clone, Default)]
pub struct Counts(Arc<[AtomicUsize; 2]>);

/// What the closure owns.
pub struct Probe(Counts);

pub fn probe() -> (Probe, Counts) {
    let counts = Counts::default();
    (Probe(counts.clone()), counts)
}

impl Probe {
    pub fn call(&self) {
        self.0.0[0].fetch_add(1, SeqCst);
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        self.0.0[1].fetch_add(1, SeqCst);
    }
}

impl Counts {
    /// The calls and the drops so far.
    pub fn now(&self) -> [usize; 2] {
        [0, 1].map(|at| self.0[at].load(SeqCst))
    }

    /// The same once it is dropped, which a driver may do later on another thread; or after a minute.
    pub fn when_dropped(&self) -> [usize; 2] {
        for _ in (0..6000).take_while(|_| self.now()[1] == 0) {
            std::thread::sleep(Duration::from_millis(10));
        }
        self.now()
    }
}
