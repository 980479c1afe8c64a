//! Checks host memory: that only live allocations are freed, and that memory does not change while a transfer reads it.

use crate::{
    checked_call::CheckedCall,
    every_command::handles,
    finding::Finding,
    state::{
        attachments::{Attachment, Lifecycle},
        checker::Checker,
        history::{self, RecordedAccess},
        host::{change, fingerprint},
        locks::locked,
        memory::{AccessMode, MemoryAccess, MemoryState},
        region::Region,
    },
};
use clbind::sys::CL_MEM_USE_HOST_PTR;
use clbind_observe::{ALLOCATION, Object, Returned};
use clbind_report::rules::*;
use std::sync::Arc;

const MOST_WATCHED: usize = 64;
/// How many driver-writable ranges are tested for an overlap. They seldom overlap each other, so the nearest few are
/// enough.
const NEAREST_RANGES: usize = 8;

/// Checks and forgets the allocations that the call frees, and returns them. It runs before the call, after which
/// another thread may get the same address.
pub fn free(checked: &CheckedCall<'_>) -> Vec<Arc<Object>> {
    let mut allocations = Vec::new();
    let Some(freed) = checked.call.freed().filter(|_| !checked.has_error()) else {
        return allocations;
    };
    for address in checked.call.handles(freed.position) {
        let live = checked.checker.host().allocations.remove(&address);
        if let Some(allocation) = live {
            *locked(&Lifecycle::of(&allocation).released) = checked.place().clone();
            history::end_mappings(&allocation)
                .into_iter()
                .for_each(|finding| checked.report(finding));
            allocations.push(allocation);
            continue;
        }
        let earlier = checked.checker.observer.objects().get((ALLOCATION, address)).cloned();
        let finding = match earlier {
            Some(allocation) => handles::with_lifecycle_notes(
                Finding::new(BAD_FREE, format!("{allocation} is freed twice")),
                &allocation,
            ),
            None => {
                Finding::new(BAD_FREE, format!("{address:#x} is not the start of an allocation"))
            }
        };
        checked.report(finding.error_only_if(checked.checker.bypass.is_ruled_out()));
    }
    allocations
}

/// Takes `free` back, after its call has failed.
pub fn undo_free(checked: &CheckedCall<'_>, freed: &[Arc<Object>]) {
    for allocation in freed {
        checked.checker.host().allocations.insert(allocation.key.1, allocation.clone());
    }
}

/// Records a new allocation, or the host memory that backs a new object.
pub fn after(checked: &CheckedCall<'_>, returned: Returned) {
    let effects = checked.call.command.effects;
    if effects.allocates.is_some() {
        for allocation in checked.created() {
            MemoryState::get_or_attach(&allocation, || MemoryState {
                flags: checked.word("flags"),
                ..MemoryState::default()
            });
            checked.checker.host().allocations.insert(returned.result, allocation);
        }
    } else if effects.enqueues.is_none()
        && !effects.gives.is_empty()
        && checked.word("flags") & CL_MEM_USE_HOST_PTR != 0
    {
        let address = checked.word("host_ptr");
        for object in checked.created() {
            add_driver_writable(checked, &object, address, object.size.unwrap_or(0));
            checked.checker.host().used_by.insert(object.number, address);
        }
    }
}

/// Notes that the driver may now write this range for `object`, and stops watching the transfers that read it.
pub fn add_driver_writable(checked: &CheckedCall<'_>, object: &Object, address: u64, length: u64) {
    end_watches(checked, |access| {
        access.extent.region.overlaps(&Region::contiguous(address, length))
    });
    let host = &mut *checked.checker.host();
    let (end, count) = host.driver_writable.entry((address, object.number)).or_default();
    (*end, *count) = (address.saturating_add(length).max(*end), *count + 1);
}

pub fn remove_driver_writable(checked: &CheckedCall<'_>, object: &Object, address: u64) {
    let (host, key) = (&mut *checked.checker.host(), (address, object.number));
    match host.driver_writable.get_mut(&key) {
        Some((_, count)) if *count > 1 => *count -= 1,
        _ => _ = host.driver_writable.remove(&key),
    }
}

/// Notes that a released object no longer uses its host pointer.
pub fn forget(checked: &CheckedCall<'_>, object: &Object) {
    let address = checked.checker.host().used_by.remove(&object.number);
    address.into_iter().for_each(|address| remove_driver_writable(checked, object, address));
}

/// Stops watching the host memory that `access` writes, since a later command may rightly change what an earlier one
/// read.
pub fn before_access(checked: &CheckedCall<'_>, access: &MemoryAccess) {
    if access.memory.is_none() && access.extent.mode > AccessMode::Reads {
        end_watches(checked, |watched| watched.extent.region.overlaps(&access.extent.region));
    }
}

/// Fingerprints the host memory that a non-blocking transfer reads, unless the driver or another command may change it.
pub fn watch(checked: &CheckedCall<'_>, access: &RecordedAccess) {
    let (host, region) = (&mut *checked.checker.host(), &access.extent.region);
    let is_driver_writable = host
        .driver_writable
        .range(..(region.end(), 0))
        .rev()
        .take(NEAREST_RANGES)
        .any(|(_, (end, _))| *end > region.start);
    let is_being_written = |other: &RecordedAccess| {
        other.extent.mode > AccessMode::Reads
            && other.extent.region.overlaps(region)
            && !other.command_id.has_ended()
    };
    if access.extent.mode == AccessMode::Reads
        && !is_driver_writable
        && host.history.forgotten.has_ended()
        && !host.history.accesses.iter().any(is_being_written)
    {
        host.watched.push_back((access.clone(), fingerprint(region)));
        if host.watched.len() > MOST_WATCHED {
            host.watched.pop_front();
        }
    }
}

/// Stops watching all transfers. It is for a command that may change any host memory, at a time that we cannot know.
pub fn end_all_watches(checked: &CheckedCall<'_>) {
    end_watches(checked, |_| true);
    checked.checker.host().kernels_may_write = true;
}

pub fn changes_of_ended_transfers(checker: &Checker) -> Vec<Finding> {
    checker.host().changes(|access| access.command_id.has_ended())
}

fn end_watches(checked: &CheckedCall<'_>, is_over: impl Fn(&RecordedAccess) -> bool) {
    let findings = checked.checker.host().changes(is_over);
    findings.into_iter().for_each(|finding| checked.report(finding));
}

/// Renews the fingerprints of the transfers that an opened gate has let go. A change before this is only a warning, and
/// one after it an error.
pub fn check_released_transfers(checked: &CheckedCall<'_>) {
    let host = &mut *checked.checker.host();
    for (access, before) in host.watched.iter_mut().filter(|(access, _)| access.clock.is_held_up())
    {
        access.clock.resolve_gates();
        if !access.clock.is_held_up() {
            // A program may mean to fill the memory before it sets the user event.
            change(access, before, true).into_iter().for_each(|finding| checked.report(finding));
        }
    }
}

/// Stops watching the transfers that a gate holds up. It is for a user event that has failed, after which they may
/// never run.
pub fn forget_held_transfers(checked: &CheckedCall<'_>) {
    checked.checker.host().watched.retain(|(access, _)| !access.clock.is_held_up());
}
