//! Makes sub-buffers, and puts their release off until it is safe on their driver.
//!
//! PoCL walks the sub-buffers of a buffer without a lock whenever a command uses the buffer. So a sub-buffer must not
//! be destroyed during such a call, nor by the driver's own thread after a command. Once the last is destroyed, each
//! command on the buffer leaks its event, so one is kept until the buffer is released.
//!
//! NVIDIA's driver crashes unless sub-buffers that overlap are released together, the newest first. It also loses what
//! was written to one, and leaks a little, unless a command has used the parent since.
//!
//! Both drivers can crash if a sub-buffer is made while another thread enqueues a command on the same memory. On NVIDIA's
//! that can be a thread of the driver, which submits the commands that a user event has held up.

// Calls: Queue::enqueue_copy_buffer, Queue::finish, unsafe Buffer::create, unsafe Memory::create_sub_buffer
// Calls: unsafe Memory::set_destructor_callback_closure

extern crate std;

use super::{
    error::{Reason, Result},
    locks,
    object::{KeptAlive, Object},
    span,
    usage::{self, SubBuffer, SubBufferRange, Users},
};
use crate::{
    core_api::info,
    owned::{MemFlags, Memory},
    sys,
};
use core::ops::Range;
use std::{sync::Arc, vec, vec::Vec};

/// The number of dropped sub-buffers at which it is worth waiting for a moment to release them.
const LEAST_RELEASED: usize = 32;
/// The number of dropped sub-buffers that cannot be released at which a buffer gets no further one.
const MOST_UNRELEASED: usize = 4096;
/// How many brief waits the driver gets to destroy a sub-buffer.
const MOST_WAITS: usize = 50;

/// Makes a sub-buffer of the range `bytes` of `parent`.
///
/// The caller must ensure that the range lies in `parent`, and that `parent` is no sub-buffer itself.
#[inline]
pub unsafe fn create(parent: &Memory, flags: MemFlags, bytes: Range<usize>) -> Result<Memory> {
    let region = sys::cl_buffer_region { origin: bytes.start, size: bytes.len() };
    // SAFETY: the use of the result is tracked together with that of its parent.
    let new = || unsafe { Memory::create_sub_buffer(parent, flags, &region) };
    let memory = match parent.0.shared.faults.sub_buffer_release_crashes {
        true => reuse_or_create(parent, flags.as_raw(), bytes, new)?,
        false => new()?,
    };
    memory.0.state_or(|| SubBufferRange(region.origin..region.origin + region.size));
    Ok(memory)
}

/// Reuses a dropped sub-buffer with the same flags and range, or else makes one and adds it to its parent's list.
#[inline]
fn reuse_or_create(
    parent: &Memory,
    flags: u64,
    bytes: Range<usize>,
    new: impl FnOnce() -> Result<Memory>,
) -> Result<Memory> {
    let mut users = usage::users_between_calls(&parent.0);
    let is_same = |sub_buffer: &&mut SubBuffer| {
        sub_buffer.is_dropped && sub_buffer.flags == flags && sub_buffer.bytes == bytes
    };
    if let Some(sub_buffer) = users.sub_buffers.iter_mut().find(is_same) {
        sub_buffer.is_dropped = false;
        let kept = KeptAlive { origin: Some(parent.0.clone()), ..KeptAlive::default() };
        let raw = sub_buffer.raw.as_raw();
        return Ok(Memory(Object::new(Memory::HANDLE_TYPE, &parent.0.shared, raw, kept).into()));
    }
    let dropped =
        |users: &Users| users.sub_buffers.iter().filter(|sub_buffer| sub_buffer.is_dropped).count();
    let threshold = (2 * users.unreleased_sub_buffers).clamp(LEAST_RELEASED, MOST_UNRELEASED);
    if dropped(&users) >= threshold {
        if !users.has_call_or_guard() {
            wait_until_idle(&parent.0, &mut users);
            release_dropped(&parent.0, &mut users);
            users.unreleased_sub_buffers = dropped(&users);
        }
        if dropped(&users) >= MOST_UNRELEASED {
            return Reason::TooManySubBuffers.refuse("clCreateSubBuffer", "buffer");
        }
    }
    if usage::may_be_submitted_late(&parent.0) && !wait_for_submissions(&parent.0, &users) {
        return Reason::HeldUp.refuse("clCreateSubBuffer", "buffer");
    }
    if users.sub_buffers.is_empty() && parent.0.shared.faults.hidden_sub_buffers_outlive_parent {
        users.sub_buffers.extend(cover(&parent.0));
    }
    let memory = new()?;
    users.sub_buffers.push(SubBuffer { raw: memory.as_raw(), flags, bytes, is_dropped: false });
    Ok(memory)
}

