//! Checks what a command reads and writes against mappings and earlier commands, and records it.

use super::{host, races};
use crate::{
    checked_call::CheckedCall,
    finding::Finding,
    place::Place,
    state::{
        attachments::{Attachment, Lifecycle},
        clock::{Clock, CommandId},
        handle_types::KERNEL,
        history::{AccessHistory, LockedHistory, Mapping, RecordedAccess},
        host::PossibleRace,
        kernels::KernelState,
        locks::locked,
        memory::{AccessMode, MemoryAccess, MemoryState, root},
    },
};
use clbind::sys::*;
use clbind_observe::{ALLOCATION, Object};
use clbind_report::rules::*;
use std::sync::Arc;

/// Runs `work` on the locked history of `memory`, or on that of host memory for None.
fn with_history<R>(
    checked: &CheckedCall<'_>,
    memory: Option<&Object>,
    work: impl FnOnce(&mut AccessHistory) -> R,
) -> R {
    match memory {
        Some(object) => {
            work(&mut locked(&LockedHistory::get_or_attach(root(object), LockedHistory::default).0))
        }
        None => work(&mut checked.checker.host().history),
    }
}

/// Reports the conflicts of the call's `accesses`, and returns the races that cannot be decided yet.
pub fn before(
    checked: &CheckedCall<'_>,
    clock: &Clock,
    accesses: &mut Vec<MemoryAccess>,
) -> Vec<PossibleRace> {
    // The host and kernels may share such memory at any time.
    accesses.retain(|access| {
        !access.memory.as_deref().is_some_and(|object| {
            let flags = || MemoryState::of(&checked.checker.driver, object).flags;
            object.key.0 == ALLOCATION && flags() & CL_MEM_SVM_FINE_GRAIN_BUFFER != 0
        })
    });
    if checked.call.command.effects.unmaps.is_some() {
        check_unmap(checked);
        return Vec::new();
    }
    let check_access = |access: &MemoryAccess| {
        host::before_access(checked, access);
        if checked.has_error() {
            return None;
        }
        with_history(checked, access.memory.as_deref(), |history| {
            match on_mapping(checked, history, clock, access).filter(|_| !clock.is_held_up()) {
                Some(finding) => checked.report(finding),
                None => return races::check(checked, history.accesses.iter(), clock, access),
            }
            None
        })
    };
    accesses.iter().filter_map(check_access).collect()
}

/// The finding, if `access` conflicts with a mapping that began before it.
fn on_mapping(
    checked: &CheckedCall<'_>,
    history: &AccessHistory,
    clock: &Clock,
    access: &MemoryAccess,
) -> Option<Finding> {
    let begun = history
        .mappings
        .iter()
        .map(|mapping| &mapping.access)
        .filter(|map| clock.comes_after(&map.command_id));
    let mut conflicts = begun.filter_map(|map| Some((map, access.extent.conflict(&map.extent)?)));
    let note = |finding: Finding, map: &RecordedAccess| {
        finding.note("it was mapped".to_owned(), &map.place)
    };
    if checked.call.command.effects.maps.is_some() {
        let (map, _) = conflicts.find(|(map, _)| {
            map.extent.mode == AccessMode::Writes && access.extent.mode == AccessMode::Writes
        })?;
        let message = format!("that part of {} is already mapped for writing", access.name());
        let finding = Finding::new(MAP_OVERLAP, message).status(CL_INVALID_OPERATION);
        // The specification has this error only for memory objects.
        let is_certain = access.memory.as_ref().is_some_and(|object| object.key.0 != ALLOCATION);
        return Some(note(finding.error_only_if(is_certain), map));
    }
    let (map, is_certain) = conflicts.max_by_key(|(_, is_certain)| *is_certain)?;
    let purpose = if map.extent.mode == AccessMode::Writes { "writing" } else { "reading" };
    let message = format!("{}, which is mapped for {purpose}", checked.describe(access));
    Some(note(Finding::new(MAPPED_MEMORY, message).error_only_if(is_certain), map))
}

/// The object of an unmap, and the address.
fn unmapped(checked: &CheckedCall<'_>) -> Option<(Arc<Object>, u64)> {
    let unmaps = checked.call.command.effects.unmaps?;
    let address = checked.call.words[unmaps.pointer.position];
    let object = unmaps.memory.map_or_else(
        || checked.checker.host().allocation_at(address),
        |position| checked.object(position.position).cloned(),
    )?;
    Some((object, address))
}

