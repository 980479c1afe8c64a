//! Tracks the calls, commands and guards that use each piece of memory. A *guard*, such as `Mapped`, gives the host a
//! Rust slice of the memory, which no command may change meanwhile.

extern crate std;

use super::{
    checked::Checked,
    error::{Reason, Result},
    locks::{lock, wait_briefly},
    object::{Category, Object},
    pending::PendingCommands,
    span::Span,
};
use crate::{owned::Event, sys};
use core::{mem, ops::Range};
use std::{
    sync::{Arc, Mutex, MutexGuard},
    vec::Vec,
};

/// Whether memory is only read, or may be written too.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read,
    Write,
}

/// The state of a sub-buffer: the bytes of its parent that it has. Its uses are recorded with the parent.
pub(crate) struct SubBufferRange(pub Range<usize>);

/// All bytes of an object, however many it has.
pub const WHOLE: Range<usize> = Span::ALL.bytes;

/// The state of an allocation, or of a memory object that is no sub-buffer.
type Usage = Mutex<Users>;

/// All that is using one piece of memory: calls under way, guards, enqueued commands and sub-buffers.
#[derive(Default)]
pub(crate) struct Users {
    /// The transfers, copies and fills that are being enqueued.
    calls: Vec<(Span, Access)>,
    /// How many launches and unmaps are being enqueued, and how many maps have not ended.
    other_calls: usize,
    /// How many calls have begun.
    begun: usize,
    /// An entry for each `HostBorrow`.
    borrows: Vec<(Span, Access)>,
    pub pending: PendingCommands,
    /// Its sub-buffers from the oldest on, where the driver needs care with their release. `pending` then has its
    /// kernels too.
    pub sub_buffers: Vec<SubBuffer>,
    /// How many of those were dropped but could not be released, when that was last tried.
    pub unreleased_sub_buffers: usize,
}

/// A sub-buffer in its parent's list. It stays there after it is dropped, until the driver can safely release it.
pub(crate) struct SubBuffer {
    pub raw: sys::cl_mem,
    pub flags: u64,
    pub bytes: Range<usize>,
    pub is_dropped: bool,
}

impl Users {
    /// Whether a call or a guard is using the memory.
    #[inline]
    pub fn has_call_or_guard(&self) -> bool {
        self.has_call() || !self.borrows.is_empty()
    }

    /// Whether a thread is inside a call that uses the memory.
    #[inline]
    pub fn has_call(&self) -> bool {
        !self.calls.is_empty() || self.other_calls > 0
    }

    #[inline]
    fn begin_other_call(&mut self) {
        self.other_calls += 1;
        self.begun = self.begun.wrapping_add(1);
    }
}

/// The span of the `bytes` of `object`.
#[inline]
fn span(object: &Object, bytes: Range<usize>) -> Span {
    match object.existing_state::<SubBufferRange>() {
        Some(SubBufferRange(own)) => Span {
            bytes: own.start + bytes.start..own.start + bytes.end.min(own.len()),
            sub_buffer: Some(object.raw.addr()),
        },
        None => Span { bytes, sub_buffer: None },
    }
}

/// Whether a command and a mapping of `memory` exclude each other. `own` is the one, and `others` are of the other kind.
#[inline]
fn conflicts(memory: &Object, others: &[(Span, Access)], own: &(Span, Access)) -> bool {
    others.iter().any(|(span, access)| {
        [*access, own.1] != [Access::Read; 2]
            && span.excludes(&own.0, memory.shared.faults.maps_only_the_region)
    })
}

#[inline]
fn remove(entries: &mut Vec<(Span, Access)>, entry: &(Span, Access)) {
    if let Some(position) = entries.iter().position(|own| own == entry) {
        entries.swap_remove(position);
    }
}

/// The parent of a sub-buffer with the sub-buffer's offset, or else `object` itself with 0.
#[inline]
pub fn underlying(object: &Object) -> (&Object, usize) {
    match (object.existing_state::<SubBufferRange>(), &object.kept.origin) {
        (Some(range), Some(parent)) => (parent, range.0.start),
        _ => (object, 0),
    }
}

