//! Tracks the calls, commands and guards that use each piece of memory. A *guard*, such as `Mapped`, gives the host a
//! Rust slice of the memory, which no command may change meanwhile.

extern crate std;

use super::{
    checked::Checked,
    error::{Reason, Result},
    locks::{lock, wait_briefly},
    object::{Category, Object},
    pending::PendingCommands,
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

/// The state of a sub-buffer: where it starts in its parent. Its uses are recorded with the parent.
pub(crate) struct SubBufferOffset {
    pub offset: usize,
}

/// The state of an allocation, or of a memory object that is no sub-buffer.
type Usage = Mutex<Users>;

/// All that is using one piece of memory: calls under way, guards, enqueued commands and sub-buffers.
#[derive(Default)]
pub(crate) struct Users {
    /// How many transfers, copies and fills are being enqueued, indexed by their `Access`.
    calls: [usize; 2],
    /// How many launches, maps and unmaps are being enqueued.
    other_calls: usize,
    /// How many calls have begun.
    begun: usize,
    /// The range of bytes and the access of each `HostBorrow`.
    borrows: Vec<(Range<usize>, Access)>,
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
    /// Whether the guards allow a command with this access.
    #[inline]
    fn allow(&self, access: Access) -> bool {
        self.borrows.iter().all(|borrow| borrow.1 == Access::Read && access == Access::Read)
    }

    /// Whether a call or a guard is using the memory.
    #[inline]
    pub fn are_on_host(&self) -> bool {
        self.are_in_calls() || !self.borrows.is_empty()
    }

    #[inline]
    fn are_in_calls(&self) -> bool {
        self.calls != [0; 2] || self.other_calls > 0
    }

    #[inline]
    fn begin_other_call(&mut self) {
        self.other_calls += 1;
        self.begun = self.begun.wrapping_add(1);
    }
}

#[inline]
fn are_apart(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.end <= other.start || other.end <= one.start
}

/// The parent of a sub-buffer with the sub-buffer's offset, or else `object` itself with 0.
#[inline]
pub fn underlying(object: &Object) -> (&Object, usize) {
    match (object.existing_state::<SubBufferOffset>(), &object.kept.origin) {
        (Some(position), Some(parent)) => (parent, position.offset),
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
/// wait in which no other has begun, it is taken to be blocked on its command. That is not waited for, since the
/// command may need a user event that this thread has yet to set.
#[inline]
pub fn users_between_calls(object: &Object) -> MutexGuard<'_, Users> {
    let mut begun = None;
    loop {
        let own = users(object);
        if !own.are_in_calls() || begun.replace(own.begun) == Some(own.begun) {
            return own;
        }
        drop(own);
        wait_briefly(|| !users(object).are_in_calls());
    }
}

/// Whether a thread of the driver may submit a command on the memory, as NVIDIA's does after a user event is set.
#[inline]
pub fn may_be_submitted_late(memory: &Object) -> bool {
    memory.shared.faults.overlapping_sub_buffers_crash
        && memory.shared.deferred.has_had_user_event()
}

/// Runs `call`, which maps or unmaps `memory`, and counts it as a user meanwhile.
pub fn in_call<R>(memory: &Object, call: impl FnOnce() -> R) -> R {
    users(memory).begin_other_call();
    let result = call();
    users(memory).other_calls -= 1;
    result
}

/// Waits until no command uses the memory.
#[inline]
pub fn wait_for_commands(object: &Object) -> Result<()> {
    let pending = users(object).pending.clone();
    pending.events().iter().try_for_each(Event::wait_until_ended)?;
    users(object).pending.have_ended();
    Ok(())
}

/// The memory that one transfer, copy or fill uses. While this lives, no guard that conflicts with it can be made.
#[derive(Default)]
pub(crate) struct Uses<'a>(Vec<(&'a Usage, Access)>);

impl<'a> Uses<'a> {
    /// Records that the call uses `memory`, or refuses that if a guard conflicts with it.
    #[inline]
    pub fn add(
        &mut self,
        call: &Checked<'_>,
        argument: &'static str,
        memory: &'a Object,
        access: Access,
    ) -> Result<()> {
        let mut users = users(memory);
        call.require(users.allow(access), argument, Reason::Mapped)?;
        users.calls[access as usize] += 1;
        users.begun = users.begun.wrapping_add(1);
        self.0.push((usage(memory), access));
        Ok(())
    }

    /// Records that the use goes on after the call, until `event` has ended.
    #[inline]
    pub fn last_until(&self, event: &Event) {
        self.0.iter().for_each(|(usage, _)| lock(usage).pending.add(event));
    }
}

impl Drop for Uses<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.iter().for_each(|(usage, access)| lock(usage).calls[*access as usize] -= 1);
    }
}

/// The launch of a kernel or a command buffer, while it is being enqueued.
pub(crate) struct Launching<'a>(&'a Object);

/// The memory objects and allocations that a kernel or a command buffer keeps alive.
#[inline]
fn memory_of(runner: &Object) -> impl Iterator<Item = &Arc<Object>> {
    runner
        .kept
        .iter()
        .filter(|kept| matches!(kept.handle_type.category, Category::Memory | Category::Allocation))
}

impl<'a> Launching<'a> {
    /// Refuses memory that the host may be writing.
    #[inline]
    pub fn new(call: &Checked<'_>, argument: &'static str, runner: &'a Object) -> Result<Self> {
        let mut is_unmapped = true;
        for mut users in memory_of(runner).map(|memory| users(memory)) {
            users.begin_other_call();
            is_unmapped &= users.allow(Access::Read);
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
                users.pending.add(event);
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
    entry: (Range<usize>, Access),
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
        let offset = underlying(memory).1;
        let bytes = bytes.start + offset..bytes.end + offset;
        let mut users = users(memory);
        let is_apart = |(other, theirs): &(Range<usize>, Access)| {
            [access, *theirs] == [Access::Read; 2] || are_apart(other, &bytes)
        };
        call.require(users.borrows.iter().all(is_apart), argument, Reason::Mapped)?;
        let [reading, writing] = users.calls;
        call.require(
            writing == 0 && (reading == 0 || access == Access::Read),
            argument,
            Reason::InUse,
        )?;
        users.borrows.push((bytes.clone(), access));
        drop(users);
        let borrow = Self { memory: memory.clone(), entry: (bytes, access) };
        wait_for_commands(memory).map(|()| borrow)
    }

    /// Records the unmap command `event`, for which the next borrow must wait.
    #[inline]
    pub fn ends_with(&self, event: &Event) {
        users(&self.memory).pending.add(event);
        event.holds(&self.memory);
    }
}

impl Drop for HostBorrow {
    #[inline]
    fn drop(&mut self) {
        let borrows = &mut users(&self.memory).borrows;
        if let Some(position) = borrows.iter().position(|borrow| *borrow == self.entry) {
            borrows.swap_remove(position);
        }
    }
}
