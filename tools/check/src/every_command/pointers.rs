//! Checks that pointers are not null where data is needed, and that they agree with their counts and flags.

use super::values;
use crate::checked_call::CheckedCall;
use clbind::{
    layer::description::{Kind, Parameter, ParameterId, Role},
    sys::*,
};
use clbind_observe::{Contents, answer};
use clbind_report::rules::*;

pub fn check(checked: &CheckedCall<'_>, position: usize, parameter: &Parameter) {
    let words = checked.call.words;
    let (word, name) = (words[position], parameter.name);
    match parameter.role {
        Role::Count { of, nonzero, .. } => check_count(checked, position, of, nonzero),
        // The count may be zero for an array that receives new objects, since there may be none.
        Role::Capacity { of: ParameterId { position: list, .. }, .. }
            if word == 0
                && !checked.call.command.effects.gives.iter().any(|given| given.is_owned)
                && words[list] != 0
                && matches!(checked.call.command.parameters[list].role, Role::List { .. }) =>
        {
            let message = format!("`{name}` is 0, but `{}` is not null", checked.name(list));
            checked.fail(ARRAY_WITHOUT_COUNT, CL_INVALID_VALUE, message);
        }
        Role::UserData { of: ParameterId { position: callback, .. }, .. }
            if word != 0
                && words[callback] == 0
                && checked.arguments()[callback].is_nullable
                && checked.call.command.effects.enqueues.is_none() =>
        {
            let message = format!("`{name}` is given, but `{}` is null", checked.name(callback));
            checked.fail(DATA_WITHOUT_CALLBACK, CL_INVALID_VALUE, message);
        }
        Role::HostBuffer { flags, .. } | Role::HostImage { flags, .. } => {
            check_host_pointer(checked, position, flags.position)
        }
        _ if word == 0 && is_needed(checked, position, parameter) => {
            let status = match parameter.role {
                Role::Properties { .. } => checked.if_empty(position),
                _ => checked.if_invalid(position),
            };
            checked.fail(NULL_POINTER, status, format!("`{name}` is null"));
        }
        _ => {}
    }
    if let Contents::Texts { first, .. } = &checked.call.contents[position]
        && let Some(index) = first.iter().position(|(address, _)| *address == 0)
    {
        let message = format!("`{name}[{index}]` is null");
        checked.fail(NULL_POINTER, checked.if_invalid(position), message);
    }
    if let Role::Reply { count: room, key: Some(key), .. } = parameter.role
        && let Some(answer) = answer(parameter, words)
            .filter(|answer| !answer.is_array && !matches!(answer.shape.kind, Kind::Array(_)))
        && word != 0
        && words[room.position] < answer.shape.size as u64
    {
        let message = format!(
            "{} takes {} bytes, and `{}` is {}",
            checked.shown(key.position),
            answer.shape.size,
            checked.name(room.position),
            words[room.position]
        );
        checked.fail(REPLY_TOO_SMALL, CL_INVALID_VALUE, message);
    }
}

/// Whether the pointer at `position` must not be null. Arrays with a count are left to `check_count`. Outputs are not
/// tested, since many may be null although the wrappers always pass them.
fn is_needed(checked: &CheckedCall<'_>, position: usize, parameter: &Parameter) -> bool {
    let is_read = match parameter.role {
        Role::Data { count, .. } => {
            parameter.is_followed && checked.call.words[count.position] != 0
        }
        Role::String { .. }
        | Role::Properties { .. }
        | Role::Reference { .. }
        | Role::Array { .. } => parameter.is_followed,
        Role::Pointer { .. } | Role::Callback { .. } | Role::FixedData { .. } => true,
        Role::Bytes { .. } | Role::Rectangle { .. } | Role::Pixels { .. } => true,
        _ => false,
    };
    let allows_null = |own: &Parameter| own.is_nullable || matches!(own.role, Role::Zero);
    is_read && !checked.call.command.calls().any(|call| allows_null(&call[position]))
}

fn check_count(
    checked: &CheckedCall<'_>,
    position: usize,
    arrays: &[ParameterId],
    is_nonzero: bool,
) {
    let (call, Some(&ParameterId { position: array, .. })) = (&checked.call, arrays.first()) else {
        return;
    };
    let (count, is_null) = (call.words[position], call.words[array] == 0);
    let is_awaited = call.command.effects.waits_for.is_some_and(|list| list.position == array);
    // Sizes of a launch have rules of their own, which depend on the device.
    if matches!(call.command.parameters[array].shape.kind, Kind::Unsigned) && !is_awaited {
        return;
    }
    let is_wait_list = is_awaited && !is_nonzero;
    let status = if is_wait_list { checked.if_invalid(array) } else { CL_INVALID_VALUE };
    let is_needed =
        |own: &[Parameter]| matches!(own[position].role, Role::Count { nonzero: true, .. });
    let (rule, problem) = match (count, is_null) {
        (0, _) if call.command.calls().all(is_needed) => (EMPTY_ARRAY, "needs an element"),
        (0, false) => (ARRAY_WITHOUT_COUNT, "is not null"),
        (1.., true) => (NULL_POINTER, "is null"),
        _ => return,
    };
    if !checked.checker.observer.is_ignored(call.command, call.words, array) {
        let (name, array) = (checked.name(position), checked.name(array));
        checked.fail(rule, status, format!("`{name}` is {count}, but `{array}` {problem}"));
    }
}

fn check_host_pointer(checked: &CheckedCall<'_>, position: usize, flags: usize) {
    let flags = values::flags(checked, flags);
    let is_given = checked.call.words[position] != 0;
    let is_wanted = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0;
    let (name, named) = (checked.name(position), clbind::names::cl_mem_flags(flags));
    // A vendor's flag can give the pointer a meaning.
    if is_given && !is_wanted && flags < CL_MEM_KERNEL_READ_AND_WRITE << 1 {
        let message = format!(
            "`{name}` is given, but the flags, {named}, have neither CL_MEM_USE_HOST_PTR nor CL_MEM_COPY_HOST_PTR"
        );
        checked.fail(HOST_POINTER, CL_INVALID_HOST_PTR, message);
    } else if is_wanted && !is_given {
        let message = format!("`{name}` is null, but the flags are {named}");
        checked.fail(HOST_POINTER, CL_INVALID_HOST_PTR, message);
    }
}
