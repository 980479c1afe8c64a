//! Warns if a command reads memory that nothing can have written.

use crate::{
    checked_call::CheckedCall,
    every_command::values,
    finding::Finding,
    state::{
        attachments::{Attachment, Lifecycle},
        clock::Clock,
        handle_types::MEMORY,
        memory::{AccessMode, MemoryAccess, MemoryState, PLAIN_FLAGS, root, shared_root},
        written::Written,
    },
};
use clbind::sys::*;
use clbind_observe::{ALLOCATION, Object};
use clbind_report::rules::NEVER_WRITTEN;
use std::sync::atomic::Ordering::Relaxed;

/// The commands whose memory starts without contents, if they are given no properties and only `PLAIN_FLAGS`.
const CREATORS: [&str; 9] = [
    "clCreateBuffer",
    "clCreateBufferWithProperties",
    "clCreateBufferWithPropertiesINTEL",
    "clCreateImage",
    "clCreateImage2D",
    "clCreateImage3D",
    "clCreateImageWithProperties",
    "clDeviceMemAllocINTEL",
    "clSVMAlloc",
];

/// What can have been written of the storage of `object`. None if that is all of it.
fn partly_written(object: &Object) -> Option<&Written> {
    Some(&MemoryState::attached_to(root(object))?.written).filter(|written| !written.is_all())
}

/// Stops tracking the storage of `object`, which something that we do not follow may write.
pub fn give_up(object: &Object) {
    partly_written(object).into_iter().for_each(Written::set_all);
}

/// Starts tracking the memory that a call has created, if it has no contents.
pub fn after_creation(checked: &CheckedCall<'_>) {
    let (command, driver) = (checked.call.command, &checked.checker.driver);
    if !checked.gives(MEMORY) && command.effects.allocates.is_none() {
        return;
    }
    let backing = checked.checker.host().allocation_at(checked.word("host_ptr"));
    backing.iter().for_each(|allocation| give_up(allocation));
    let is_plain =
        checked.word("flags") & !PLAIN_FLAGS == 0 && values::properties(checked).is_empty();
    for object in checked.created().iter().filter(|_| is_plain && CREATORS.contains(&command.name))
    {
        let is_view = object.kind == "image"
            && driver.memory(object.key.1, CL_MEM_ASSOCIATED_MEMOBJECT).number() != 0;
        if !is_view {
            MemoryState::of(driver, object).written.set_nothing();
        }
    }
}

/// Notes what a command writes, and checks what it reads. `clock` has what comes before it.
pub fn check(checked: &CheckedCall<'_>, clock: &Clock, accesses: &[MemoryAccess]) {
    give_up_on_other_uses(checked, accesses);
    let tracked = accesses.iter().filter_map(|access| {
        let object = shared_root(access.memory.as_ref()?);
        Some((access, object, partly_written(object)?))
    });
    for (access, object, written) in
        tracked.clone().filter(|(own, ..)| own.extent.mode > AccessMode::Reads)
    {
        let whole = MemoryAccess::within(&checked.checker.driver, object, access.extent.mode);
        written.add(&access.extent.region, &whole.extent.region);
    }
    for (access, object, written) in tracked {
        if written.has_some_of(&access.extent.region) || access.extent.region.size[0] == 0 {
            continue;
        }
        written.set_all();
        if !may_be_written_unseen(checked, clock, object) {
            let message =
                format!("{}, where nothing can have written it", checked.describe(access));
            checked.report(Lifecycle::note_made(Finding::new(NEVER_WRITTEN, message), object));
        }
    }
}

/// Gives up on the call's memory objects of which it does not say what it does, as when it hands them to another API.
pub fn give_up_on_other_uses(checked: &CheckedCall<'_>, accesses: &[MemoryAccess]) {
    let is_known = |object: &Object| {
        let mut known = accesses.iter().filter_map(|access| access.memory.as_ref());
        known.any(|own| own.number == object.number)
    };
    if checked.call.command.effects.unmaps.is_none() {
        checked.all(MEMORY).filter(|object| !is_known(object)).for_each(|object| give_up(object));
    }
}

fn may_be_written_unseen(checked: &CheckedCall<'_>, clock: &Clock, object: &Object) -> bool {
    let checker = checked.checker;
    // Programs map such memory only to get pinned memory of the host.
    let is_pinning = checked.call.command.effects.maps.is_some()
        && MemoryState::of(&checker.driver, object).flags & CL_MEM_ALLOC_HOST_PTR != 0;
    let host = checker.host();
    is_pinning
        || clock.is_held_up()
        || checker.bypass.has_unknown_function.load(Relaxed)
        || host.has_unknown_writes
        || (object.key.0 == ALLOCATION && host.kernels_may_write)
}
