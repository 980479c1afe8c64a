//! Checks a kernel launch: its arguments, its local memory and its work sizes.

use super::ranges;
use crate::{
    checked_call::{CheckedCall, WorkSizes},
    every_command::handles,
    finding::Finding,
    order::queues,
    state::{
        attachments::Lifecycle,
        handle_types::{MEMORY, QUEUE},
        kernels::{Argument, KernelState},
        limits::{self, KernelLimits},
        locks::locked,
        memory::{AccessMode, MemoryAccess, MemoryState},
        signature::ParameterKind,
    },
};
use clbind::sys::*;
use clbind_observe::{ALLOCATION, Object, process};
use clbind_report::rules::*;
use std::sync::{Arc, atomic::Ordering::Relaxed};

/// Checks a launch of the kernel `object`, and adds the memory that its arguments use to `accesses`.
pub fn check(checked: &CheckedCall<'_>, object: &Arc<Object>, accesses: &mut Vec<MemoryAccess>) {
    let kernel = KernelState::of(&checked.checker.driver, object);
    let mut arguments = locked(&kernel.arguments);
    for (index, argument) in arguments.iter_mut().enumerate() {
        match argument {
            // A command that can be updated may get its arguments later.
            None if checked.call.command.effects.records.is_some() => {}
            None => {
                let message = format!("{} was never set", kernel.describe(index));
                checked.fail_unless_bypassed(UNSET_ARGUMENT, CL_INVALID_KERNEL_ARGS, message);
            }
            Some(argument) => {
                if let Some(access) = check_argument(checked, kernel, index, argument) {
                    add_access(accesses, access);
                }
                (argument.setter, argument.displaced) = (None, None);
            }
        }
    }
    let local_bytes = arguments
        .iter()
        .flatten()
        .map(|argument| argument.local_bytes)
        .fold(0, u64::saturating_add);
    let constants = arguments.iter().enumerate().filter(|(index, _)| kernel.is_constant(*index));
    let constants = Vec::from_iter(constants.map(|(index, argument)| {
        (index, argument.as_ref().and_then(|argument| argument.object.clone()))
    }));
    drop(arguments);
    let queue = checked.first(QUEUE).or_else(|| checked.object(0)?.ancestor(QUEUE));
    let Some(device) = queue.and_then(|queue| checked.checker.driver.devices(queue)?.all.first())
    else {
        return;
    };
    let limits = limits_on(checked, kernel, object, *device, local_bytes);
    if !limits.is_built {
        let message = format!("the program of {object} is not built for the queue's device");
        return checked.fail(NOT_BUILT, CL_INVALID_PROGRAM_EXECUTABLE, message);
    }
    if local_bytes.saturating_add(limits.own_local_bytes) > limits.launch.local_bytes {
        // A driver may pad each argument, so only its answer for these arguments is certain.
        let total = limits::local_memory(&checked.checker.driver, object, *device).max(local_bytes);
        let parts = format!(", {local_bytes} of them for its arguments");
        checked.fail_for(limits.launch.local_memory(object, total, &parts));
    }
    check_constants(checked, kernel, &limits, &constants);
    if let Some(WorkSizes { dimensions, offset, global, local }) = checked.work_sizes() {
        if global.is_empty() || global.contains(&0) {
            accesses.clear();
        }
        checked.fail_for(limits.launch.sizes(object, *dimensions, [offset, global, local]));
    }
}

/// Adds the access of an argument. An object that is given twice gets one, with the stronger mode.
fn add_access(accesses: &mut Vec<MemoryAccess>, new: MemoryAccess) {
    let number = |access: &MemoryAccess| access.memory.as_ref().map(|object| object.number);
    match accesses.iter_mut().find(|own| number(own) == number(&new)) {
        Some(own) => own.extent.mode = own.extent.mode.max(new.extent.mode),
        None => accesses.push(new),
    }
}