#[inline]
fn usage(object: &Object) -> &Usage {
    underlying(object).0.state()
}

/// Locks the users of the memory of `object`. No other use can begin while the lock is held.
#[inline]
pub fn users(object: &Object) -> MutexGuard<'_, Users> {
    lock(usage(object))
}

/// Locks the users once no other thread is enqueuing a command on the memory. If a call is still there after a brief
/// wait in which no other has begun, it is taken to be blocked on its command. That may need a user event which
/// this thread has yet to set, so the wait ends there if it can.
#[inline]
pub fn users_between_calls(object: &Object) -> MutexGuard<'_, Users> {
    let shared = &object.shared;
    // NVIDIA's driver is at work on the sub-buffers even in a call that blocks.
    let gives_up =
        || !shared.faults.overlapping_sub_buffers_crash || shared.deferred.has_unset_user_event();
    let mut begun = None;
    loop {
        let own = users(object);
        if !own.has_call() || (begun.replace(own.begun) == Some(own.begun) && gives_up()) {
            return own;
        }
        drop(own);
        wait_briefly(|| !users(object).has_call());
    }
}

/// Whether a thread of the driver may submit a command on the memory, as NVIDIA's does after a user event is set.
#[inline]
pub fn may_be_submitted_late(memory: &Object) -> bool {
    memory.shared.faults.overlapping_sub_buffers_crash
        && memory.shared.deferred.has_had_user_event()
}

/// Counts a map or an unmap as a user of its memory, until this is dropped.
pub(crate) struct InCall<'a>(&'a Object);

impl<'a> InCall<'a> {
    #[inline]
    pub fn new(memory: &'a Object) -> Self {
        users(memory).begin_other_call();
        Self(memory)
    }
}

impl Drop for InCall<'_> {
    #[inline]
    fn drop(&mut self) {
        users(self.0).other_calls -= 1;
    }
}

/// Runs `call`, which maps or unmaps `memory`. A mapping may take host memory, which a free on another thread would
/// take away again.
pub fn with_frees_locked_out<R>(memory: &Object, call: impl FnOnce() -> R) -> R {
    let _lock = memory.shared.lock_allocating();
    call()
}

/// Waits until no command uses the memory.
#[inline]
pub fn wait_for_commands(object: &Object) -> Result<()> {
    wait_for_commands_on(object, &Span::ALL)
}

/// Waits for the commands that a mapping of `span` must not meet.
#[inline]
fn wait_for_commands_on(object: &Object, span: &Span) -> Result<()> {
    let by_region = object.shared.faults.maps_only_the_region;
    let pending = users(object).pending.events_where(|other| span.excludes(other, by_region));
    pending.iter().try_for_each(Event::wait_until_ended)?;
    users(object).pending.have_ended();
    Ok(())
}

/// The memory that one transfer, copy or fill uses. While this lives, no guard that conflicts with it can be made.
#[derive(Default)]
pub(crate) struct Uses<'a>(Vec<(&'a Usage, (Span, Access))>);

impl<'a> Uses<'a> {
    /// Records that the call uses `memory`, or refuses that if a guard conflicts with it.
    #[inline]
    pub fn add(
        &mut self,
        call: &Checked<'_>,
        argument: &'static str,
        memory: &'a Object,
        bytes: Range<usize>,
        access: Access,
    ) -> Result<()> {
        let (mut users, entry) = (users(memory), (span(memory, bytes), access));
        call.require(!conflicts(memory, &users.borrows, &entry), argument, Reason::Mapped)?;
        users.calls.push(entry.clone());
        users.begun = users.begun.wrapping_add(1);
        self.0.push((usage(memory), entry));
        Ok(())
    }

    /// Records that the use goes on after the call, until `event` has ended.
    #[inline]
    pub fn last_until(&self, event: &Event) {
        for (usage, (span, _)) in &self.0 {
            lock(usage).pending.add_within(event, span.clone());
        }
    }
}

impl Drop for Uses<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.iter().for_each(|(usage, entry)| remove(&mut lock(usage).calls, entry));
    }
}