/// A sub-buffer of all of `whole`, which is never dropped.
///
/// PoCL fills the gaps between sub-buffers with hidden ones, which do not keep their parent alive. So it can use them
/// just after a command has ended, when the parent is gone. This one leaves no gap. There is none on a device with memory
/// of its own, to which PoCL would copy old contents for it.
#[inline]
fn cover(whole: &Object) -> Option<SubBuffer> {
    let (core, parent) = (whole.core(), sys::cl_mem::from_raw(whole.raw));
    // SAFETY: `whole` keeps its context and its devices alive, and the caller's list gets the new reference.
    unsafe {
        for device in &whole.shared.devices {
            let kind = core.get_device_info(*device, info::DeviceType).ok()?;
            if kind & sys::CL_DEVICE_TYPE_CPU == 0 {
                return None;
            }
        }
        let size = core.get_mem_object_info(parent, info::MemSize).ok()?;
        let raw =
            core.create_sub_buffer(parent, 0, &sys::cl_buffer_region { origin: 0, size }).ok()?;
        Some(SubBuffer { raw, flags: 0, bytes: 0..size, is_dropped: false })
    }
}

/// Waits for the commands that use `whole`, since nothing else shows that the driver is not submitting one. Returns
/// `false` if a user event may hold one up.
#[inline]
fn wait_for_submissions(whole: &Object, users: &Users) -> bool {
    let may_be_held_up =
        || whole.shared.deferred.has_unset_user_event() && users.pending.has_queued();
    if users.has_call() || !locks::wait_briefly(|| !may_be_held_up()) {
        return false;
    }
    users.pending.wait_for_each();
    true
}

/// Runs before a memory object is released, and returns whether the release should go ahead. A sub-buffer is only
/// marked as dropped. A parent first releases the sub-buffers that remain.
#[inline]
pub fn before_release(memory: &Object) -> bool {
    let faults = &memory.shared.faults;
    if !faults.sub_buffer_release_crashes {
        return true;
    }
    let (whole, mut users) = (usage::underlying(memory).0, usage::users(memory));
    if whole == memory {
        if !users.sub_buffers.is_empty() {
            users.pending.wait_for_each();
            wait_for_driver(whole, &users);
            if faults.overlapping_sub_buffers_crash {
                _ = use_whole(whole);
            }
            while let Some(newest) = users.sub_buffers.pop() {
                release(whole, &newest, &users.sub_buffers);
            }
        }
        return true;
    }
    let own =
        users.sub_buffers.iter_mut().rfind(|sub_buffer| sub_buffer.raw.as_raw() == memory.raw);
    if let Some(own) = own {
        own.is_dropped = true;
    }
    // NVIDIA's driver needs a command first, so there they are released many at a time.
    if !faults.overlapping_sub_buffers_crash && !users.has_call_or_guard() {
        release_dropped(whole, &mut users);
    }
    false
}

/// Waits for the commands that use `whole`, but only briefly if a user event may hold them up.
#[inline]
fn wait_until_idle(whole: &Object, users: &mut Users) {
    match whole.shared.deferred.has_unset_user_event() {
        true => _ = locks::wait_briefly(|| users.pending.have_ended()),
        false => users.pending.wait_for_each(),
    }
    if users.pending.have_ended() {
        wait_for_driver(whole, users);
    }
}

/// Waits briefly for the driver to give up its references to dropped sub-buffers, which it does just after a command
/// has ended. A reference that stays is another binding's.
#[inline]
fn wait_for_driver(whole: &Object, users: &Users) {
    let dropped = || users.sub_buffers.iter().filter(|sub_buffer| sub_buffer.is_dropped);
    locks::wait_briefly(|| dropped().all(|sub_buffer| is_unused(whole, sub_buffer)));
}

