//! The host's address space: allocations, memory that a driver may write, and memory that a transfer is reading.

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

/// Of a transfer, at most this many pieces of this size are compared.
const PIECES: u64 = 256;

const PIECE: u64 = 4096;

#[derive(Default)]
pub struct HostMemory {
    pub history: AccessHistory,
    pub allocations: BTreeMap<u64, Arc<Object>>,
    /// Memory that a driver may write at any time, since it is mapped or an object uses it. From its start and the
    /// number of that object to its end, and how often it is lent.
    pub driver_writable: BTreeMap<(u64, u64), (u64, u32)>,
    /// The address of the memory that each object uses.
    pub used_by: BTreeMap<u64, u64>,
    /// Each transfer with the fingerprint of what it reads.
    pub watched: VecDeque<(RecordedAccess, Fingerprint)>,
    /// Whether a command has been enqueued that may change any of it.
    pub kernels_may_write: bool,
    pub deferred_races: VecDeque<DeferredRace>,
}

#[derive(PartialEq)]
pub struct Fingerprint {
    hash: u64,
    /// How many of the bytes could be read.
    length: usize,
}

/// A race with an earlier command.
pub struct PossibleRace {
    pub earlier: (CommandId, Clock),
    pub finding: Finding,
}

/// The same, once the later command is enqueued.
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

    /// Compares the memory of the transfers that are over, and forgets them.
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

/// Takes the fingerprint anew. Memory that is gone is always an error.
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

/// The pieces of a long row are spread over all of it.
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
        // SAFETY: memory that is gone gives no bytes.
        let bytes = unsafe { memory::readable(address, size as usize) };
        hasher.write(&bytes);
        length += bytes.len();
    }
    Fingerprint { hash: hasher.finish(), length }
}