/// Reports the unmapping of something that is not mapped. Allocations are exempt, since a fine-grained one needs no
/// mapping.
fn check_unmap(checked: &CheckedCall<'_>) {
    let Some((object, address)) =
        unmapped(checked).filter(|(object, _)| object.key.0 != ALLOCATION)
    else {
        return;
    };
    let is_mapped = with_history(checked, Some(&object), |history| {
        history.has_untracked_mappings
            || history.mappings.iter().any(|own| own.is(&object, address))
    });
    if !is_mapped {
        let message =
            format!("{address:#x} is no mapping of {object}, or has been unmapped already");
        checked.fail(NOT_MAPPED, CL_INVALID_VALUE, message);
    }
}

/// Records the accesses, the mapping or the unmapping of a command that has been enqueued.
pub fn after(
    checked: &CheckedCall<'_>,
    clock: &Clock,
    command_id: &CommandId,
    mut accesses: Vec<MemoryAccess>,
    blocks: bool,
) {
    let maps = checked.call.command.effects.maps;
    if let Some((object, address)) = unmapped(checked) {
        host::remove_driver_writable(checked, &object, address);
        let mapping = with_history(checked, Some(&object), |history| {
            let position = history.mappings.iter().rposition(|own| own.is(&object, address));
            position.map(|position| history.mappings.remove(position))
        });
        // What the host has written reaches the object only now.
        let written = mapping
            .map(|mapping| mapping.access.extent)
            .filter(|extent| extent.mode == AccessMode::Writes);
        accesses.extend(written.map(|extent| MemoryAccess { memory: Some(object), extent }));
    }
    if let Some(object) = maps
        .filter(|_| accesses.is_empty())
        .and_then(|maps| checked.object(maps.range.memory.position))
    {
        with_history(checked, Some(object), |history| history.has_untracked_mappings = true);
    }
    let Some(first) = accesses.first() else { return };
    let kernel = checked.first(KERNEL);
    let needs_place = maps.is_some() || accesses.iter().any(|access| access.memory.is_none());
    let (place, is_earlier_place) = match kernel.or(first.memory.as_ref()) {
        // A command that has ended by now can be in no later finding, unless it maps.
        _ if blocks && maps.is_none() => (Place::default(), false),
        Some(subject) if !needs_place => sampled_place(checked, subject),
        _ => (checked.place().clone(), false),
    };
    let kernel = kernel.map(|kernel| &KernelState::of(&checked.checker.driver, kernel).name);
    for access in accesses {
        let recorded = RecordedAccess {
            command_id: command_id.clone(),
            extent: access.extent,
            clock: clock.clone(),
            command: checked.call.command.name,
            kernel: kernel.cloned(),
            place: place.clone(),
            is_earlier_place,
        };
        if access.memory.is_none() && !blocks {
            host::watch(checked, &recorded);
        }
        let mapping = maps.zip(access.memory.as_ref()).map(|(maps, object)| {
            let address = if object.key.0 == ALLOCATION {
                checked.call.words[maps.range.memory.position]
            } else {
                checked.call.returned.map_or(0, |returned| returned.result)
            };
            let length = if object.kind == "image" {
                object.size.unwrap_or(0)
            } else {
                access.extent.region.size[0]
            };
            host::add_driver_writable(checked, object, address, length);
            Mapping { object: object.number, address, access: recorded.clone() }
        });
        with_history(checked, access.memory.as_deref(), |history| {
            history.mappings.extend(mapping);
            history.add(recorded);
        });
    }
}

/// The place of a command that uses `subject`, and whether it is only that of an earlier one.
fn sampled_place(checked: &CheckedCall<'_>, subject: &Object) -> (Place, bool) {
    let (used, now) =
        (&Lifecycle::of(subject).used, checked.call.returned.map_or(0, |own| own.end));
    if let Some(used) = Some(locked(used)).filter(|used| !used.is_due(now)) {
        return (used.latest.clone(), true);
    }
    let place = checked.place();
    locked(used).set(place, now);
    (place.clone(), false)
}
