//! Checks the calls that create contexts and sub-devices.

use crate::{checked_call::CheckedCall, every_command::values, state::handle_types::DEVICE};
use clbind::{names, sys::*};
use clbind_observe::Object;
use clbind_report::rules::*;

pub fn context(checked: &CheckedCall<'_>) {
    let driver = &checked.checker.driver;
    let named =
        values::property(checked, CL_CONTEXT_PLATFORM as u64).and_then(|all| all.first().copied());
    if named == Some(0) {
        // A loader may take its default platform.
        return checked.fail_if_refused(
            NULL_HANDLE,
            CL_INVALID_PLATFORM,
            "the value of CL_CONTEXT_PLATFORM is null".to_owned(),
        );
    }
    let Some(first) = checked.first(DEVICE) else { return };
    let platform_of = |device: &Object| driver.device(device.key.1, CL_DEVICE_PLATFORM).number();
    let platform = named.unwrap_or_else(|| platform_of(first));
    for device in checked.all(DEVICE) {
        let available = driver.device(device.key.1, CL_DEVICE_AVAILABLE);
        if platform_of(device) != platform {
            let [own, other] = [platform_of(device), platform]
                .map(|platform| driver.platform(platform, CL_PLATFORM_NAME).text());
            let message =
                format!("{device} belongs to the platform {own:?}, and the context to {other:?}");
            return checked.fail(FOREIGN_PLATFORM, CL_INVALID_DEVICE, message);
        } else if !available.0.is_empty() && available.number() == 0 {
            let message = format!("CL_DEVICE_AVAILABLE is false for {device}");
            return checked.fail(UNAVAILABLE_DEVICE, CL_DEVICE_NOT_AVAILABLE, message);
        }
    }
}

pub fn partition(checked: &CheckedCall<'_>) -> Option<()> {
    let (device, (scheme, values)) =
        (checked.object(0)?, values::properties(checked).into_iter().next()?);
    let ask = |key| checked.checker.driver.device(device.key.1, key);
    let [units, most] = [CL_DEVICE_MAX_COMPUTE_UNITS, CL_DEVICE_PARTITION_MAX_SUB_DEVICES]
        .map(|key| ask(key).number());
    let fail = |status, message| {
        checked.fail(BAD_PARTITION, status, message);
        None
    };
    let (first, name) =
        (values.first().copied().unwrap_or(0), names::cl_device_partition_property(scheme as _));
    let count = match scheme as cl_device_partition_property {
        CL_DEVICE_PARTITION_EQUALLY
        | CL_DEVICE_PARTITION_BY_COUNTS
        | CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN
            if !ask(CL_DEVICE_PARTITION_PROPERTIES).words().contains(&scheme) =>
        {
            return fail(CL_INVALID_VALUE, format!("{device} cannot be partitioned with {name}"));
        }
        CL_DEVICE_PARTITION_EQUALLY if first == 0 || first > units => {
            let message = format!(
                "each sub-device is to have {first} compute units, and {device} has {units}"
            );
            return fail(CL_INVALID_VALUE, message);
        }
        CL_DEVICE_PARTITION_EQUALLY => (units / first).min(most),
        CL_DEVICE_PARTITION_BY_COUNTS => {
            let (count, total) =
                (values.len() as u64, values.iter().copied().fold(0, u64::saturating_add));
            if count > most || total > units {
                let counts = Vec::from_iter(values.iter().map(|count| *count as i64));
                let message = format!(
                    "the counts are {counts:?}, and {device} has {units} compute units for up to {most} sub-devices"
                );
                return fail(CL_INVALID_DEVICE_PARTITION_COUNT, message);
            }
            count
        }
        CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN
            if first & ask(CL_DEVICE_PARTITION_AFFINITY_DOMAIN).number() == 0 =>
        {
            let domain = names::cl_device_affinity_domain(first);
            return fail(CL_INVALID_VALUE, format!("{device} lacks the affinity domain {domain}"));
        }
        _ => return None,
    };
    let room = checked.word("num_devices");
    if checked.word("out_devices") != 0 && room < count {
        let message = format!("the partition has {count} sub-devices, and `num_devices` is {room}");
        checked.fail(REPLY_TOO_SMALL, CL_INVALID_VALUE, message);
    }
    Some(())
}
