//! The subcommand `clbind devices`, which lists the devices, the loader and the drivers that give none.

use crate::loaders::{better_loader, default_loader, knows_layers};
use clbind::owned::{self, Device, icd, info};
use clbind_report::{bytes, without_controls};
use serde_json::{Value, json};

/// The extensions that clbind has by default.
const EXTENSIONS: [&str; 3] =
    ["cl_khr_semaphore", "cl_intel_create_buffer_with_properties", "cl_khr_create_command_queue"];

/// All that the command tells, as `--json` prints it.
pub fn survey() -> Value {
    let listed = Device::list();
    let devices = listed.iter().flatten().enumerate().map(|(number, device)| {
        let mut facts = facts(device).unwrap_or_else(|error| json!({"problem": error.to_string()}));
        facts["number"] = number.into();
        facts
    });
    let loader = default_loader().map(|path| {
        let loads_layers = knows_layers(&path);
        let replacement = (!loads_layers).then(|| better_loader(&path)).flatten();
        json!({"path": path.to_string_lossy(), "loads_layers": loads_layers, "replacement": replacement.map(|own| own.display().to_string())})
    });
    let drivers = icd::registered()
        .into_iter()
        .map(|own| json!({"source": own.source, "problem": own.problem}));
    json!({
        "devices": Vec::from_iter(devices),
        "loader": loader,
        "vendors": icd::vendors().to_string_lossy(),
        "drivers": Vec::from_iter(drivers),
        "problem": listed.as_ref().err().map(ToString::to_string),
    })
}

fn facts(device: &Device) -> owned::Result<Value> {
    let listed = device.info(info::DeviceExtensions)?;
    let has = |name: &str| listed.split_whitespace().any(|own| own == name);
    let kind = clbind::names::cl_device_type(device.info(info::DeviceType)?.as_raw()).to_string();
    Ok(json!({
        "name": device.name()?.trim(),
        "platform": device.info(info::DevicePlatform)?.name()?,
        "type": kind.replace("CL_DEVICE_TYPE_", ""),
        "is_available": device.info(info::DeviceAvailable)?,
        "version": device.info(info::DeviceVersion)?.trim(),
        "driver_version": device.info(info::DriverVersion)?.trim(),
        "compute_units": device.info(info::DeviceMaxComputeUnits)?,
        "global_bytes": device.info(info::DeviceGlobalMemSize)?,
        "largest_allocation_bytes": device.info(info::DeviceMaxMemAllocSize)?,
        "local_bytes": device.info(info::DeviceLocalMemSize)?,
        "constant_bytes": device.info(info::DeviceMaxConstantBufferSize)?,
        "largest_work_group": device.info(info::DeviceMaxWorkGroupSize)?,
        "largest_work_item_sizes": device.info(info::DeviceMaxWorkItemSizes)?,
        "extensions": Value::from_iter(EXTENSIONS.map(|name| (name, has(name)))),
    }))
}

fn plain(value: &Value) -> String {
    without_controls(&value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

fn device_text(device: &Value) -> String {
    let (of, size) = (|key| plain(&device[key]), |key| bytes(device[key].as_u64().unwrap_or(0)));
    if device["problem"].is_string() {
        return format!("{}: {}\n\n", of("number"), of("problem"));
    }
    let unavailable = if device["is_available"] == true { "" } else { ", not available" };
    let extensions = EXTENSIONS.map(|name| {
        format!("{name}: {}", if device["extensions"][name] == true { "yes" } else { "no" })
    });
    let lines = [
        format!(
            "{}: {} ({}, on {}{unavailable})",
            of("number"),
            of("name"),
            of("type"),
            of("platform")
        ),
        format!("{}, driver {}", of("version"), of("driver_version")),
        format!(
            "memory: {}, up to {} in one object; local {}, constant {}",
            size("global_bytes"),
            size("largest_allocation_bytes"),
            size("local_bytes"),
            size("constant_bytes")
        ),
        format!(
            "{} compute units; work-groups of up to {} items, within {}",
            of("compute_units"),
            of("largest_work_group"),
            of("largest_work_item_sizes")
        ),
        extensions.join(", "),
    ];
    lines.join("\n   ") + "\n\n"
}

pub fn text(survey: &Value) -> String {
    let all = |key: &str| survey[key].as_array().cloned().unwrap_or_default();
    let (devices, drivers, loader) = (all("devices"), all("drivers"), &survey["loader"]);
    let mut text = String::from_iter(devices.iter().map(device_text));
    if devices.is_empty() {
        let ending =
            survey["problem"].as_str().map_or(".".to_owned(), |cause| format!(": {cause}"));
        text += &format!("There is no device{ending}\n");
    }
    if !loader.is_null() {
        let layers = match (loader["loads_layers"] == true, loader["replacement"].as_str()) {
            (true, _) => "which loads layers".to_owned(),
            (false, Some(other)) => format!("which loads no layers; the tools use {other}"),
            (false, None) => {
                "which loads no layers; the tools need ocl-icd 2.3.0 or later".to_owned()
            }
        };
        text += &format!("Loader: {}, {layers}\n", plain(&loader["path"]));
    }
    let vendors = plain(&survey["vendors"]);
    text += &format!("Drivers: {} registered, looked for in {vendors}\n", drivers.len());
    for driver in drivers.iter().filter(|driver| driver["problem"].is_string()) {
        let (source, problem) = (plain(&driver["source"]), plain(&driver["problem"]));
        text += &format!("   {source} gives no device: {problem}\n");
    }
    text
}