/// Holds the `constant` arguments, each with its index, to the device's limits. The specification has no status for
/// this, and a driver may read other bytes in silence.
fn check_constants(
    checked: &CheckedCall<'_>,
    kernel: &KernelState,
    limits: &KernelLimits,
    constants: &[(usize, Option<Arc<Object>>)],
) {
    let report = |message| checked.report(Finding::new(CONSTANT_MEMORY, message));
    let (count, most) = (constants.len() as u64, limits.constant_arguments);
    if (1..count).contains(&most) {
        let name = &kernel.name;
        report(format!(
            "{name} has {count} `constant` arguments, and CL_DEVICE_MAX_CONSTANT_ARGS is {most}"
        ));
    }
    for (index, object) in constants {
        // An argument may point to the last few bytes of an allocation.
        let Some(buffer) = object.as_ref().filter(|object| object.key.0 == MEMORY) else {
            continue;
        };
        let (size, most) = (buffer.size.unwrap_or(0), limits.constant_bytes);
        if (1..size).contains(&most) {
            report(format!(
                "{} is {buffer}, which has {size} bytes, and CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE is {most}",
                kernel.describe(*index)
            ));
        }
    }
}

fn limits_on(
    checked: &CheckedCall<'_>,
    kernel: &KernelState,
    object: &Object,
    device: u64,
    local_bytes: u64,
) -> Arc<KernelLimits> {
    let known =
        locked(&kernel.function.limits).iter().find(|limits| limits.device == device).cloned();
    known.unwrap_or_else(|| {
        let limits =
            Arc::new(KernelLimits::ask(&checked.checker.driver, object, device, local_bytes));
        checked.checker.host().kernels_may_write |= limits.reaches_host_memory;
        locked(&kernel.function.limits).push(limits.clone());
        limits
    })
}

/// Checks an argument that has been set. Returns how the kernel accesses it, if it is memory.
fn check_argument(
    checked: &CheckedCall<'_>,
    kernel: &KernelState,
    index: usize,
    argument: &Argument,
) -> Option<MemoryAccess> {
    if let Some((own, other)) =
        argument.displaced.zip(argument.setter).filter(|(own, _)| *own == process::thread())
    {
        let message = format!(
            "thread {own} set {}, but thread {other} set it again before this launch",
            kernel.describe(index)
        );
        checked.report(Finding::new(SHARED_KERNEL, message).error_only_if(false));
    }
    let object = argument.object.as_ref()?;
    if !handles::is_usable(checked, object) {
        let lifecycle = Lifecycle::of(object);
        if !lifecycle.may_live_on.load(Relaxed)
            && lifecycle.freed_by.get().is_none_or(|free| queues::comes_after(checked, free))
            && handles::keeper(&checked.checker.observer.objects(), object.key).is_none()
        {
            let message = format!(
                "{} is {object}, which was released before this launch",
                kernel.describe(index)
            );
            let is_certain =
                !checked.checker.bypass.may_have_revived(&checked.checker.driver, object.key);
            let finding = Finding::new(RELEASED_ARGUMENT, message).error_only_if(is_certain);
            checked.report(handles::with_lifecycle_notes(finding, object));
        }
        return None;
    }
    if ![MEMORY, ALLOCATION].contains(&object.key.0) || object.kind == "pipe" {
        return None;
    }
    ranges::check_alignment(checked, object);
    let flags = MemoryState::of(&checked.checker.driver, object).flags;
    let mode = match kernel.parameter_kind(index) {
        Some(
            ParameterKind::Buffer { is_const: true }
            | ParameterKind::Image(_, CL_KERNEL_ARG_ACCESS_READ_ONLY),
        ) => AccessMode::Reads,
        Some(ParameterKind::Image(_, CL_KERNEL_ARG_ACCESS_WRITE_ONLY)) => AccessMode::Writes,
        _ if flags & CL_MEM_READ_ONLY != 0 => AccessMode::Reads,
        _ if flags & CL_MEM_WRITE_ONLY != 0 => AccessMode::Writes,
        _ => AccessMode::MayWrite,
    };
    Some(MemoryAccess::within(&checked.checker.driver, object, mode))
}