/// The launch of a kernel or a command buffer, while it is being enqueued.
pub(crate) struct Launching<'a>(&'a Object);

/// The memory objects and allocations that a kernel or a command buffer keeps alive.
#[inline]
fn memory_of(runner: &Object) -> impl Iterator<Item = &Arc<Object>> {
    let kept = runner.kept.iter();
    kept.filter(|kept| matches!(kept.handle_type.category, Category::Memory | Category::Allocation))
}

impl<'a> Launching<'a> {
    /// Refuses memory that the host may be writing.
    #[inline]
    pub fn new(call: &Checked<'_>, argument: &'static str, runner: &'a Object) -> Result<Self> {
        let mut is_unmapped = true;
        for memory in memory_of(runner) {
            let mut users = users(memory);
            users.begin_other_call();
            is_unmapped &= users.borrows.is_empty()
                || !conflicts(memory, &users.borrows, &(span(memory, WHOLE), Access::Read));
        }
        let launching = Self(runner);
        call.require(is_unmapped, argument, Reason::Mapped).map(|()| launching)
    }

    /// Records the enqueued command with the objects that must outlive it. A driver keeps only memory objects alive,
    /// not allocations.
    #[inline]
    pub fn runs_until(self, event: &Event) {
        for memory in memory_of(self.0) {
            let mut users = users(memory);
            users.other_calls -= 1;
            if memory.handle_type.category == Category::Allocation
                || !users.sub_buffers.is_empty()
                || may_be_submitted_late(memory)
            {
                users.pending.add_within(event, span(memory, WHOLE));
            }
        }
        self.0.kept.iter().for_each(|kept| event.holds(kept));
        mem::forget(self);
    }
}

impl Drop for Launching<'_> {
    #[inline]
    fn drop(&mut self) {
        memory_of(self.0).for_each(|memory| users(memory).other_calls -= 1);
    }
}

/// The host's borrow of a range of memory, shared or exclusive, which a guard holds. Commands that conflict with it are
/// refused while it lives.
pub(crate) struct HostBorrow {
    memory: Arc<Object>,
    entry: (Span, Access),
    /// Whether another guard reads from the same byte on. This one must then get a copy, since two mappings with one
    /// address can crash PoCL, and make NVIDIA's driver leak or fail.
    pub needs_copy: bool,
}

impl HostBorrow {
    /// Borrows `bytes` unless another guard or a call conflicts, and waits for the commands that use the memory, on
    /// whatever queue.
    #[inline]
    pub fn new(
        call: &Checked<'_>,
        argument: &'static str,
        memory: &Arc<Object>,
        bytes: Range<usize>,
        access: Access,
    ) -> Result<Self> {
        let (mut users, entry) = (users(memory), (span(memory, bytes), access));
        let is_apart = |(other, theirs): &(Span, Access)| {
            [access, *theirs] == [Access::Read; 2] || !other.overlaps(&entry.0)
        };
        call.require(users.borrows.iter().all(is_apart), argument, Reason::Mapped)?;
        call.require(!conflicts(memory, &users.calls, &entry), argument, Reason::InUse)?;
        let starts_alike = |(other, _): &(Span, Access)| {
            other.overlaps(&entry.0) && other.bytes.start == entry.0.bytes.start
        };
        let needs_copy = users.borrows.iter().any(starts_alike);
        users.borrows.push(entry.clone());
        drop(users);
        let borrow = Self { memory: memory.clone(), entry, needs_copy };
        wait_for_commands_on(memory, &borrow.entry.0).map(|()| borrow)
    }

    /// Runs `unmap`, and records its command, for which the next borrow must wait.
    pub fn end_with(&self, unmap: impl FnOnce() -> Result<Event>) -> Result<Event> {
        let _call = InCall::new(&self.memory);
        unmap().inspect(|event| {
            users(&self.memory).pending.add_within(event, self.entry.0.clone());
            event.holds(&self.memory);
        })
    }
}

impl Drop for HostBorrow {
    #[inline]
    fn drop(&mut self) {
        remove(&mut users(&self.memory).borrows, &self.entry);
    }
}
