//! What the profiler keeps: the queues, and the commands that are not yet timed.

use clbind::{core_api, layer::Next, sys::*};
use clbind_observe::{
    Object, Observer,
    process::{self, PerProcess},
};
use clbind_report::{
    journal::{Record, Writer},
    settings::{self, Settings},
};
use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    path::PathBuf,
    sync::{Arc, MutexGuard},
};

pub const EVENT: &str = "cl_event";

/// The state of the layer.
pub struct Profile {
    /// It is shown what names kernels and ends queues, and never an event.
    pub observer: Observer,
    pub cl: core_api::Functions,
    pub folder: PathBuf,
    pub state: PerProcess<State>,
}

/// No call may be made while this is locked: a driver may call back into the program.
pub struct State {
    pub journal: Writer,
    pub queues: Queues,
    pub runs: Runs,
}

impl Profile {
    pub fn new(next: &Next) -> Self {
        let settings = process::uncancelled(Settings::<settings::Profile>::take_up);
        let settings = settings.expect("only `clbind profile` can use this layer");
        let (observer, cl) = (Observer::new(next), core_api::Functions::new(&next.library()));
        Self { observer, cl, folder: settings.folder, state: PerProcess::default() }
    }

    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock(|| State {
            journal: Writer::new(&self.folder),
            queues: Queues::default(),
            runs: Runs::default(),
        })
    }
}

#[derive(Clone)]
pub struct Queue {
    pub number: u32,
    pub is_in_order: bool,
    /// Whether it profiles for us alone.
    pub is_disguised: bool,
    /// What the driver would have reported as its list of properties, if it has got another.
    pub list: Option<Vec<u64>>,
}

/// An entry outlasts its queue, whose events may still be asked, until the driver uses the handle again.
#[derive(Default)]
pub struct Queues {
    pub by_handle: BTreeMap<u64, Queue>,
    pub count: u32,
}

pub fn key(queue: cl_command_queue) -> u64 {
    queue.as_raw().addr() as u64
}

pub enum Work {
    Kernel(Arc<Object>),
    Transfer { command: &'static str, bytes: u64 },
}

pub struct Run {
    /// We have one reference to it.
    pub event: cl_event,
    /// Whether the program has the event too.
    pub is_shared: bool,
    pub is_in_order: bool,
    pub work: Work,
    pub record: Record,
}

#[derive(Default)]
pub struct Runs {
    pub by_queue: BTreeMap<u64, VecDeque<Run>>,
    pub shared: BTreeSet<usize>,
}

impl Runs {
    pub fn is_shared(&self, event: cl_event) -> bool {
        self.shared.contains(&event.as_raw().addr())
    }

    pub fn take_oldest(&mut self, queue: u64) -> Option<Run> {
        let run = self.by_queue.get_mut(&queue)?.pop_front();
        if run.is_none() {
            self.by_queue.remove(&queue);
        }
        run
    }
}
