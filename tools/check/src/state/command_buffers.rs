//! What the checker knows of a command buffer.

use super::{
    attachments::Attachment, clock::Clock, history::RecordedAccess, memory::MemoryAccess,
    queues::QueueState, watched::KernelMemory,
};
use std::{collections::BTreeMap, sync::Mutex};

/// A command buffer's queues and the commands that it has recorded.
pub struct CommandBufferState {
    /// The device of each queue that it was made for.
    pub devices: Vec<u64>,
    /// The order among its own commands, as if it were a queue.
    pub order: QueueState,
    pub recorded: Mutex<Recorded>,
}

/// What changes while a command buffer records.
#[derive(Default)]
pub struct Recorded {
    pub is_finalized: bool,
    /// Each sync point, with all commands that have ended once it is reached.
    pub sync_points: BTreeMap<u64, Clock>,
    pub accesses: Vec<(MemoryAccess, RecordedAccess)>,
    /// The arguments of its kernels that have red zones.
    pub kernel_memory: Vec<KernelMemory>,
    /// Whether its commands may touch host memory, or memory that we do not know of.
    pub is_opaque: bool,
}

impl Attachment for CommandBufferState {}
