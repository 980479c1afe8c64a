//! The rules on the host's memory: what is freed, and what changes while a transfer reads it.

use crate::{
    checked_call::CheckedCall,
    every_command::handles,
    finding::Finding,
    state::{
        checker::Check,
        host::{change, fingerprint},
        locks::locked,
        memory::{Memory, Mode, Touch},
        notes::{Life, Note},
        region::Region,
        uses::{self, Access},
    },
};
use clbind::sys::CL_MEM_USE_HOST_PTR;
use clbind_observe::{ALLOCATION, Object, Returned};
use clbind_report::rules::*;
use std::sync::Arc;

const MOST_WATCHED: usize = 64;
/// Loans seldom overlap, so only the nearest few are looked at.
const NEAREST_LOANS: usize = 8;

fn freed(checked: &CheckedCall<'_>) -> Vec<u64> {
    let frees = checked.call.command.effects.frees.filter(|frees| {
        frees.unless.is_none_or(|callback| checked.call.words[callback.position] == 0)
    });
    frees.iter().flat_map(|frees| checked.call.handles(frees.pointer.position)).collect()
}

/// An allocation is given up before the call, after which another thread may get its address.
pub fn free(checked: &CheckedCall<'_>) -> Vec<Arc<Object>> {
    let mut allocations = Vec::new();
    if checked.call.command.effects.frees.is_none() || checked.has_error() {
        return allocations;
    }
    for address in freed(checked) {
        let live = checked.check.host().allocations.remove(&address);
        if let Some(allocation) = live {
            *locked(&Life::of(&allocation).released) = checked.place().clone();
            uses::end_mappings(&allocation).into_iter().for_each(|finding| checked.report(finding));
            allocations.push(allocation);
            continue;
        }
        let earlier = checked
            .check
            .observer
            .objects()
            .find((ALLOCATION, address))
            .map(|(allocation, _)| allocation.clone());
        let finding = match earlier {
            Some(allocation) => handles::with_history(
                Finding::new(BAD_FREE, format!("{allocation} is freed twice")),
                &allocation,
            ),
            None => {
                Finding::new(BAD_FREE, format!("{address:#x} is not the start of an allocation"))
            }
        };
        checked.report(finding.only_if(checked.check.bypass.is_ruled_out()));
    }
    allocations
}

pub fn after(checked: &CheckedCall<'_>, returned: Returned) {
    let effects = checked.call.command.effects;
    if effects.allocates.is_some() {
        for allocation in checked.created() {
            Memory::on(&allocation, || Memory {
                flags: checked.word("flags"),
                ..Memory::default()
            });
            checked.check.host().allocations.insert(returned.result, allocation);
        }
    } else if effects.enqueues.is_none()
        && !effects.gives.is_empty()
        && checked.word("flags") & CL_MEM_USE_HOST_PTR != 0
    {
        let address = checked.word("host_ptr");
        for object in checked.created() {
            lend(checked, &object, address, object.size.unwrap_or(0));
            checked.check.host().used_by.insert(object.number, address);
        }
    }
}

pub fn lend(checked: &CheckedCall<'_>, object: &Object, address: u64, length: u64) {
    end_watches(checked, |access| access.extent.region.overlaps(&Region::run(address, length)));
    let host = &mut *checked.check.host();
    let (end, count) = host.loans.entry((address, object.number)).or_default();
    (*end, *count) = (address.saturating_add(length).max(*end), *count + 1);
}

pub fn end_loan(checked: &CheckedCall<'_>, object: &Object, address: u64) {
    let (host, key) = (&mut *checked.check.host(), (address, object.number));
    match host.loans.get_mut(&key) {
        Some((_, count)) if *count > 1 => *count -= 1,
        _ => _ = host.loans.remove(&key),
    }
}

pub fn forget(checked: &CheckedCall<'_>, object: &Object) {
    let address = checked.check.host().used_by.remove(&object.number);
    address.into_iter().for_each(|address| end_loan(checked, object, address));
}

/// A later command may rightly write what an earlier one reads.
pub fn before_touch(checked: &CheckedCall<'_>, touch: &Touch) {
    if touch.memory.is_none() && touch.extent.mode > Mode::Reads {
        end_watches(checked, |access| access.extent.region.overlaps(&touch.extent.region));
    }
}

pub fn watch(checked: &CheckedCall<'_>, access: &Access) {
    let (host, region) = (&mut *checked.check.host(), &access.extent.region);
    let is_lent = host
        .loans
        .range(..(region.end(), 0))
        .rev()
        .take(NEAREST_LOANS)
        .any(|(_, (end, _))| *end > region.start);
    let is_being_written = |other: &Access| {
        other.extent.mode > Mode::Reads
            && other.extent.region.overlaps(region)
            && !other.moment.has_ended()
    };
    if access.extent.mode == Mode::Reads
        && !is_lent
        && host.uses.forgotten.has_ended()
        && !host.uses.accesses.iter().any(is_being_written)
    {
        host.watched.push_back((access.clone(), fingerprint(region)));
        if host.watched.len() > MOST_WATCHED {
            host.watched.pop_front();
        }
    }
}

/// A command may change any host memory, and we will not know when it has ended.
pub fn end_all_watches(checked: &CheckedCall<'_>) {
    end_watches(checked, |_| true);
    checked.check.host().is_open_to_kernels = true;
}

pub fn changes_of_ended_transfers(check: &Check) -> Vec<Finding> {
    check.host().changes(|access| access.moment.has_ended())
}

fn end_watches(checked: &CheckedCall<'_>, is_over: impl Fn(&Access) -> bool) {
    let findings = checked.check.host().changes(is_over);
    findings.into_iter().for_each(|finding| checked.report(finding));
}

/// A gate has opened. From now on the memory of the transfers that it held up must stay as it is.
pub fn check_released_transfers(checked: &CheckedCall<'_>) {
    let host = &mut *checked.check.host();
    for (access, before) in host.watched.iter_mut().filter(|(access, _)| access.clock.is_held_up())
    {
        access.clock.settle();
        if !access.clock.is_held_up() {
            // A program may mean to fill the memory before it sets the user event.
            change(access, before, true).into_iter().for_each(|finding| checked.report(finding));
        }
    }
}

/// A user event has failed, so the transfers that it may have held up will not run.
pub fn forget_held_transfers(checked: &CheckedCall<'_>) {
    checked.check.host().watched.retain(|(access, _)| !access.clock.is_held_up());
}
