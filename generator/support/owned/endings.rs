//! What some drivers need before an object is released, although the specification allows that at any time.

use super::{
    object::Object,
    quiet,
    usage::{self, Part},
};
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

/// Holds the release of a sub-buffer back until it is safe, at the latest until its parent is dropped.
///
/// PoCL goes through the sub-buffers of a buffer without a lock whenever a command uses that. So one must not end
/// during such a call, nor in the driver's own thread after a command. NVIDIA's driver crashes if one ends before a
/// newer one that overlaps it.
#[inline]
pub fn retire_sub_buffer(memory: &Object) -> bool {
    if !memory.home.faults.sub_buffer_release_crashes || !memory.has_state() {
        return true;
    }
    let (whole, core) = (usage::whole(memory).0, memory.core());
    // SAFETY: a part stays listed until it is released.
    let is_unused = |part: &Part| unsafe { core.get_mem_object_info(part.raw, info::MemReferenceCount) } == Ok(1);
    let release = |part: Part| _ = unsafe { core.release_mem_object(part.raw) };
    if whole == memory {
        let parts = usage::with_parts(whole, |parts, _| mem::take(parts));
        if !parts.is_empty() {
            _ = usage::settle(whole);
            // The driver lets go just after a command has ended. A reference that stays is another binding's.
            quiet::wait_briefly(|| parts.iter().all(is_unused));
            parts.into_iter().rev().for_each(release);
        }
        return true;
    }
    usage::with_parts(whole, |parts, is_quiet| {
        for place in (0..parts.len()).rev() {
            parts[place].is_dropped |= parts[place].raw.as_raw() == memory.raw;
            let (part, newer) = (&parts[place], &parts[place + 1..]);
            let is_apart = |other: &Part| usage::are_apart(&part.bytes, &other.bytes);
            if is_quiet && part.is_dropped && newer.iter().all(is_apart) && is_unused(part) {
                release(parts.remove(place));
            }
        }
    });
    false
}
