//! What the profiler keeps: the queues, and the commands that are not yet timed.

use clbind::{core_api, layer::Next, sys::*};
use clbind_observe::{
    Object, Observer,
    process::{self, PerProcess},
};
use clbind_report::{
    journal::{Details, Record, Writer},
    settings::{ProfileSettings, Settings},
};
use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    path::PathBuf,
    sync::{Arc, MutexGuard},
};

pub const EVENT: &str = "cl_event";

/// The layer that times calls and commands.
pub struct Profiler {
    /// It supplies kernels' names, and tells when a queue has been released. For speed it does not track events.
    pub observer: Observer,
    pub cl: core_api::Functions,
    /// Where the journal's files go.
    pub folder: PathBuf,
    pub state: PerProcess<ProcessState>,
}

/// The profiler's mutable state in one process. No OpenCL call may be made while it is locked, since a driver may call
/// back into the program.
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

/// What the profiler knows of a command queue.
#[derive(Clone)]
pub struct QueueState {
    pub number: u32,
    pub is_in_order: bool,
    /// Whether we have enabled profiling although the program did not ask for it.
    pub has_hidden_profiling: bool,
    /// The driver's reply to `CL_QUEUE_PROPERTIES_ARRAY` for the program's own properties, if we have changed them.
    pub list: Option<Vec<u64>>,
}

/// The queues that the program has created. An entry stays until the driver reuses its handle, since the queue's events
/// may be queried after its release.
#[derive(Default)]
pub struct Queues {
    pub by_handle: BTreeMap<u64, QueueState>,
    /// How many have been created.
    pub count: u32,
}

pub fn key(queue: cl_command_queue) -> u64 {
    queue.as_raw().addr() as u64
}

/// What an enqueued command does: it runs a kernel, or it works on memory.
pub enum Work {
    Kernel(Arc<Object>, Details),
    Transfer { command: &'static str, bytes: u64 },
}

/// An enqueued command whose times on the device have not been read yet.
pub struct PendingCommand {
    /// We have one reference to it.
    pub event: cl_event,
    /// Whether the program has the event too.
    pub is_shared: bool,
    /// Whether its queue runs commands in order.
    pub is_in_order: bool,
    pub work: Work,
    /// The record of the call that enqueued it.
    pub record: Record,
}

/// All commands that are still to be timed.
#[derive(Default)]
pub struct PendingCommands {
    /// Each queue's commands, oldest first.
    pub by_queue: BTreeMap<u64, VecDeque<PendingCommand>>,
    /// The addresses of the events that the program has too. Their reference counts include one of ours.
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
