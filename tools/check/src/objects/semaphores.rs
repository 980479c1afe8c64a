//! Checks that a semaphore is for one device, and is used only on that device.

use crate::{
    checked_call::CheckedCall,
    every_command::{compatibility::GivenDevices, values},
    state::{
        attachments::{Attachment, Slot},
        handle_types::{QUEUE, SEMAPHORE},
    },
};
use clbind::{Version, sys::*};
use clbind_observe::Object;
use clbind_report::rules::SEMAPHORE_DEVICES;
use std::sync::Arc;

/// The devices that a semaphore's properties have named.
struct NamedDevices(Vec<u64>);

impl Attachment for NamedDevices {
    const SLOT: Slot = Slot::Shared;
}

pub fn check_creation(checked: &CheckedCall<'_>) {
    const REVISION_1_0: Version = Version { major: 1, minor: 0, patch: 0 };
    let is_final = |context: &&Arc<Object>| {
        checked.checker.driver.extension_version(context, "cl_khr_semaphore") >= Some(REVISION_1_0)
    };
    let Some(context) = checked.object(0).filter(is_final) else { return };
    let reported = checked.checker.driver.devices(context).map_or(1, |devices| devices.all.len());
    let in_context = GivenDevices::attached_to(context).map_or(reported, |given| given.0.len());
    let listed = values::property(checked, CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR.into());
    match listed.map(|listed| listed.len()) {
        None if in_context > 1 => {
            let message =
                format!("the context has {in_context} devices, and the properties name none");
            checked.fail(SEMAPHORE_DEVICES, CL_INVALID_PROPERTY, message);
        }
        Some(count) if count != 1 => {
            let message = format!("the properties name {count} devices");
            checked.fail(SEMAPHORE_DEVICES, CL_INVALID_DEVICE, message);
        }
        _ => {}
    }
}

pub fn after_creation(checked: &CheckedCall<'_>) {
    let named = values::property(checked, CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR.into());
    if let Some((named, semaphore)) =
        named.filter(|all| !all.is_empty()).zip(checked.created().pop())
    {
        NamedDevices::get_or_attach(&semaphore, || NamedDevices(named));
    }
}

/// Checks that the queue of a signal or a wait is on a device of each semaphore.
pub fn check_queue(checked: &CheckedCall<'_>) -> Option<()> {
    let is_foreign = |semaphore: &Object| {
        let named = NamedDevices::attached_to(semaphore)?;
        let device = checked.checker.driver.devices(checked.first(QUEUE)?)?.all.first()?;
        Some(!named.0.contains(device))
    };
    let semaphore = checked.all(SEMAPHORE).find(|own| is_foreign(own) == Some(true))?;
    let message =
        format!("{semaphore} was made for another device than that of {}", checked.first(QUEUE)?);
    checked.fail(SEMAPHORE_DEVICES, CL_INVALID_COMMAND_QUEUE, message);
    Some(())
}
