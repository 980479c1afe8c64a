//! The commands that may still be using some memory, and its mappings.

use super::{
    attachments::{Attachment, Slot},
    clock::{Clock, CommandId},
    locks::locked,
    memory::{RegionAccess, root},
};
use crate::{finding::Finding, place::Place};
use clbind_observe::Object;
use clbind_report::rules::*;
use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

/// How many accesses one history keeps. With more, the oldest are forgotten.
const MOST_ACCESSES: usize = 32;

/// An access by a command that has been enqueued, with what a finding needs to describe that command.
#[derive(Clone)]
pub struct RecordedAccess {
    pub command_id: CommandId,
    pub extent: RegionAccess,
    pub clock: Clock,
    pub command: &'static str,
    pub kernel: Option<Arc<str>>,
    pub place: Place,
    /// Whether `place` is that of an earlier command with the same kernel or memory, since its own was not captured.
    pub is_earlier_place: bool,
}

/// A mapping that has not been unmapped yet.
pub struct Mapping {
    /// The number of the object that was mapped, which may be a sub-buffer.
    pub object: u64,
    pub address: u64,
    pub access: RecordedAccess,
}

impl Mapping {
    pub fn is(&self, object: &Object, address: u64) -> bool {
        self.object == object.number && self.address == address
    }
}

/// The recent accesses to one memory object, one allocation or the rest of host memory, and its mappings.
#[derive(Default)]
pub struct AccessHistory {
    pub accesses: VecDeque<RecordedAccess>,
    /// The commands for which `accesses` had no room.
    pub forgotten: Clock,
    pub mappings: Vec<Mapping>,
    /// Whether it was mapped by a call whose range we could not tell.
    pub has_untracked_mappings: bool,
}

/// An `AccessHistory` behind a lock, attached to the object that owns the storage.
#[derive(Default)]
pub struct LockedHistory(pub Mutex<AccessHistory>);

impl Attachment for LockedHistory {
    const SLOT: Slot = Slot::Shared;
}

impl RecordedAccess {
    /// Names the kernel or the command and its queue, such as "clEnqueueReadBuffer on queue#1".
    pub fn actor(&self) -> String {
        let name = self.kernel.as_deref().unwrap_or(self.command);
        format!("{name} on {}", self.command_id.timeline.name)
    }

    /// The note that goes with `place`.
    pub fn origin(&self) -> String {
        match self.is_earlier_place {
            true => format!("{} was enqueued in a fast loop, soon after a command", self.actor()),
            false => format!("{} was enqueued", self.actor()),
        }
    }
}

impl AccessHistory {
    /// Records an access. It drops those that have ended, and those that `new` follows and covers, since whatever
    /// conflicts with them conflicts with `new` too.
    pub fn add(&mut self, new: RecordedAccess) {
        let is_replaced = |old: &RecordedAccess| {
            let is_as_strong =
                old.extent.mode <= new.extent.mode && old.extent.is_exact <= new.extent.is_exact;
            is_as_strong
                && new.extent.region.covers(&old.extent.region)
                && new.clock.comes_after(&old.command_id)
        };
        self.accesses.retain(|old| !is_replaced(old) && !old.command_id.has_ended());
        self.accesses.push_back(new);
        if self.accesses.len() > MOST_ACCESSES
            && let Some(oldest) = self.accesses.pop_front()
        {
            self.forgotten.merge(&oldest.clock);
        }
    }
}

/// The commands that may still be using the memory of `object`, and all that comes before them.
pub fn users(object: &Object) -> Clock {
    let Some(attached) = LockedHistory::attached_to(root(object)) else { return Clock::default() };
    let history = locked(&attached.0);
    let mut clock = history.forgotten.clone();
    history.accesses.iter().for_each(|access| clock.merge(&access.clock));
    clock
}

/// Removes the mappings of an object that the program is done with, and returns a finding for each.
pub fn end_mappings(object: &Object) -> Vec<Finding> {
    let Some(attached) = LockedHistory::attached_to(root(object)) else { return Vec::new() };
    let finding = |mapping: Mapping| {
        Finding::new(NEVER_UNMAPPED, format!("a mapping of {object} was never unmapped"))
            .note("it was mapped".to_owned(), &mapping.access.place)
    };
    locked(&attached.0)
        .mappings
        .extract_if(.., |mapping| mapping.object == object.number)
        .map(finding)
        .collect()
}
