//! The specification's error conditions that need code of their own.

mod arguments;
mod contexts;
mod creation;
mod images;
mod launch;
pub mod plain_arguments;
mod programs;
mod ranges;
mod semaphores;

use crate::{
    checked_call::CheckedCall,
    state::{handle_types::KERNEL, kernels::KernelState, memory::MemoryAccess},
};
use clbind::layer::description::{Parameter, Role};
use clbind_observe::{Returned, is_build};
use std::sync::atomic::Ordering::Relaxed;

const CREATE_SEMAPHORE: &str = "clCreateSemaphoreWithPropertiesKHR";

/// Runs the checks that are specific to the call's command. Returns the memory that the command reads and writes.
pub fn before(checked: &CheckedCall<'_>) -> Vec<MemoryAccess> {
    let command = checked.call.command;
    if command.effects.enqueues.or(command.effects.records).is_some() {
        let mut accesses = ranges::accesses(checked);
        if command.effects.maps.is_some() {
            images::check_mapping(checked);
        }
        semaphores::check_queue(checked);
        if let Some(kernel) = checked.first(KERNEL) {
            launch::check(checked, kernel, &mut accesses);
        }
        return accesses;
    }
    let is_host_image = |parameter: &Parameter| matches!(parameter.role, Role::HostImage { .. });
    match command.name {
        "clCreateSubBuffer" => _ = creation::sub_buffer(checked),
        "clCreateContext" | "clCreateContextFromType" => contexts::context(checked),
        "clCreateSubDevices" => _ = contexts::partition(checked),
        CREATE_SEMAPHORE => semaphores::check_creation(checked),
        "clCreateSampler" | "clCreateSamplerWithProperties" => creation::sampler(checked),
        "clSVMAlloc" => _ = creation::allocation(checked),
        "clCreateKernel" | "clCreateKernelsInProgram" => _ = programs::before_kernel(checked),
        name if name.starts_with("clCreateCommandQueue") => creation::queue(checked),
        _ if is_build(command) => _ = programs::before_build(checked),
        _ if sets_argument(checked) => arguments::check(checked),
        _ if checked.arguments().iter().any(is_host_image) => _ = images::check(checked),
        _ => {}
    }
    Vec::new()
}

pub fn after(checked: &CheckedCall<'_>, returned: Returned) {
    let effects = checked.call.command.effects;
    if is_build(checked.call.command) {
        programs::after_build(checked, returned);
    } else if returned.has_succeeded && sets_argument(checked) {
        arguments::set(checked);
    } else if checked.call.command.name == CREATE_SEMAPHORE {
        semaphores::after_creation(checked);
    } else if checked.call.command.name.starts_with("clSetKernelExecInfo") {
        if let Some(object) = checked.object(0) {
            let kernel = KernelState::of(&checked.checker.driver, object);
            kernel.shares_memory_with_host.store(true, Relaxed);
        }
    } else if let Some(original) = effects
        .copies
        .and_then(|position| checked.object(position.position))
        .filter(|original| original.key.0 == KERNEL)
    {
        checked.created().iter().for_each(|copy| arguments::copy(checked, original, copy));
    }
}

/// Whether the call sets a kernel's argument, through a core command or a vendor's.
fn sets_argument(checked: &CheckedCall<'_>) -> bool {
    checked.call.command.effects.exclusive.is_some_and(|kernel| kernel.position == 0)
        && checked.call.position("arg_index") == Some(1)
}
