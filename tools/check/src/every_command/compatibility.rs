//! Checks that a call's objects belong to one context, and that their platform or device supports the command.

use crate::{
    checked_call::CheckedCall,
    finding::Finding,
    state::{
        attachments::Attachment,
        handle_types::{CONTEXT, DEVICE, PROGRAM},
    },
};
use clbind::sys::*;
use clbind_observe::Object;
use clbind_report::rules::*;
use std::{collections::BTreeSet, sync::Arc};

pub fn check(checked: &CheckedCall<'_>) {
    let Some((_, first)) = checked.objects.first() else { return };
    check_availability(checked, first);
    let Some((_, first)) = checked.objects.iter().find(|(_, object)| context_of(object).is_some())
    else {
        return;
    };
    for (_, object) in checked.objects.iter().filter(|(_, object)| !Arc::ptr_eq(object, first)) {
        match object.key.0 {
            DEVICE => check_device(checked, first, object),
            _ => check_context(checked, first, object, CL_INVALID_CONTEXT),
        }
    }
}

fn context_of(object: &Arc<Object>) -> Option<&Arc<Object>> {
    if object.key.0 == CONTEXT { Some(object) } else { object.ancestor(CONTEXT) }
}

/// Reports `other` if it belongs to another context than `first`.
pub fn check_context(
    checked: &CheckedCall<'_>,
    first: &Arc<Object>,
    other: &Arc<Object>,
    status: i32,
) {
    if let Some((one, another)) =
        context_of(first).zip(context_of(other)).filter(|(one, another)| one.key.1 != another.key.1)
    {
        let own = if first.key == one.key {
            format!("not to {one}")
        } else {
            format!("and {first} to {one}")
        };
        // The specification has no such error for the programs that are compiled or linked together.
        let finding =
            Finding::new(CONTEXT_MISMATCH, format!("{other} belongs to {another}, {own}"));
        checked.report(finding.status(status).error_only_if(other.key.0 != PROGRAM));
    }
}

/// The devices that a context was made with. PoCL reports their parent in the place of sub-devices.
pub struct GivenDevices(pub BTreeSet<u64>);

impl Attachment for GivenDevices {}

/// Notes the devices of a new context.
pub fn after(checked: &CheckedCall<'_>) {
    if checked.gives(CONTEXT) && checked.first(DEVICE).is_some() {
        let given =
            || GivenDevices(checked.objects.iter().map(|(_, device)| device.key.1).collect());
        for context in checked.created() {
            GivenDevices::get_or_attach(&context, given);
        }
    }
}

/// Reports `device` unless it belongs to the context of `first`. It does if the driver lists it, if the context was
/// made with it, or if it is a sub-device of one that the context was made with.
pub fn check_device(checked: &CheckedCall<'_>, first: &Arc<Object>, device: &Arc<Object>) {
    let Some(context) = context_of(first) else { return };
    let Some(devices) = checked.checker.driver.devices(context) else { return };
    let is_reported = |object: &Arc<Object>| devices.all.contains(&object.key.1);
    let is_given = |object: &Arc<Object>| {
        GivenDevices::attached_to(context)
            .map_or_else(|| is_reported(object), |given| given.0.contains(&object.key.1))
    };
    if !devices.all.is_empty()
        && !is_reported(device)
        && !is_given(device)
        && !device.ancestors().any(is_given)
    {
        let message = format!("{device} is not a device of {context}");
        checked.fail(FOREIGN_DEVICE, CL_INVALID_DEVICE, message);
    }
}

/// Reports a command that needs a newer OpenCL, or an extension, that the devices of `first` lack.
fn check_availability(checked: &CheckedCall<'_>, first: &Object) {
    let command = checked.call.command;
    if command.version == Some((1, 0)) {
        return;
    }
    let Some(devices) = checked.checker.driver.devices(first) else { return };
    if command.extensions.iter().any(|name| devices.have(name)) {
        return;
    }
    match (command.version, devices.version, command.extensions) {
        (Some(needed), Some(own), _) if needed > own => {
            let message = format!(
                "{} needs OpenCL {}.{}, and the platform of {first} has {}.{}",
                command.name, needed.0, needed.1, own.0, own.1
            );
            checked.report(Finding::new(TOO_NEW, message));
        }
        (None, _, [extension, ..]) if !devices.all.is_empty() => {
            let message = format!(
                "{} needs {extension}, which the device of {first} does not list",
                command.name
            );
            // The loader exports each function of the dispatch table, whatever the driver has. Any other function came
            // from the driver, which may support it without listing it.
            checked.report(
                Finding::new(MISSING_EXTENSION, message).error_only_if(command.slot.is_some()),
            );
        }
        _ => {}
    }
}
