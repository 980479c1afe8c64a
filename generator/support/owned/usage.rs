//! Who uses a piece of memory. A guard gives the host a Rust slice of it, which no command may change meanwhile.

extern crate std;

use super::{
    checked::Checked,
    error::{Reason, Result},
    object::{Level, Object},
    quiet::lock,
};
use crate::{owned::Event, sys};
use core::ops::Range;
use std::{
    sync::{Arc, Mutex},
    vec::Vec,
};

/// Fewer events than this are not worth asking for their status.
const LEAST_PRUNED: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

/// The state of a sub-buffer, whose use counts as that of its parent.
struct View {
    offset: usize,
}

/// The state of any other memory object, and of an allocation.
type Usage = Mutex<Users>;

#[derive(Default)]
struct Users {
    /// The calls that are under way, by their access.
    calls: [usize; 2],
    claims: Vec<(Range<usize>, Access)>,
    /// The commands that may not have ended.
    pending: Vec<Event>,
    /// Its sub-buffers from the oldest on, where the driver needs care with their release. Its end then waits for
    /// kernels too.
    parts: Vec<Part>,
}

pub struct Part {
    pub raw: sys::cl_mem,
    pub bytes: Range<usize>,
    pub is_dropped: bool,
}

impl Users {
    #[inline]
    fn allow(&self, access: Access) -> bool {
        self.claims.iter().all(|claim| claim.1 == Access::Read && access == Access::Read)
    }

    #[inline]
    fn add(&mut self, event: &Event) {
        let length = self.pending.len();
        if length >= LEAST_PRUNED && length == self.pending.capacity() {
            self.pending.retain(|event| !event.has_ended());
            self.pending.reserve(self.pending.len());
        }
        self.pending.push(event.clone());
    }
}

#[inline]
pub fn are_apart(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.end <= other.start || other.end <= one.start
}

/// Makes `part`, which was made from `whole`, a view of it.
#[inline]
pub fn note_sub_buffer(whole: &Object, part: &Object, bytes: Range<usize>) {
    part.state_or(|| View { offset: bytes.start });
    if whole.home.faults.sub_buffer_release_crashes {
        lock(usage(whole)).parts.push(Part {
            raw: sys::cl_mem::from_raw(part.raw),
            bytes,
            is_dropped: false,
        });
    }
}

/// The object that has the memory of `object`, and where in it that starts.
#[inline]
pub fn whole(object: &Object) -> (&Object, usize) {
    match (object.existing_state::<View>(), &object.kept.origin) {
        (Some(view), Some(parent)) => (parent, view.offset),
        _ => (object, 0),
    }
}

#[inline]
fn usage(object: &Object) -> &Usage {
    whole(object).0.state()
}

/// Gives `change` the sub-buffers of `whole`, and tells it whether no call, command or guard uses that memory.
/// None can begin meanwhile.
pub fn with_parts<T>(whole: &Object, change: impl FnOnce(&mut Vec<Part>, bool) -> T) -> T {
    let mut users = lock(usage(whole));
    users.pending.retain(|event| !event.has_ended());
    let is_quiet = users.calls == [0; 2] && users.claims.is_empty() && users.pending.is_empty();
    change(&mut users.parts, is_quiet)
}

/// Waits until no command uses the memory.
#[inline]
pub fn settle(object: &Object) -> Result<()> {
    let pending = lock(usage(object)).pending.clone();
    pending.iter().try_for_each(Event::wait_until_ended)?;
    lock(usage(object)).pending.retain(|event| !event.has_ended());
    Ok(())
}

/// The memory that one call uses. While it lives, no guard can begin.
#[derive(Default)]
pub struct Uses<'a>(Vec<(&'a Usage, Access)>);

impl<'a> Uses<'a> {
    #[inline]
    pub fn add(
        &mut self,
        call: &Checked<'_>,
        argument: &'static str,
        memory: &'a Object,
        access: Access,
    ) -> Result<()> {
        let mut users = lock(usage(memory));
        call.require(users.allow(access), argument, Reason::Mapped)?;
        users.calls[access as usize] += 1;
        self.0.push((usage(memory), access));
        Ok(())
    }

    /// The use goes on after the call, until `event` has ended.
    #[inline]
    pub fn last_until(&self, event: &Event) {
        self.0.iter().for_each(|(usage, _)| lock(usage).add(event));
    }
}

impl Drop for Uses<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.iter().for_each(|(usage, access)| lock(usage).calls[*access as usize] -= 1);
    }
}

impl Checked<'_> {
    /// Refuses a kernel or a command buffer with memory that the host may be writing.
    #[inline]
    pub fn unmapped(&self, argument: &'static str, runner: &Object) -> Result<()> {
        let mut usages =
            runner.kept.iter().filter_map(|kept| whole(kept).0.existing_state::<Usage>());
        self.require(usages.all(|usage| lock(usage).allow(Access::Read)), argument, Reason::Mapped)
    }
}

/// Notes the run of a kernel or a command buffer with the memory whose end must wait for it. A driver keeps only
/// memory objects alive, not allocations.
#[inline]
pub fn runs_until(runner: &Object, event: &Event) {
    for kept in runner.kept.iter() {
        let is_allocation = kept.kind.level == Level::Allocation;
        let usage = if is_allocation { Some(usage(kept)) } else { whole(kept).0.existing_state() };
        if let Some(mut users) =
            usage.map(lock).filter(|users| is_allocation || !users.parts.is_empty())
        {
            users.add(event);
        }
    }
}

/// The host's right to some bytes. Commands that would disturb them are refused while it lives.
pub struct Claim {
    memory: Arc<Object>,
    entry: (Range<usize>, Access),
}

impl Claim {
    /// Waits for the commands that use the memory, on whatever queue.
    #[inline]
    pub fn new(
        call: &Checked<'_>,
        argument: &'static str,
        memory: &Arc<Object>,
        bytes: Range<usize>,
        access: Access,
    ) -> Result<Self> {
        let offset = whole(memory).1;
        let bytes = bytes.start + offset..bytes.end + offset;
        let mut users = lock(usage(memory));
        let is_apart = |(other, theirs): &(Range<usize>, Access)| {
            [access, *theirs] == [Access::Read; 2] || are_apart(other, &bytes)
        };
        call.require(users.claims.iter().all(is_apart), argument, Reason::Mapped)?;
        let [reading, writing] = users.calls;
        call.require(
            writing == 0 && (reading == 0 || access == Access::Read),
            argument,
            Reason::InUse,
        )?;
        users.claims.push((bytes.clone(), access));
        drop(users);
        let claim = Self { memory: memory.clone(), entry: (bytes, access) };
        settle(memory).map(|()| claim)
    }

    /// The next claim must wait for `event`.
    #[inline]
    pub fn ends_with(&self, event: &Event) {
        lock(usage(&self.memory)).add(event);
    }
}

impl Drop for Claim {
    #[inline]
    fn drop(&mut self) {
        let claims = &mut lock(usage(&self.memory)).claims;
        if let Some(position) = claims.iter().position(|claim| *claim == self.entry) {
            claims.swap_remove(position);
        }
    }
}
