//! Reports calls and commands that have failed for a reason that no other rule has found.

use super::{handles, suspects};
use crate::{
    checked_call::CheckedCall,
    finding::Finding,
    state::{attachments::Lifecycle, checker::Checker, driver::raw, handle_types::EVENT},
};
use clbind::{layer::description::Role, names, sys::*};
use clbind_observe::{Object, Returned};
use clbind_report::rules::{REFUSED, REPLY_TOO_SMALL};

/// Statuses that are no mistake. They say that there is no such platform or device, or no information on a kernel's
/// parameter.
const ANSWERS: [i32; 3] =
    [CL_DEVICE_NOT_FOUND, CL_PLATFORM_NOT_FOUND_KHR, CL_KERNEL_ARG_INFO_NOT_AVAILABLE];
/// Statuses that are no mistake for a query. They say that the driver lacks the key or the feature.
const ANSWERS_OF_QUERIES: [i32; 2] = [CL_INVALID_VALUE, CL_INVALID_OPERATION];

/// Reports the failure of the call, unless a rule has explained it or it only answers a question.
///
/// # Safety
///
/// `pass_on` must be what `Layer::around` was given for this call.
pub unsafe fn check(
    checked: &CheckedCall<'_>,
    returned: Returned,
    pass_on: &dyn Fn(&[u64]) -> u64,
) {
    let has_no_memory = checked.call.command.effects.allocates.is_some() && returned.result == 0;
    let status = returned.status.filter(|status| *status != CL_SUCCESS);
    if status.is_none() && !has_no_memory {
        return;
    }
    checked.confirm(status);
    if checked.has_error() {
        return;
    }
    let Some(status) = status else {
        let finding = Finding::new(REFUSED, "the driver has given no memory".to_owned());
        return checked.report(suspects::add(checked, finding, CL_MEM_OBJECT_ALLOCATION_FAILURE));
    };
    let is_query =
        checked.call.command.parameters.iter().any(|own| matches!(own.role, Role::Reply { .. }));
    if is_query && ANSWERS_OF_QUERIES.contains(&status) {
        // SAFETY: `pass_on` belongs to this call, which is a query.
        unsafe { check_room(checked, pass_on) };
    } else if !ANSWERS.contains(&status) && !name_failed_commands(checked, status) {
        let causes = names::causes(checked.call.command.name, status);
        let causes = causes.map(|causes| format!(", which can mean: {causes}")).unwrap_or_default();
        let message =
            format!("the driver has refused the call with {}{causes}", names::cl_int(status));
        checked.report(suspects::add(checked, Finding::new(REFUSED, message), status));
    }
}

/// Reports a query whose buffer was too small. That has the same status as an unknown key, so this repeats the query
/// for the size alone.
///
/// # Safety
///
/// `pass_on` must be what `Layer::around` was given for this call, which must be a query.
unsafe fn check_room(checked: &CheckedCall<'_>, pass_on: &dyn Fn(&[u64]) -> u64) {
    for (position, parameter) in checked.call.command.parameters.iter().enumerate() {
        let Role::Reply { count, count_ret, .. } = parameter.role else { continue };
        let (room, size_ret) = (count.position, count_ret.position);
        let (mut words, mut size) = (checked.call.words.to_vec(), 0usize);
        (words[position], words[room]) = (0, 0);
        words[size_ret] = (&raw mut size).expose_provenance() as u64;
        let given = checked.call.words[room];
        if checked.call.words[position] != 0
            && pass_on(&words) as i32 == CL_SUCCESS
            && given < size as u64
        {
            let message =
                format!("the reply takes {size} bytes, and `{}` is {given}", checked.name(room));
            checked.fail(REPLY_TOO_SMALL, CL_INVALID_VALUE, message);
        }
    }
}

/// Reports each failed event in the call's wait list, if that is why the call failed. Returns whether it found any.
fn name_failed_commands(checked: &CheckedCall<'_>, status: i32) -> bool {
    let waits_for = checked.call.command.effects.waits_for;
    let awaited = waits_for.filter(|_| status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    let events = awaited.into_iter().flat_map(|position| checked.objects_at(position.position));
    let failed = events.filter(|event| event.key.0 == EVENT && handles::is_usable(checked, event));
    let findings = failed.filter_map(|event| {
        let status = checked.checker.driver.execution_status(cl_event::from_raw(raw(event.key.1)));
        (status < 0).then(|| failed_command(checked.checker, event, status))
    });
    findings.map(|finding| checked.report(finding)).count() > 0
}

pub fn failed_command(checker: &Checker, event: &Object, status: i32) -> Finding {
    let message = format!("{event}, from {}, has failed{}", event.creator, cause(status));
    let finding = Lifecycle::note_made(Finding::new(REFUSED, message), event);
    suspects::with_unfinished(checker, finding)
}

/// What follows "has failed". PoCL gives -1 for any failure, and does not mean the status of that number.
pub fn cause(status: i32) -> String {
    if status == -1 { String::new() } else { format!(" with {}", names::cl_int(status)) }
}
