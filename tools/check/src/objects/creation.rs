//! Checks the calls that create sub-buffers, SVM allocations, samplers and queues.

use crate::{
    checked_call::CheckedCall,
    every_command::values,
    finding::Finding,
    state::{
        driver::raw,
        handle_types::DEVICE,
        memory::{MemoryState, is_sub_buffer},
    },
};
use clbind::{names, owned::diagnosis, sys::*};
use clbind_observe::Object;
use clbind_report::rules::*;
use smallvec::SmallVec;

pub fn sub_buffer(checked: &CheckedCall<'_>) -> Option<()> {
    let buffer = checked.object(0)?;
    if buffer.kind != "buffer" || is_sub_buffer(buffer) {
        let message = format!("{buffer} is no buffer, or is itself a sub-buffer");
        checked.fail(WRONG_MEMORY_KIND, CL_INVALID_MEM_OBJECT, message);
        return None;
    }
    check_inherited_access(checked, buffer);
    let ([origin, length], size) = (checked.sub_buffer_region()?, buffer.size?);
    if length == 0 {
        checked.fail(EMPTY_REGION, CL_INVALID_BUFFER_SIZE, "the sub-buffer's size is 0".to_owned());
    } else if origin.saturating_add(length) > size {
        let message = format!(
            "the sub-buffer has bytes {origin} to {} of {buffer}, which has {size}",
            origin.saturating_add(length)
        );
        checked.fail(OUT_OF_RANGE, CL_INVALID_VALUE, message);
    } else {
        check_origin(checked, buffer, origin);
    }
    Some(())
}

/// Checks that `origin` is aligned as a sub-buffer's start for at least one device of `owner`.
pub fn check_origin(checked: &CheckedCall<'_>, owner: &Object, origin: u64) {
    let driver = &checked.checker.driver;
    let devices = driver.devices(owner).into_iter().flat_map(|devices| &devices.all);
    let devices: SmallVec<[_; 4]> =
        devices.map(|device| cl_device_id::from_raw(raw(*device))).collect();
    // SAFETY: `owner` is alive, and keeps its devices alive.
    checked.fail_for(unsafe { diagnosis::sub_buffer_origin(&driver.cl, &devices, origin) });
}

/// Checks that the call's flags ask for no access that `source` lacks.
pub fn check_inherited_access(checked: &CheckedCall<'_>, source: &Object) {
    const RULED_OUT: [(u64, u64); 5] = [
        (CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE | CL_MEM_READ_ONLY),
        (CL_MEM_READ_ONLY, CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY),
        (CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY),
        (CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY),
        (CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY),
    ];
    let (inherited, asked) =
        (MemoryState::of(&checked.checker.driver, source).flags, checked.word("flags"));
    if inherited & CL_MEM_ACCESS_FLAGS_UNRESTRICTED_INTEL != 0 {
        return;
    }
    if let Some((flag, others)) =
        RULED_OUT.into_iter().find(|(flag, others)| inherited & flag != 0 && asked & others != 0)
    {
        let [flag, asked] = [flag, asked & others].map(names::cl_mem_flags);
        let message = format!("`flags` has {asked}, and {source} was made with {flag}");
        checked.fail(INHERITED_ACCESS, CL_INVALID_VALUE, message);
    }
}

pub fn allocation(checked: &CheckedCall<'_>) -> Option<()> {
    let (driver, flags) = (&checked.checker.driver, checked.word("flags"));
    let devices = driver.devices(checked.object(0)?)?.all.iter();
    let offered = devices
        .fold(0, |all, device| all | driver.device(*device, CL_DEVICE_SVM_CAPABILITIES).number());
    let needs = [
        (CL_MEM_SVM_FINE_GRAIN_BUFFER, CL_DEVICE_SVM_FINE_GRAIN_BUFFER),
        (CL_MEM_SVM_ATOMICS, CL_DEVICE_SVM_ATOMICS),
    ];
    let message = if flags & CL_MEM_SVM_ATOMICS != 0 && flags & CL_MEM_SVM_FINE_GRAIN_BUFFER == 0 {
        "CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER".to_owned()
    } else {
        let (_, lacking) =
            needs.into_iter().find(|(flag, needed)| flags & flag != 0 && offered & needed == 0)?;
        format!("no device has {}", names::cl_device_svm_capabilities(lacking))
    };
    checked.fail(SVM_FLAGS, CL_INVALID_VALUE, message);
    Some(())
}

pub fn sampler(checked: &CheckedCall<'_>) {
    let given = |parameter, key: u32| match checked.call.position(parameter) {
        Some(position) => Some(checked.call.words[position] as u32),
        None => values::property(checked, key.into())?.first().map(|value| *value as u32),
    };
    let mode = given("addressing_mode", CL_SAMPLER_ADDRESSING_MODE);
    if let Some(mode @ (CL_ADDRESS_REPEAT | CL_ADDRESS_MIRRORED_REPEAT)) = mode
        && given("normalized_coords", CL_SAMPLER_NORMALIZED_COORDS) == Some(CL_FALSE)
    {
        let message = format!("{} needs normalized coordinates", names::cl_addressing_mode(mode));
        checked.report(Finding::new(SAMPLER_MODES, message));
    }
}

pub fn queue(checked: &CheckedCall<'_>) {
    const CORE: u64 = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
    let Some(device) = checked.first(DEVICE) else { return };
    let asked = match checked.call.command.name {
        "clCreateCommandQueue" => checked.word("properties"),
        _ => values::property(checked, CL_QUEUE_PROPERTIES.into())
            .and_then(|values| values.first().copied())
            .unwrap_or(0),
    };
    let named = names::cl_command_queue_properties;
    let needs = [
        (CL_QUEUE_ON_DEVICE, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
        (CL_QUEUE_ON_DEVICE_DEFAULT, CL_QUEUE_ON_DEVICE),
    ];
    if let Some((flag, needed)) =
        needs.into_iter().find(|(flag, needed)| asked & flag != 0 && asked & needed == 0)
    {
        let message = format!("{} needs {}", named(flag), named(needed));
        return checked.fail(QUEUE_PROPERTIES, CL_INVALID_VALUE, message);
    }
    let (key, place) = if asked & CL_QUEUE_ON_DEVICE == 0 {
        (CL_DEVICE_QUEUE_PROPERTIES, "host")
    } else {
        (CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, "device")
    };
    let lacking = asked & CORE & !checked.checker.driver.device(device.key.1, key).number();
    if lacking != 0 {
        let message = format!("{device} has no queue on the {place} with {}", named(lacking));
        checked.fail(QUEUE_PROPERTIES, CL_INVALID_QUEUE_PROPERTIES, message);
    }
}
