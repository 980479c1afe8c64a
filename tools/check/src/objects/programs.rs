//! Checks the calls that build programs and create kernels.

use crate::{
    checked_call::CheckedCall,
    every_command::handles,
    finding::Finding,
    place::Place,
    state::{
        driver::{Driver, raw},
        handle_types::{KERNEL, PROGRAM},
        kernel_functions,
    },
};
use clbind::{owned::diagnosis, sys::*};
use clbind_observe::{Object, Returned};
use clbind_report::rules::*;
use std::sync::Arc;

/// Each device of the program, with the status of its last build there.
fn statuses(driver: &Driver, program: &Object) -> Vec<(u64, i32)> {
    let devices = driver.program(program.key.1, CL_PROGRAM_DEVICES).words().into_iter();
    devices
        .map(|device| {
            (device, driver.build(program.key.1, device, CL_PROGRAM_BUILD_STATUS).number() as i32)
        })
        .collect()
}

/// The program's binary type on each device that reports one.
fn binary_types(driver: &Driver, program: &Object) -> Vec<u32> {
    let replies = statuses(driver, program)
        .into_iter()
        .map(|(device, _)| driver.build(program.key.1, device, CL_PROGRAM_BINARY_TYPE));
    replies.filter(|reply| !reply.0.is_empty()).map(|reply| reply.number() as u32).collect()
}

pub fn before_build(checked: &CheckedCall<'_>) -> Option<()> {
    let (driver, command) = (&checked.checker.driver, checked.call.command.name);
    if let Some(inputs) = checked.call.position("input_programs") {
        let is_raw = |program: &&Arc<Object>| {
            let types = binary_types(driver, program);
            !types.is_empty()
                && types.iter().all(|ty| *ty == CL_PROGRAM_BINARY_TYPE_NONE)
                && program.creator == "clCreateProgramWithSource"
        };
        let program = checked.objects_at(inputs).find(is_raw)?;
        // If none was compiled, the specification has the call link nothing.
        let is_mixed = !checked.objects_at(inputs).all(|program| is_raw(&program));
        let finding =
            Finding::new(NOT_BUILDABLE, format!("{program} is linked, but was not compiled"));
        checked.report(finding.status(CL_INVALID_OPERATION).error_only_if(is_mixed));
        return None;
    }
    let program = checked.object(0)?;
    // The build's callback may make kernels before the call returns.
    kernel_functions::forget(program);
    if ["clLinkProgram", "clCreateProgramWithBuiltInKernels"].contains(&program.creator) {
        let message = format!(
            "{program} comes from {}, so {command} has nothing to work on",
            program.creator
        );
        checked.fail(NOT_BUILDABLE, CL_INVALID_OPERATION, message);
    }
    let is_its_kernel = |object: &&Object| {
        object.key.0 == KERNEL
            && object.parent.as_ref().is_some_and(|parent| parent.number == program.number)
    };
    // A first build cannot have kernels, and the search takes as long as there are objects.
    statuses(driver, program).iter().find(|(_, status)| *status == CL_BUILD_SUCCESS)?;
    let observer = &checked.checker.observer;
    let kernel = observer.objects().held().map(|(own, _)| own).find(is_its_kernel)?.to_string();
    let message = format!("{program} is built again while {kernel} is not released");
    checked.fail(PROGRAM_IN_USE, CL_INVALID_OPERATION, message);
    Some(())
}

pub fn after_build(checked: &CheckedCall<'_>, returned: Returned) {
    // Another thread may have made a kernel of the old build since the call began.
    if let Some(program) = checked.object(0).filter(|own| own.key.0 == PROGRAM) {
        kernel_functions::forget(program);
    }
    let failures = [CL_BUILD_PROGRAM_FAILURE, CL_COMPILE_PROGRAM_FAILURE, CL_LINK_PROGRAM_FAILURE];
    let Some(status) =
        returned.status.filter(|status| failures.contains(status) && !checked.has_error())
    else {
        return;
    };
    let program = if checked.call.command.effects.gives.is_empty() {
        checked.object(0).cloned()
    } else {
        checked.created().pop()
    };
    // A callback may have released it.
    let program = program.filter(|program| handles::is_usable(checked, program));
    let name = program.as_ref().map_or("the program".to_owned(), ToString::to_string);
    let finding = Finding::new(BUILD_FAILED, format!("{name} did not build")).status(status);
    checked.report(
        program.iter().fold(finding, |finding, program| with_logs(checked, finding, program)),
    );
}

fn with_logs(checked: &CheckedCall<'_>, finding: Finding, program: &Object) -> Finding {
    let driver = &checked.checker.driver;
    let failed =
        statuses(driver, program).into_iter().filter(|(_, status)| *status == CL_BUILD_ERROR);
    failed.fold(finding, |finding, (device, _)| {
        let log = driver.build(program.key.1, device, CL_PROGRAM_BUILD_LOG).text();
        finding.note(log.lines().map(|line| format!("| {line}\n")).collect(), &Place::default())
    })
}

pub fn before_kernel(checked: &CheckedCall<'_>) -> Option<()> {
    let (driver, program) = (&checked.checker.driver, checked.object(0)?);
    let asked = checked.call.position("kernel_name").and_then(|position| checked.bytes(position));
    if asked.is_some_and(|name| kernel_functions::is_known(program, name)) {
        return None;
    }
    // A binary or a built-in kernel may be ready without a build.
    let statuses = statuses(driver, program);
    if program.creator == "clCreateProgramWithSource"
        && !statuses.is_empty()
        && statuses.iter().all(|(_, status)| *status != CL_BUILD_SUCCESS)
    {
        let finding =
            Finding::new(NOT_BUILT, format!("{program} has not been built, or its build failed"))
                .status(CL_INVALID_PROGRAM_EXECUTABLE);
        checked.report(with_logs(checked, finding, program));
        return None;
    }
    let count = driver.program(program.key.1, CL_PROGRAM_NUM_KERNELS).number();
    let room = checked.word("num_kernels");
    if checked.word("kernels") != 0 && room < count {
        let message = format!("{program} has {count} kernels, and `num_kernels` is {room}");
        checked.fail(REPLY_TOO_SMALL, CL_INVALID_VALUE, message);
    }
    let handle = cl_program::from_raw(raw(program.key.1));
    // SAFETY: the program is alive.
    checked.fail_for(unsafe { diagnosis::kernel_name(&driver.cl, handle, program, asked?) });
    Some(())
}
