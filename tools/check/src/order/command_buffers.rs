//! Checks a command buffer's state, its sync points, and the races among the commands that it records.

use super::races;
use crate::{
    checked_call::CheckedCall,
    finding::Finding,
    state::{
        attachments::Attachment,
        clock::Clock,
        command_buffers::{CommandBufferState, Recorded},
        handle_types::{COMMAND_BUFFER, KERNEL, QUEUE},
        history::RecordedAccess,
        kernels::KernelState,
        locks::locked,
        memory::MemoryAccess,
        queues::QueueState,
        watched::KernelMemory,
    },
};
use clbind::{layer::description::Fence, sys::*};
use clbind_observe::{Object, memory::word};
use clbind_report::rules::*;
use std::sync::{Arc, atomic::Ordering::Relaxed};

const FINALIZE: &str = "clFinalizeCommandBufferKHR";
const UPDATE: &str = "clUpdateMutableCommandsKHR";
/// How many of the latest recorded accesses a new one is compared with.
const MOST_COMPARED: usize = 256;

/// The call's command buffer, if we have seen its creation.
pub fn of<'a>(checked: &'a CheckedCall<'_>) -> Option<(&'a Arc<Object>, &'a CommandBufferState)> {
    let object = checked.first(COMMAND_BUFFER)?;
    Some((object, CommandBufferState::attached_to(object)?))
}

fn devices_of_queues(checked: &CheckedCall<'_>) -> Vec<u64> {
    let driver = &checked.checker.driver;
    checked.all(QUEUE).filter_map(|queue| driver.devices(queue)?.all.first().copied()).collect()
}

/// Checks a call on a command buffer. If the call enqueues it, this adds what its commands touch to `accesses`.
pub fn before(checked: &CheckedCall<'_>, accesses: &mut Vec<MemoryAccess>) {
    let Some((object, state)) = of(checked).filter(|_| !checked.has_error()) else { return };
    let (command, recorded) = (checked.call.command, locked(&state.recorded));
    let fail = |problem| {
        let message = format!("{object} {problem}");
        checked.fail_unless_bypassed(COMMAND_BUFFER_STATE, CL_INVALID_OPERATION, message)
    };
    if command.effects.enqueues.is_some() {
        if !recorded.is_finalized {
            return fail("is enqueued, and has not been finalized");
        }
        check_queues(checked, object, state);
        accesses.extend(recorded.accesses.iter().map(|(access, _)| access.clone()));
    } else if recorded.is_finalized
        && (command.effects.records.is_some() || command.name == FINALIZE)
    {
        fail("has been finalized already");
    } else if command.effects.records.is_some() {
        if let Some(unknown) = awaited(checked).find(|own| !recorded.sync_points.contains_key(own))
        {
            let message = format!("{unknown} is no sync point of {object}");
            return checked.fail_unless_bypassed(
                UNKNOWN_SYNC_POINT,
                CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
                message,
            );
        }
        let clock = earlier(checked, state, &recorded);
        for access in accesses {
            let latest = recorded.accesses.iter().rev().take(MOST_COMPARED);
            let sharing = latest.filter(|(other, _)| other.shares_storage(access));
            races::check(checked, sharing.map(|(_, other)| other), &clock, access);
        }
    }
}

fn check_queues(checked: &CheckedCall<'_>, object: &Object, state: &CommandBufferState) {
    let (given, own) = (devices_of_queues(checked), &state.devices);
    if !given.is_empty() && given.len() != own.len() {
        let message =
            format!("{object} was made for {} queues, and is given {}", own.len(), given.len());
        checked.fail(COMMAND_BUFFER_QUEUES, CL_INVALID_VALUE, message);
    } else if let Some(index) = given.iter().zip(own).position(|(given, own)| given != own) {
        let message = format!(
            "`queues[{index}]` has another device than the queue that {object} was made for"
        );
        // The status has changed between the extension's revisions.
        checked.report(Finding::new(COMMAND_BUFFER_QUEUES, message));
    }
}

fn awaited(checked: &CheckedCall<'_>) -> impl Iterator<Item = u64> {
    let list = checked.call.command.effects.waits_for;
    list.map(|list| checked.numbers(list.position)).into_iter().flatten()
}

/// The recorded commands that come before the one that the call records.
fn earlier(checked: &CheckedCall<'_>, state: &CommandBufferState, recorded: &Recorded) -> Clock {
    let mut clock = Clock::default();
    awaited(checked)
        .filter_map(|point| recorded.sync_points.get(&point))
        .for_each(|own| clock.merge(own));
    let is_fence = checked.call.command.effects.fence.is_some();
    state.order.add_earlier(&mut clock, is_fence && awaited(checked).next().is_none());
    clock
}

/// Records what a successful call that enqueues nothing has done to a command buffer.
pub fn after(checked: &CheckedCall<'_>, accesses: Vec<MemoryAccess>) {
    let command = checked.call.command;
    let Some((_, state)) = of(checked) else {
        // A remapped copy gets no state, and is opaque.
        if checked.gives(COMMAND_BUFFER) && checked.first(COMMAND_BUFFER).is_none() {
            create(checked);
        }
        return;
    };
    let recorded = &mut *locked(&state.recorded);
    recorded.is_finalized |= command.name == FINALIZE;
    if command.name == UPDATE {
        (recorded.is_opaque, recorded.accesses, recorded.kernel_memory) =
            (true, Vec::new(), Vec::new());
    }
    if command.effects.records.is_none() {
        return;
    }
    let mut clock = earlier(checked, state, recorded);
    let command_id = state.order.enqueue(&mut clock, command.effects.fence == Some(Fence::Barrier));
    let kernel =
        checked.first(KERNEL).map(|kernel| KernelState::of(&checked.checker.driver, kernel));
    recorded.kernel_memory.extend(kernel.into_iter().flat_map(KernelMemory::of));
    recorded.is_opaque |= kernel.is_some_and(|kernel| kernel.shares_memory_with_host.load(Relaxed))
        || accesses.iter().any(|access| access.memory.is_none());
    for access in accesses.into_iter().filter(|access| access.memory.is_some()) {
        let own = RecordedAccess {
            command_id: command_id.clone(),
            extent: access.extent,
            clock: clock.clone(),
            command: command.name,
            kernel: kernel.map(|kernel| kernel.name.clone()),
            place: checked.place().clone(),
            is_earlier_place: false,
        };
        recorded.accesses.push((access, own));
    }
    let given = checked.call.position("sync_point").and_then(|position| checked.bytes(position));
    recorded.sync_points.extend(given.map(|bytes| (word(bytes), clock)));
}

fn create(checked: &CheckedCall<'_>) {
    let devices = devices_of_queues(checked);
    // With several queues all commands count as ordered, which can only hide a race.
    let is_in_order = devices.len() != 1
        || checked
            .first(QUEUE)
            .is_none_or(|queue| QueueState::of(checked.checker, queue).is_in_order);
    for object in checked.created() {
        CommandBufferState::get_or_attach(&object, || CommandBufferState {
            devices: devices.clone(),
            order: QueueState::new(object.to_string(), is_in_order),
            recorded: Default::default(),
        });
    }
}
