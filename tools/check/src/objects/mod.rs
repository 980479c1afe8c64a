//! The specification's error conditions that need code of their own.

mod arguments;
mod creation;
mod images;
mod launch;
mod limits;
pub mod memory;
mod programs;
mod ranges;
pub mod region;
mod signature;

use crate::{notes::KERNEL, visit::Visit};
use clbind::layer::description::{Blocking, Purpose};
use clbind_observe::{Object, Returned};
use memory::Touch;
use std::sync::{Arc, atomic::Ordering::Relaxed};

/// Returns the memory that the command reads and writes.
pub fn before(visit: &Visit<'_>) -> Vec<Touch> {
    let command = visit.call.command;
    if command.effects.enqueues.or(command.effects.records).is_some() {
        let mut touches = ranges::touches(visit);
        if command.effects.maps.is_some() {
            images::check_mapping(visit);
        }
        visit
            .first(KERNEL)
            .into_iter()
            .for_each(|kernel| launch::check(visit, kernel, &mut touches));
        return touches;
    }
    match command.name {
        "clCreateSubBuffer" => _ = creation::sub_buffer(visit),
        "clCreateSemaphoreWithPropertiesKHR" => creation::semaphore(visit),
        "clCreateSampler" | "clCreateSamplerWithProperties" => creation::sampler(visit),
        "clSVMAlloc" => _ = creation::allocation(visit),
        "clCreateKernel" | "clCreateKernelsInProgram" => _ = programs::before_kernel(visit),
        name if name.starts_with("clCreateCommandQueue") => creation::queue(visit),
        _ if builds(visit) => _ = programs::before_build(visit),
        _ if sets_argument(visit) => arguments::check(visit),
        _ if visit
            .arguments()
            .iter()
            .any(|argument| matches!(argument.purpose, Purpose::HostImage { .. })) =>
        {
            _ = images::check(visit)
        }
        _ => {}
    }
    Vec::new()
}

pub fn after(visit: &Visit<'_>, returned: Returned) {
    let effects = visit.call.command.effects;
    if builds(visit) {
        programs::after_build(visit, returned);
    } else if returned.has_succeeded && sets_argument(visit) {
        arguments::set(visit);
    } else if visit.call.command.name.starts_with("clSetKernelExecInfo") {
        let kernels =
            visit.object(0).into_iter().map(|kernel| arguments::Kernel::of(visit, kernel));
        kernels.for_each(|kernel| kernel.shares_memory_with_host.store(true, Relaxed));
    } else if let Some(original) = effects
        .copies
        .and_then(|position| visit.object(position))
        .filter(|original| original.key.0 == KERNEL)
    {
        visit.created().iter().for_each(|copy| arguments::copy(visit, original, copy));
    }
}

fn builds(visit: &Visit<'_>) -> bool {
    matches!(visit.call.command.effects.blocks, Blocking::Without(_))
}

/// As the core's commands and the vendors' do alike.
fn sets_argument(visit: &Visit<'_>) -> bool {
    visit.call.command.effects.exclusive == Some(0) && visit.call.position("arg_index") == Some(1)
}

pub fn name_of_kernel(visit: &Visit<'_>, kernel: &Object) -> Arc<str> {
    arguments::Kernel::of(visit, kernel).name.clone()
}

/// Whether the kernel was given memory that we do not follow, or that the host may watch while it runs.
pub fn shares_memory_with_host(visit: &Visit<'_>, kernel: &Object) -> bool {
    arguments::Kernel::of(visit, kernel).shares_memory_with_host.load(Relaxed)
}
