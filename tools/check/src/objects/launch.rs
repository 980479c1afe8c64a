//! Checks a kernel launch: its arguments, its local memory and its work sizes.

use super::ranges;
use crate::{
    checked_call::CheckedCall,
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
                let fail = if checked.checker.bypass.is_ruled_out() {
                    CheckedCall::fail
                } else {
                    CheckedCall::fail_if_refused
                };
                let message = format!("{} was never set", kernel.describe(index));
                fail(checked, UNSET_ARGUMENT, CL_INVALID_KERNEL_ARGS, message);
            }
            Some(argument) => {
                accesses.extend(check_argument(checked, kernel, index, argument));
                (argument.setter, argument.displaced) = (None, None);
            }
        }
    }
    let local_bytes = arguments
        .iter()
        .flatten()
        .map(|argument| argument.local_bytes)
        .fold(0, u64::saturating_add);
    drop(arguments);
    let queue = checked.first(QUEUE).or_else(|| checked.object(0)?.ancestor(QUEUE));
    let Some(device) = queue.and_then(|queue| checked.checker.driver.devices(queue)?.all.first())
    else {
        return;
    };
    let limits = limits_on(checked, kernel, object, *device, local_bytes);
    if !limits.is_built {
        return checked.fail(
            NOT_BUILT,
            CL_INVALID_PROGRAM_EXECUTABLE,
            format!("the program of {object} is not built for the queue's device"),
        );
    }
    if local_bytes.saturating_add(limits.own_local_bytes) > limits.local_bytes {
        // A driver may pad each argument, so only its answer for these arguments is certain.
        let total = limits::local_memory(&checked.checker.driver, object, *device).max(local_bytes);
        if total > limits.local_bytes {
            let message = format!(
                "{object} needs {total} bytes of local memory, {local_bytes} of them for its arguments, \
                 and CL_DEVICE_LOCAL_MEM_SIZE is {}",
                limits.local_bytes
            );
            checked.fail(LOCAL_MEMORY, CL_OUT_OF_RESOURCES, message);
        }
    }
    if let Some(position) = checked.call.position("work_dim") {
        let global = checked.numbers(position + 2);
        if global.is_empty() || global.contains(&0) {
            accesses.clear();
        }
        check_sizes(checked, object, &limits, position, &global);
    }
}

fn limits_on(
    checked: &CheckedCall<'_>,
    kernel: &KernelState,
    object: &Object,
    device: u64,
    local_bytes: u64,
) -> Arc<KernelLimits> {
    let known = locked(&kernel.limits).iter().find(|limits| limits.device == device).cloned();
    known.unwrap_or_else(|| {
        let limits =
            Arc::new(KernelLimits::ask(&checked.checker.driver, object, device, local_bytes));
        checked.checker.host().kernels_may_write |= limits.reaches_host_memory;
        locked(&kernel.limits).push(limits.clone());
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

/// Checks the work sizes. `work_dim` is at `position`, and the offset, the global size and the local size follow it.
fn check_sizes(
    checked: &CheckedCall<'_>,
    kernel: &Object,
    limits: &KernelLimits,
    position: usize,
    global: &[u64],
) {
    let dimensions = checked.call.words[position];
    if dimensions > limits.item_sizes.len() as u64 && !limits.item_sizes.is_empty() {
        let message =
            format!("`work_dim` is {dimensions}, and the device has {}", limits.item_sizes.len());
        return checked.fail(WORK_DIMENSIONS, CL_INVALID_WORK_DIMENSION, message);
    }
    let [offset, local] = [1, 3].map(|after| checked.numbers(position + after));
    let shown =
        |sizes: &[u64]| if let [one] = sizes { one.to_string() } else { format!("{sizes:?}") };
    if !limits.allows_zero_size && (global.is_empty() || global.contains(&0)) {
        return checked.fail(
            GLOBAL_SIZE,
            CL_INVALID_GLOBAL_WORK_SIZE,
            format!(
                "the global size is {}, and the device is older than OpenCL 2.1",
                shown(global)
            ),
        );
    }
    let is_beyond = |(size, offset): (&u64, &u64)| {
        size.checked_add(*offset).is_none_or(|end| end > limits.largest_size)
    };
    if global.iter().zip(offset.iter().chain([0].iter().cycle())).any(is_beyond) {
        let status = if global.iter().any(|size| *size > limits.largest_size) {
            CL_INVALID_GLOBAL_WORK_SIZE
        } else {
            CL_INVALID_GLOBAL_OFFSET
        };
        return checked.fail(
            GLOBAL_SIZE,
            status,
            format!(
                "the global size {} from the offset {} ends beyond {}",
                shown(global),
                shown(&offset),
                limits.largest_size
            ),
        );
    }
    if local.is_empty() {
        return;
    }
    let items = local.iter().copied().fold(1, u64::saturating_mul);
    let is_required = |required: &[u64]| {
        required.iter().enumerate().all(|(at, size)| local.get(at).unwrap_or(&1) == size)
    };
    let (rule, status, problem) = if !limits.required.is_empty() && !is_required(&limits.required) {
        (
            REQUIRED_GROUP_SIZE,
            CL_INVALID_WORK_GROUP_SIZE,
            format!("is not the {:?} that {kernel} requires", limits.required),
        )
    } else if items == 0 || items > limits.group_size {
        (
            GROUP_SIZE,
            CL_INVALID_WORK_GROUP_SIZE,
            format!(
                "makes groups of {items} work-items, and {kernel} takes 1 to {}",
                limits.group_size
            ),
        )
    } else if local.iter().zip(&limits.item_sizes).any(|(size, most)| size > most) {
        (
            GROUP_DIMENSION,
            CL_INVALID_WORK_ITEM_SIZE,
            format!("exceeds the device's {:?}", limits.item_sizes),
        )
    } else if limits.is_uniform
        && global.iter().zip(&local).any(|(global, local)| global % local != 0)
    {
        (
            INDIVISIBLE_SIZE,
            CL_INVALID_WORK_GROUP_SIZE,
            format!("does not divide the global size {}", shown(global)),
        )
    } else {
        return;
    };
    checked.fail(rule, status, format!("the local size {} {problem}", shown(&local)));
}
