//! What some drivers need before an object is released, although the specification allows that at any time.

use super::{object::Object, quiet, usage};
use crate::{core_api::info, sys};
use core::mem;

/// Intel's CPU runtime can crash or hang if it ends an out-of-order queue from one of that queue's own commands.
#[inline]
pub fn drain_queue(queue: &Object) -> bool {
    if queue.home.faults.busy_queue_release_crashes {
        let (core, raw) = (queue.core(), sys::cl_command_queue::from_raw(queue.raw));
        // SAFETY: it is not released yet. No user event holds it up, or the release would have been postponed.
        let properties = unsafe { core.get_command_queue_info(raw, info::QueueProperties) };
        if properties.is_ok_and(|flags| flags & sys::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0) {
            _ = unsafe { core.finish(raw) };
        }
    }
    true
}

/// PoCL goes through the sub-buffers of a buffer without a lock whenever a command uses that. So a sub-buffer must
/// not end during such a call. Nor may the driver's own thread end the last one, as it would after a command.
#[inline]
pub fn retire_sub_buffer(memory: &Object) -> bool {
    if !memory.home.faults.sub_buffer_release_races || !memory.has_state() {
        return true;
    }
    let (whole, core) = (usage::whole(memory).0, memory.core());
    // SAFETY: the list of retired sub-buffers has a reference to each.
    let is_unused =
        |raw| unsafe { core.get_mem_object_info(raw, info::MemReferenceCount) } == Ok(1);
    let release = |raw| unsafe { core.release_mem_object(raw) }.is_ok();
    if whole != memory {
        usage::with_retired(whole, |retired, is_quiet| {
            retired.push(sys::cl_mem::from_raw(memory.raw));
            retired.retain(|&raw| !(is_quiet && is_unused(raw) && release(raw)));
        });
        return false;
    }
    let retired = usage::with_retired(whole, |retired, _| mem::take(retired));
    if !retired.is_empty() {
        _ = usage::settle(whole);
        // The driver lets go just after a command has ended. A reference that stays is another binding's.
        quiet::wait_briefly(|| retired.iter().copied().all(is_unused));
        retired.into_iter().for_each(|raw| _ = release(raw));
    }
    true
}
