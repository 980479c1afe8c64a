//! Checks that enumerations and flags have known values, and that property lists are well formed.

use super::{compatibility, handles};
use crate::{
    checked_call::CheckedCall,
    finding::Finding,
    state::handle_types::{DEVICE, PLATFORM},
};
use clbind::{
    layer::description::{Kind, Property, Role, Shape},
    sys::*,
};
use clbind_observe::memory::{signed, word};
use clbind_report::rules::*;

pub fn check(checked: &CheckedCall<'_>, position: usize) {
    let parameter = &checked.call.command.parameters[position];
    match (&parameter.role, parameter.shape.kind) {
        _ if !parameter.is_followed => {
            check_value(checked, parameter.name, parameter.shape, checked.call.words[position])
        }
        (Role::Reference { .. }, Kind::Struct(members)) => {
            let Some(bytes) = checked.bytes(position) else { return };
            for (name, offset, shape) in members {
                check_value(checked, name, shape, word(&bytes[*offset..][..shape.size]));
            }
        }
        (Role::Properties { .. }, _) if checked.bytes(position).is_some() => {
            check_list(checked, position, parameter.properties)
        }
        _ => {}
    }
}

/// Warns of a value that is not one of its group of constants. Negative numbers pass, since a user event's status may
/// be any of them.
fn check_value(checked: &CheckedCall<'_>, name: &str, shape: &Shape, value: u64) {
    if let Kind::Named(named) = shape.kind
        && !named(value).is_known()
        && !(shape.size == 4 && signed(value, 4) < 0)
    {
        checked.report(Finding::new(
            UNKNOWN_VALUE,
            format!("`{name}` is {}, which we do not know as one of its values", named(value)),
        ));
    }
}

fn words(checked: &CheckedCall<'_>, position: usize) -> Vec<u64> {
    let size = checked.call.command.parameters[position].shape.size;
    checked.numbers(position).into_iter().map(|word| signed(word, size) as u64).collect()
}

/// The entries of a property list before the first unknown key, and that key. Parsing must stop there, since its value
/// could have any length.
fn known_entries<'a>(
    keys: &'a [Property],
    words: &'a [u64],
) -> (Vec<(&'a Property, &'a [u64])>, Option<u64>) {
    let mut entries = Vec::new();
    for (key, values) in Property::entries(keys, words) {
        match keys.iter().find(|known| known.key == key) {
            Some(property) => entries.push((property, values)),
            None => return (entries, Some(key)),
        }
    }
    (entries, None)
}

/// The keys of the call's property list, each with its values.
pub fn properties(checked: &CheckedCall<'_>) -> Vec<(u64, Vec<u64>)> {
    let mut all = Vec::new();
    for (position, parameter) in checked.call.command.parameters.iter().enumerate() {
        if let Role::Properties { .. } = parameter.role {
            let words = words(checked, position);
            let entries = Property::entries(parameter.properties, &words);
            all.extend(entries.map(|(key, values)| (key, values.to_vec())));
        }
    }
    all
}

pub fn property(checked: &CheckedCall<'_>, key: u64) -> Option<Vec<u64>> {
    properties(checked).into_iter().find(|(own, _)| *own == key).map(|(_, values)| values)
}

/// The memory flags at `position`, with those that the call's property list adds.
pub fn flags(checked: &CheckedCall<'_>, position: usize) -> u64 {
    let keys = [CL_MEM_FLAGS.into(), CL_MEM_FLAGS_INTEL];
    let listed = properties(checked).into_iter().filter(|(key, _)| keys.contains(key));
    listed
        .flat_map(|(_, values)| values)
        .fold(checked.call.words[position], |all, flags| all | flags)
}

fn check_list(checked: &CheckedCall<'_>, position: usize, keys: &[Property]) {
    let (words, list) = (words(checked, position), checked.name(position));
    let (entries, unknown) = known_entries(keys, &words);
    for (index, (property, values)) in entries.iter().enumerate() {
        let name = property.name;
        if entries[..index].iter().any(|(earlier, _)| earlier.key == property.key) {
            let message = format!("`{list}` has {name} twice");
            checked.fail(REPEATED_PROPERTY, checked.if_invalid(position), message);
        }
        for value in *values {
            check_value(checked, name, property.shape, *value);
            let what = || format!("the value of {name}");
            if property.key == CL_CONTEXT_PLATFORM as u64 && *value != 0 {
                handles::find(checked, (PLATFORM, *value), &what, CL_INVALID_PLATFORM);
            } else if let Kind::Counted(DEVICE) = property.shape.kind
                && let Some((device, first)) =
                    handles::find(checked, (DEVICE, *value), &what, CL_INVALID_DEVICE)
                        .zip(checked.object(0))
            {
                compatibility::check_device(checked, first, &device);
            }
        }
    }
    if let Some(key) = unknown {
        let message = format!("`{list}` has the key {key:#x}, which we do not know");
        return checked.report(Finding::new(UNKNOWN_VALUE, message));
    }
    for required in keys.iter().filter(|key| key.is_required) {
        if entries.iter().all(|(given, _)| given.key != required.key) {
            let message = format!("`{list}` lacks {}", required.name);
            checked.fail(MISSING_PROPERTY, checked.if_empty(position), message);
        }
    }
}
