//! Makes an in-order queue, and checks queues and the properties of new ones.

// Calls: Queue::create, Queue::info

extern crate std;

use super::{
    checked::Checked,
    dependency::Dependency,
    error::{Reason, Result},
    object::Object,
    property_lists::Properties,
};
use crate::{
    core_api::info,
    owned::{CommandQueueProperties, Context, Device, Queue},
    properties::Kind,
    sys,
};
use std::sync::{Arc, Mutex};

/// The state that is recorded for a queue.
pub(crate) struct QueueState {
    is_on_device: bool,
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
            let is_on_device = flags.is_ok_and(|flags| flags & sys::CL_QUEUE_ON_DEVICE != 0);
            Self { is_on_device, waits_for: Mutex::default() }
        })
    }
}

impl Queue {
    /// A queue that runs its commands in order. [`create`](Self::create) makes other kinds.
    #[inline]
    pub fn new(context: &Context, device: &Device) -> Result<Self> {
        Self::create(context, device, CommandQueueProperties::empty())
    }
}

impl Checked<'_> {
    /// Refuses a queue for which only kernels enqueue. NVIDIA's driver crashes on one.
    #[inline]
    pub fn on_host(&self, argument: &'static str, queue: &Queue) -> Result<()> {
        self.require(!QueueState::of(&queue.0).is_on_device, argument, Reason::OnDevice)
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
        let pair = asked.as_words().chunks_exact(2).find(|pair| pair[0] == key);
        let flags = pair.map(|pair| self.queue_flags(CommandQueueProperties::from_raw(pair[1])));
        flags
            .into_iter()
            .fold(asked.clone(), |list, flags| list.change(|words| words.with(key, flags.as_raw())))
    }
}
