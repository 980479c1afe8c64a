//! What the checker knows of host memory: SVM allocations, ranges that a driver may write, and ranges that a transfer
//! is reading.

use super::{
    clock::{Clock, CommandId},
    history::{AccessHistory, RecordedAccess},
    region::Region,
};
use crate::{finding::Finding, output::CallSite};
use clbind_observe::{Object, memory};
use clbind_report::rules::*;
use std::{
    collections::{BTreeMap, VecDeque},
    hash::{DefaultHasher, Hasher},
    mem,
    sync::Arc,
};

/// A fingerprint covers at most this many pieces of a transfer's memory.
const PIECES: u64 = 256;

/// The size of such a piece in bytes.
const PIECE: u64 = 4096;

/// The state of the process's address space, and the races that wait for a verdict.
#[derive(Default)]
pub struct HostMemory {
    /// The commands that may be using host memory outside any allocation.
    pub history: AccessHistory,
    /// The live allocations, by address.
    pub allocations: BTreeMap<u64, Arc<Object>>,
    /// The ranges that a driver may write at any time, because they are mapped or back an object. The key is a range's
    /// start and the object's number. The value is its end, and how often it has been added.
    pub driver_writable: BTreeMap<(u64, u64), (u64, u32)>,
    /// The host pointer of each object with `CL_MEM_USE_HOST_PTR`, by the object's number.
    pub used_by: BTreeMap<u64, u64>,
    /// The non-blocking transfers that may still be reading host memory, each with a fingerprint of that memory.
    pub watched: VecDeque<(RecordedAccess, Fingerprint)>,
    /// Whether a command has been enqueued that may change any host memory.
    pub kernels_may_write: bool,
    /// Whether a command buffer has been enqueued that may write any memory.
    pub has_unknown_writes: bool,
    pub deferred_races: VecDeque<DeferredRace>,
}

/// A hash of some host memory, which shows later whether it has changed.
#[derive(PartialEq)]
pub struct Fingerprint {
    hash: u64,
    /// How many of the bytes could be read.
    length: usize,
}

/// A conflict with an earlier command. It is a race unless the opening of a gate orders the two.
pub struct PossibleRace {
    pub earlier: (CommandId, Clock),
    /// What to report if it is a race.
    pub finding: Finding,
}

/// A `PossibleRace` whose later command has been enqueued. It is decided when a gate opens.
pub struct DeferredRace {
    pub race: PossibleRace,
    pub later: (CommandId, Clock),
    pub site: CallSite,
}

impl HostMemory {
    pub fn allocation_at(&self, address: u64) -> Option<Arc<Object>> {
        let (start, allocation) = self.allocations.range(..=address).next_back()?;
        (address - start < allocation.size?).then(|| allocation.clone())
    }

    /// Stops watching the transfers for which `is_over` holds, and returns a finding for each whose memory has changed.
    pub fn changes(&mut self, is_over: impl Fn(&RecordedAccess) -> bool) -> Vec<Finding> {
        let mut findings = Vec::new();
        self.watched.retain_mut(|(access, before)| {
            let (is_over, may_be_meant) =
                (is_over(access), access.clock.is_held_up() || self.kernels_may_write);
            findings.extend(is_over.then(|| change(access, before, may_be_meant)).flatten());
            !is_over
        });
        findings
    }
}

/// Updates the fingerprint `known`, and returns a finding if it has changed. That is only a warning if the change
/// `may_be_meant`, unless the memory has become unreadable.
pub fn change(
    access: &RecordedAccess,
    known: &mut Fingerprint,
    may_be_meant: bool,
) -> Option<Finding> {
    let region = &access.extent.region;
    let before = mem::replace(known, fingerprint(region));
    (before != *known).then(|| {
        let message = format!(
            "the host memory at {:#x} was changed or freed while {} could still be reading it",
            region.start, access.command
        );
        Finding::new(HOST_MEMORY_CHANGED, message)
            .error_only_if(known.length < before.length || !may_be_meant)
            .note("the transfer was enqueued, without blocking,".to_owned(), &access.place)
    })
}

/// Hashes a sample of the region. The pieces of a long row are spread over all of it.
pub fn fingerprint(region: &Region) -> Fingerprint {
    let ([width, rows, slices], mut hasher) = (region.size, DefaultHasher::new());
    let stride = PIECE.max(width / (PIECES / rows.saturating_mul(slices).clamp(1, PIECES)));
    let pieces = region.rows().flat_map(|start| {
        (0..width)
            .step_by(stride as usize)
            .map(move |offset| (start + offset, PIECE.min(width - offset)))
    });
    let mut length = 0;
    for (address, size) in pieces.take(PIECES as usize) {
        // SAFETY: the system checks the address, so unmapped memory gives no bytes. Of the Unix systems, only Linux
        // does so.
        let bytes = unsafe { memory::readable(address, size as usize) };
        hasher.write(&bytes);
        length += bytes.len();
    }
    Fingerprint { hash: hasher.finish(), length }
}
