//! Lists platforms and devices, with the names and notation of `clinfo --raw`.

use clbind::{
    Library,
    core_api::{CL_DEVICE_TYPE_ALL, Functions, info::*},
    names,
    sys::CL_DEVICE_NOT_FOUND,
};
use std::fmt::Display;

/// Prints a value, or why there is none: an older device lacks the newer keys.
fn show(name: names::Name, value: clbind::Result<impl Display>) {
    match value {
        Ok(value) => println!("  {name:44} {value}"),
        Err(error) => println!("  {name:44} <{error}>"),
    }
}

fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let library = Library::open().map_err(|error| error.to_string())?;
    for platform in Functions::new(&library).get_platform_ids()? {
        let cl = unsafe { Functions::for_platform(&library, platform) }?;
        println!("Platform");
        for key in
            [PlatformName, PlatformVendor, PlatformVersion, PlatformProfile, PlatformExtensions]
        {
            show(names::cl_platform_info(key.as_raw()), unsafe {
                cl.get_platform_info(platform, key)
            });
        }
        match unsafe { cl.get_device_ids(platform, CL_DEVICE_TYPE_ALL) } {
            Err(error) if error.status() == Some(CL_DEVICE_NOT_FOUND) => {}
            devices => devices?.into_iter().for_each(|device| unsafe { show_device(&cl, device) }),
        }
    }
    Ok(())
}

unsafe fn show_device(cl: &Functions, device: clbind::sys::cl_device_id) {
    macro_rules! show {
        ($format:expr; $($key:ident),* $(,)?) => {
            $(show(names::cl_device_info($key.as_raw()), unsafe { cl.get_device_info(device, $key) }.map($format));)*
        };
    }
    println!("Device");
    show!(|value| value;
        DeviceName,
        DeviceVendor,
        DeviceVersion,
        DriverVersion,
        DeviceOpenclCVersion,
        DeviceMaxComputeUnits,
        DeviceMaxWorkItemDimensions,
        DeviceMaxWorkGroupSize,
        DeviceAddressBits,
        DeviceGlobalMemSize,
        DeviceMaxMemAllocSize,
        DeviceLocalMemSize,
        DeviceMaxConstantBufferSize,
        DeviceMemBaseAddrAlign,
        DeviceProfilingTimerResolution,
        DeviceExtensions,
    );
    show!(|value| names::cl_bool(value.into());
        DeviceAvailable,
        DeviceEndianLittle,
        DeviceImageSupport,
        DeviceErrorCorrectionSupport,
    );
    show!(|id| format!("{id:#x}"); DeviceVendorId);
    show!(joined; DeviceMaxWorkItemSizes);
    show!(|list| joined(list.iter().map(|entry| format!("{}:{:#x}", entry.name(), entry.version)));
        DeviceExtensionsWithVersion);
    show!(|version| format!("{version:#x}"); DeviceNumericVersion);
    show!(names::cl_device_type; DeviceType);
    show!(names::cl_device_fp_config; DeviceSingleFpConfig);
    show!(names::cl_device_local_mem_type; DeviceLocalMemType);
    show!(names::cl_device_mem_cache_type; DeviceGlobalMemCacheType);
    show!(names::cl_device_exec_capabilities; DeviceExecutionCapabilities);
}
