//! Checks what a command reads and writes against mappings and earlier commands, and records it.

use super::{host, races};
use crate::{
    checked_call::CheckedCall,
    finding::Finding,
    place::Place,
    state::{
        clock::{Clock, Moment},
        host::Suspicion,
        kernels::Kernel,
        locks::locked,
        memory::{Memory, Mode, Touch, root},
        notes::{KERNEL, Note},
        uses::{Access, Mapping, Storage, Uses},
    },
};
use clbind::sys::*;
use clbind_observe::{ALLOCATION, Object};
use clbind_report::rules::*;
use std::sync::{Arc, atomic::Ordering::Relaxed};

fn with_uses<R>(
    checked: &CheckedCall<'_>,
    memory: Option<&Object>,
    work: impl FnOnce(&mut Uses) -> R,
) -> R {
    match memory {
        Some(object) => work(&mut locked(&Storage::on(root(object), Storage::default).0)),
        None => work(&mut checked.check.host().uses),
    }
}

pub fn before(
    checked: &CheckedCall<'_>,
    clock: &Clock,
    touches: &mut Vec<Touch>,
) -> Vec<Suspicion> {
    // The host and kernels may share such memory at any time.
    touches.retain(|touch| {
        !touch.memory.as_deref().is_some_and(|object| {
            Memory::of(&checked.check.driver, object).flags & CL_MEM_SVM_FINE_GRAIN_BUFFER != 0
        })
    });
    if checked.call.command.effects.unmaps.is_some() {
        check_unmap(checked);
        return Vec::new();
    }
    let check = |touch: &Touch| {
        host::before_touch(checked, touch);
        if checked.has_error() {
            return None;
        }
        with_uses(checked, touch.memory.as_deref(), |uses| {
            match on_mapping(checked, uses, clock, touch).filter(|_| !clock.is_held_up()) {
                Some(finding) => checked.report(finding),
                None => return races::check(checked, &uses.accesses, clock, touch),
            }
            None
        })
    };
    touches.iter().filter_map(check).collect()
}

fn on_mapping(
    checked: &CheckedCall<'_>,
    uses: &Uses,
    clock: &Clock,
    touch: &Touch,
) -> Option<Finding> {
    let begun = uses
        .mappings
        .iter()
        .map(|mapping| &mapping.access)
        .filter(|map| clock.comes_after(&map.moment));
    let mut conflicts = begun.filter_map(|map| Some((map, touch.extent.conflict(&map.extent)?)));
    let (finding, map) = if checked.call.command.effects.maps.is_some() {
        let (map, _) = conflicts.find(|(map, _)| {
            map.extent.mode == Mode::Writes && touch.extent.mode == Mode::Writes
        })?;
        (
            Finding::new(
                MAP_OVERLAP,
                format!("that part of {} is already mapped for writing", touch.name()),
            )
            .status(CL_INVALID_OPERATION)
            // The specification has this error only for memory objects.
            .only_if(touch.memory.as_ref().is_some_and(|object| object.key.0 != ALLOCATION)),
            map,
        )
    } else {
        let (map, is_certain) = conflicts.max_by_key(|(_, is_certain)| *is_certain)?;
        let purpose = if map.extent.mode == Mode::Writes { "writing" } else { "reading" };
        let message = format!("{}, which is mapped for {purpose}", checked.describe(touch));
        (Finding::new(MAPPED_MEMORY, message).only_if(is_certain), map)
    };
    Some(finding.note("it was mapped".to_owned(), &map.place))
}

/// The object of an unmap, and the address.
fn unmapped(checked: &CheckedCall<'_>) -> Option<(Arc<Object>, u64)> {
    let unmaps = checked.call.command.effects.unmaps?;
    let address = checked.call.words[unmaps.pointer.position];
    let object = unmaps.memory.map_or_else(
        || checked.check.host().allocation_at(address),
        |position| checked.object(position.position).cloned(),
    )?;
    Some((object, address))
}

/// Unmapping an allocation needs no mapping if it is fine-grained.
fn check_unmap(checked: &CheckedCall<'_>) {
    let Some((object, address)) =
        unmapped(checked).filter(|(object, _)| object.key.0 != ALLOCATION)
    else {
        return;
    };
    let is_mapped = with_uses(checked, Some(&object), |uses| {
        uses.has_untracked_mappings
            || uses.mappings.iter().any(|own| (own.object, own.address) == (object.number, address))
    });
    if !is_mapped {
        checked.fail(
            NOT_MAPPED,
            CL_INVALID_VALUE,
            format!("{address:#x} is no mapping of {object}, or has been unmapped already"),
        );
    }
}

pub fn after(
    checked: &CheckedCall<'_>,
    clock: &Clock,
    moment: &Moment,
    mut touches: Vec<Touch>,
    blocks: bool,
) {
    let maps = checked.call.command.effects.maps;
    if let Some((object, address)) = unmapped(checked) {
        host::end_loan(checked, &object, address);
        let mapping = with_uses(checked, Some(&object), |uses| {
            let position = uses
                .mappings
                .iter()
                .rposition(|own| (own.object, own.address) == (object.number, address));
            position.map(|position| uses.mappings.remove(position))
        });
        // What the host has written reaches the object only now.
        let written = mapping
            .map(|mapping| mapping.access.extent)
            .filter(|extent| extent.mode == Mode::Writes);
        touches.extend(written.map(|extent| Touch { memory: Some(object), extent }));
    }
    if let Some(object) = maps
        .filter(|_| touches.is_empty())
        .and_then(|maps| checked.object(maps.range.memory.position))
    {
        with_uses(checked, Some(object), |uses| uses.has_untracked_mappings = true);
    }
    for touch in touches {
        // Finding the place takes about as long as a launch, so it is done only where a finding could need it.
        let needs_place = maps.is_some()
            || (!blocks && (touch.memory.is_none() || checked.check.may_race.load(Relaxed)));
        let access = Access {
            moment: moment.clone(),
            extent: touch.extent,
            clock: clock.clone(),
            command: checked.call.command.name,
            kernel: checked
                .first(KERNEL)
                .map(|kernel| Kernel::of(&checked.check.driver, kernel).name.clone()),
            place: if needs_place { checked.place().clone() } else { Place::default() },
        };
        if touch.memory.is_none() && !blocks {
            host::watch(checked, &access);
        }
        let mapping = maps.zip(touch.memory.as_ref()).map(|(maps, object)| {
            let address = if object.key.0 == ALLOCATION {
                checked.call.words[maps.range.memory.position]
            } else {
                checked.call.returned.map_or(0, |returned| returned.result)
            };
            let length = if object.kind == "image" {
                object.size.unwrap_or(0)
            } else {
                touch.extent.region.size[0]
            };
            host::lend(checked, object, address, length);
            Mapping { object: object.number, address, access: access.clone() }
        });
        with_uses(checked, touch.memory.as_deref(), |uses| {
            uses.mappings.extend(mapping);
            uses.add(access);
        });
    }
}
