//! What is recorded for a queue, and the checks of queues and of the properties of new ones.

extern crate std;

use super::{
    checked::Checked,
    dependency::Dependency,
    error::{Reason, Result},
    object::Object,
    property_lists::Properties,
};
use crate::{core_api::info, owned::CommandQueueProperties, properties::Kind, sys};
use core::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// The state that is recorded for a queue.
pub(crate) struct QueueState {
    pub flags: sys::cl_command_queue_properties,
    /// Each command reads it while it is being enqueued, and a staged transfer has it to itself.
    enqueuing: RwLock<()>,
    /// How many commands have taken that lock.
    commands: AtomicUsize,
    /// The user events that its commands so far wait for.
    pub waits_for: Mutex<Option<Arc<Dependency>>>,
}

impl QueueState {
    #[inline]
    pub fn of(queue: &Object) -> &Self {
        queue.state_or(|| {
            let raw = sys::cl_command_queue::from_raw(queue.raw);
            // SAFETY: `queue` holds a reference to `raw`.
            let flags = unsafe { queue.core().get_command_queue_info(raw, info::QueueProperties) };
            let (enqueuing, commands, waits_for) = Default::default();
            Self { flags: flags.unwrap_or(0), enqueuing, commands, waits_for }
        })
    }

    /// Whether its events have their commands' times. The event of a staged transfer has only those of a piece.
    #[inline]
    pub fn is_profiling(&self) -> bool {
        self.flags & sys::CL_QUEUE_PROFILING_ENABLE != 0
    }

    /// Waits until no staged transfer is under way, and keeps one from beginning.
    #[inline]
    pub fn begin_command(&self) -> RwLockReadGuard<'_, ()> {
        let guard = self.enqueuing.read().unwrap_or_else(PoisonError::into_inner);
        self.commands.fetch_add(1, SeqCst);
        guard
    }

    #[inline]
    pub fn command_count(&self) -> usize {
        self.commands.load(SeqCst)
    }

    /// Keeps all other commands out, if there have been exactly `count` and none is still being enqueued.
    #[inline]
    pub fn lock_after(&self, count: usize) -> Option<RwLockWriteGuard<'_, ()>> {
        self.enqueuing.try_write().ok().filter(|_| self.command_count() == count)
    }
}

impl Checked<'_> {
    /// Refuses a queue for which only kernels enqueue. NVIDIA's driver crashes on one.
    #[inline]
    pub fn on_host(&self, argument: &'static str, queue: &Object) -> Result<()> {
        let is_on_host = QueueState::of(queue).flags & sys::CL_QUEUE_ON_DEVICE == 0;
        self.require(is_on_host, argument, Reason::OnDevice)
    }

    /// The flags that a new queue gets. Where a driver's out-of-order queues crash, it runs in order, as any queue may.
    #[inline]
    pub fn queue_flags(&self, asked: CommandQueueProperties) -> CommandQueueProperties {
        let is_on_host = asked.as_raw() & sys::CL_QUEUE_ON_DEVICE == 0;
        match is_on_host && self.source.shared.faults.out_of_order_queue_crashes {
            true => asked - CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE,
            false => asked,
        }
    }

    /// A copy of a property list whose flags have been through `queue_flags`.
    pub fn queue_properties<K: Kind<Word = u64>>(&self, asked: &Properties<K>) -> Properties<K> {
        let key = sys::CL_QUEUE_PROPERTIES.into();
        let Some(pair) = asked.as_words().chunks_exact(2).find(|pair| pair[0] == key) else {
            return asked.clone();
        };
        let flags = self.queue_flags(CommandQueueProperties::from_raw(pair[1]));
        let mut list = asked.clone();
        list.words = list.words.with(key, flags.as_raw());
        list
    }
}
