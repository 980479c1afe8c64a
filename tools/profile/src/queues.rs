//! Creates every queue with profiling enabled, and remembers which properties the program asked for.

use crate::state::{Profiler, QueueState, key};
use clbind::{core_api::info, sys::*};
use clbind_observe::memory;
use clbind_report::journal::{Details, Record, RecordKind};
use std::ptr::null_mut;

/// The most bytes that are read of a property list.
const LONGEST_LIST: usize = 512;

impl Profiler {
    /// Creates a queue whose properties are a bit field. `create` takes the properties and `errcode_ret`.
    ///
    /// # Safety
    ///
    /// `create` must return null or a new queue.
    pub unsafe fn create_with_bits(
        &self,
        bits: u64,
        status: *mut cl_int,
        create: impl Fn(u64, *mut cl_int) -> cl_command_queue,
    ) -> cl_command_queue {
        let ours =
            || can_be_changed(bits).then(|| create(bits | CL_QUEUE_PROFILING_ENABLE, null_mut()));
        // SAFETY: both queues come from `create`.
        unsafe { self.replace(create(bits, status), ours) }
    }

    /// The same for a queue whose properties are a list.
    ///
    /// # Safety
    ///
    /// `create` must return null or a new queue, and `list` must be null or meet the condition of `memory::readable`.
    pub unsafe fn create_with_list(
        &self,
        list: *const u64,
        status: *mut cl_int,
        create: impl Fn(*const u64, *mut cl_int) -> cl_command_queue,
    ) -> cl_command_queue {
        // SAFETY: the caller ensures this for `list`.
        let ours =
            || Some(create(with_profiling(&unsafe { read_list(list) }?)?.as_ptr(), null_mut()));
        // SAFETY: both queues come from `create`.
        unsafe { self.replace(create(list, status), ours) }
    }

    /// Replaces the queue that the program has `asked` for with `ours`, which profiles, if that can be created.
    ///
    /// Creating the program's queue first gives us the driver's own status, and its own reply for the list of
    /// properties, which differs between drivers.
    ///
    /// # Safety
    ///
    /// `asked` and the result of `ours` must each be null or a new queue, whose reference this takes over.
    unsafe fn replace(
        &self,
        asked: cl_command_queue,
        ours: impl FnOnce() -> Option<cl_command_queue>,
    ) -> cl_command_queue {
        if asked.is_null() {
            return asked;
        }
        let ours = ours().filter(|queue| !queue.is_null());
        let list = ours.and_then(|_| {
            // SAFETY: `asked` is not null, and has not been released yet.
            unsafe { self.cl.get_command_queue_info(asked, info::QueuePropertiesArray) }.ok()
        });
        if ours.is_some() {
            // SAFETY: we own the only reference to `asked`, and return `ours` in its place.
            _ = unsafe { self.cl.release_command_queue(asked) };
        }
        let queue = ours.unwrap_or(asked);
        // SAFETY: `queue` is the one that we have not released.
        let bits =
            unsafe { self.cl.get_command_queue_info(queue, info::QueueProperties) }.unwrap_or(0);
        // SAFETY: `queue` is the one that we have not released.
        let device = unsafe { self.cl.get_command_queue_info(queue, info::QueueDevice) };
        // SAFETY: the queue keeps its device alive.
        let (name, position) =
            device.and_then(|device| unsafe { self.identify(device) }).unwrap_or_default();
        let state = &mut *self.lock();
        state.queues.count += 1;
        let (number, is_in_order) =
            (state.queues.count, bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0);
        let own = QueueState { number, is_in_order, has_hidden_profiling: ours.is_some(), list };
        state.queues.by_handle.insert(key(queue), own);
        let record = Record { queue: number, ..Record::default() };
        let details = Details { device: position, ..Details::default() };
        state.journal.write_with(RecordKind::Queue, &name, &record, &details);
        queue
    }

    /// The name of a device and its position in its platform, which are the same in each process. A sub-device counts
    /// as the first.
    ///
    /// # Safety
    ///
    /// The device must be alive.
    unsafe fn identify(&self, device: cl_device_id) -> clbind::Result<(String, u64)> {
        // SAFETY: the device is alive, and so is its platform.
        unsafe {
            let platform = self.cl.get_device_info(device, info::DevicePlatform)?;
            let all = self.cl.get_device_ids(platform, CL_DEVICE_TYPE_ALL).unwrap_or_default();
            let position = all.iter().position(|own| *own == device).unwrap_or(0);
            Ok((self.cl.get_device_info(device, info::DeviceName)?, position as u64))
        }
    }
}

/// Whether profiling should be added to these properties. A queue on the device needs none, since the host enqueues
/// nothing to it.
fn can_be_changed(bits: u64) -> bool {
    bits & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE) == 0
}

/// Copies a property list with its final zero. It is empty for a null list, and None if it cannot be read.
///
/// # Safety
///
/// `list` must be null or meet the condition of `memory::readable`.
unsafe fn read_list(list: *const u64) -> Option<Vec<u64>> {
    if list.is_null() {
        return Some(Vec::new());
    }
    // SAFETY: the list is not null, so the caller ensures the condition of `readable`.
    let bytes = unsafe { memory::readable(list.expose_provenance() as u64, LONGEST_LIST) };
    let mut words: Vec<u64> = bytes.chunks_exact(8).map(memory::word).collect();
    words.truncate(2 * words.iter().step_by(2).position(|key| *key == 0)? + 1);
    Some(words)
}

/// The property list with profiling added. None if it needs no change.
fn with_profiling(list: &[u64]) -> Option<Vec<u64>> {
    let (mut changed, key) =
        (list[..list.len().saturating_sub(1)].to_vec(), CL_QUEUE_PROPERTIES.into());
    match changed.chunks_exact_mut(2).find(|pair| pair[0] == key) {
        Some(pair) if !can_be_changed(pair[1]) => return None,
        Some(pair) => pair[1] |= CL_QUEUE_PROFILING_ENABLE,
        None => changed.extend([key, CL_QUEUE_PROFILING_ENABLE]),
    }
    changed.push(0);
    Some(changed)
}