/// Releases the dropped sub-buffers that can be, unless a command uses `whole`. No call or guard may be using it.
#[inline]
fn release_dropped(whole: &Object, users: &mut Users) {
    if !users.pending.have_ended() {
        return;
    }
    let mut stays: Vec<bool> =
        users.sub_buffers.iter().map(|sub_buffer| !is_unused(whole, sub_buffer)).collect();
    if whole.shared.faults.overlapping_sub_buffers_crash {
        spread_over_overlaps(&users.sub_buffers, &mut stays);
        if !stays.contains(&false) || use_whole(whole).is_err() {
            return;
        }
    } else if !stays.contains(&true) {
        if let Some(oldest) = stays.first_mut() {
            *oldest = true;
        }
    }
    for place in (0..stays.len()).rev().filter(|place| !stays[*place]) {
        let sub_buffer = users.sub_buffers.remove(place);
        release(whole, &sub_buffer, &users.sub_buffers);
    }
}

/// Marks each sub-buffer to stay that overlaps one which stays, directly or through others.
#[inline]
fn spread_over_overlaps(sub_buffers: &[SubBuffer], stays: &mut [bool]) {
    let mut places: Vec<usize> = (0..sub_buffers.len()).collect();
    places.sort_by_key(|place| sub_buffers[*place].bytes.start);
    let (mut chains, mut end): (Vec<Vec<usize>>, _) = (Vec::new(), 0);
    for place in places {
        match chains.last_mut().filter(|_| sub_buffers[place].bytes.start < end) {
            Some(chain) => chain.push(place),
            None => chains.push(vec![place]),
        }
        end = end.max(sub_buffers[place].bytes.end);
    }
    for chain in chains {
        let any_stays = chain.iter().any(|place| stays[*place]);
        chain.into_iter().for_each(|place| stays[place] = any_stays);
    }
}

/// Runs a command on `whole`, so that NVIDIA's driver keeps what was written to its sub-buffers and leaks nothing.
/// It copies one byte out, which any flags allow. It uses the plain wrappers, since the caller holds the lock that methods take.
#[inline]
fn use_whole(whole: &Object) -> Result<()> {
    let (core, shared, from) = (whole.core(), &whole.shared, sys::cl_mem::from_raw(whole.raw));
    // SAFETY: `whole` keeps its context, no command uses it, and what is made here is released here.
    unsafe {
        let queue = core.create_command_queue(shared.context, shared.devices[0], 0)?;
        let copied = core.create_buffer(shared.context, sys::CL_MEM_READ_WRITE, 1).and_then(|to| {
            let copied = core.enqueue_copy_buffer(queue, from, to, 0, 0, 1, &[], None);
            copied.and(core.finish(queue)).and(core.release_mem_object(to))
        });
        Ok(copied.and(core.release_command_queue(queue))?)
    }
}

#[inline]
fn is_unused(whole: &Object, sub_buffer: &SubBuffer) -> bool {
    // SAFETY: the parent's list holds a reference to each sub-buffer in it.
    sub_buffer.is_dropped
        && unsafe { whole.core().get_mem_object_info(sub_buffer.raw, info::MemReferenceCount) }
            == Ok(1)
}

/// Releases a sub-buffer that has been taken off its parent's list, which has the `others`.
///
/// NVIDIA's driver can hold a sub-buffer for a moment after its last command, and its count does not show that. So this
/// waits for the destruction of one that overlaps another, or that one might be destroyed first.
#[inline]
fn release(whole: &Object, sub_buffer: &SubBuffer, others: &[SubBuffer]) {
    let (core, raw) = (whole.core(), sub_buffer.raw);
    let is_awaited = whole.shared.faults.overlapping_sub_buffers_crash
        && others.iter().any(|other| span::overlap(&other.bytes, &sub_buffer.bytes))
        && is_unused(whole, sub_buffer);
    let token = is_awaited.then(|| {
        let token = Arc::new(());
        let held = token.clone();
        // SAFETY: the sub-buffer is not released yet, and the closure only drops a count.
        _ = unsafe { core.set_mem_object_destructor_callback_closure(raw, move |_| drop(held)) };
        token
    });
    // SAFETY: the parent's list has owned this reference.
    _ = unsafe { core.release_mem_object(raw) };
    if let Some(token) = token {
        _ = (0..MOST_WAITS).any(|_| locks::wait_briefly(|| Arc::strong_count(&token) == 1));
    }
}
