//! What the profiler keeps: the queues, and the commands that are not yet timed.

use clbind::{core_api, layer::Next, sys::*};
use clbind_observe::{
    Object, Observer,
    process::{self, PerProcess},
};
use clbind_report::{
    journal::{Record, Writer},
    settings::{ProfileSettings, Settings},
};
use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    path::PathBuf,
    sync::{Arc, MutexGuard},
};

pub const EVENT: &str = "cl_event";

/// The state of the layer.
pub struct Profiler {
    /// It is shown what names kernels and ends queues, and never an event.
    pub observer: Observer,
    pub cl: core_api::Functions,
    pub folder: PathBuf,
    pub state: PerProcess<ProcessState>,
}

/// No call may be made while this is locked: a driver may call back into the program.
pub struct ProcessState {
    pub journal: Writer,
    pub queues: Queues,
    pub pending: PendingCommands,
}

impl Profiler {
    pub fn new(next: &Next) -> Self {
        let settings = process::without_cancellation(Settings::<ProfileSettings>::from_environment);
        let settings = settings.expect("only `clbind profile` can use this layer");
        let (observer, cl) = (Observer::new(next), core_api::Functions::new(&next.library()));
        Self { observer, cl, folder: settings.folder, state: PerProcess::default() }
    }

    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, ProcessState> {
        self.state.lock(|| ProcessState {
            journal: Writer::new(&self.folder),
            queues: Queues::default(),
            pending: PendingCommands::default(),
        })
    }
}

#[derive(Clone)]
pub struct QueueState {
    pub number: u32,
    pub is_in_order: bool,
    /// Whether it profiles for us alone.
    pub has_hidden_profiling: bool,
    /// What the driver would have reported as its list of properties, if it has got another.
    pub list: Option<Vec<u64>>,
}

/// An entry outlasts its queue, whose events may still be asked, until the driver uses the handle again.
#[derive(Default)]
pub struct Queues {
    pub by_handle: BTreeMap<u64, QueueState>,
    pub count: u32,
}

pub fn key(queue: cl_command_queue) -> u64 {
    queue.as_raw().addr() as u64
}

pub enum Work {
    Kernel(Arc<Object>),
    Transfer { command: &'static str, bytes: u64 },
}

pub struct PendingCommand {
    /// We have one reference to it.
    pub event: cl_event,
    /// Whether the program has the event too.
    pub is_shared: bool,
    pub is_in_order: bool,
    pub work: Work,
    pub record: Record,
}

#[derive(Default)]
pub struct PendingCommands {
    pub by_queue: BTreeMap<u64, VecDeque<PendingCommand>>,
    pub shared: BTreeSet<usize>,
}

impl PendingCommands {
    pub fn is_shared(&self, event: cl_event) -> bool {
        self.shared.contains(&event.as_raw().addr())
    }

    pub fn take_oldest(&mut self, queue: u64) -> Option<PendingCommand> {
        let pending = self.by_queue.get_mut(&queue)?.pop_front();
        if pending.is_none() {
            self.by_queue.remove(&queue);
        }
        pending
    }
}
