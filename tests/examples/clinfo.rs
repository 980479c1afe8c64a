//! Lists platforms and devices, with the names and notation of `clinfo --raw`.

use clbind::{
    Library, Version,
    core_api::{CL_DEVICE_TYPE_ALL, Functions, info::*},
    sys::CL_DEVICE_NOT_FOUND,
};
use std::fmt::Display;

/// Prints a value, or why there is none: an older device lacks the newer keys.
fn show(name: &str, value: clbind::Result<impl Display>) {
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
        for (name, key) in [
            ("CL_PLATFORM_NAME", PlatformName),
            ("CL_PLATFORM_VENDOR", PlatformVendor),
            ("CL_PLATFORM_VERSION", PlatformVersion),
            ("CL_PLATFORM_PROFILE", PlatformProfile),
            ("CL_PLATFORM_EXTENSIONS", PlatformExtensions),
        ] {
            show(name, unsafe { cl.get_platform_info(platform, key) });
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
        ($format:expr; $($name:literal $key:ident),* $(,)?) => {
            $(show($name, unsafe { cl.get_device_info(device, $key) }.map($format));)*
        };
    }
    println!("Device");
    show!(|value| value;
        "CL_DEVICE_NAME" DeviceName,
        "CL_DEVICE_VENDOR" DeviceVendor,
        "CL_DEVICE_VERSION" DeviceVersion,
        "CL_DRIVER_VERSION" DriverVersion,
        "CL_DEVICE_OPENCL_C_VERSION" DeviceOpenclCVersion,
        "CL_DEVICE_MAX_COMPUTE_UNITS" DeviceMaxComputeUnits,
        "CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS" DeviceMaxWorkItemDimensions,
        "CL_DEVICE_MAX_WORK_GROUP_SIZE" DeviceMaxWorkGroupSize,
        "CL_DEVICE_ADDRESS_BITS" DeviceAddressBits,
        "CL_DEVICE_GLOBAL_MEM_SIZE" DeviceGlobalMemSize,
        "CL_DEVICE_MAX_MEM_ALLOC_SIZE" DeviceMaxMemAllocSize,
        "CL_DEVICE_LOCAL_MEM_SIZE" DeviceLocalMemSize,
        "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE" DeviceMaxConstantBufferSize,
        "CL_DEVICE_MEM_BASE_ADDR_ALIGN" DeviceMemBaseAddrAlign,
        "CL_DEVICE_PROFILING_TIMER_RESOLUTION" DeviceProfilingTimerResolution,
        "CL_DEVICE_EXTENSIONS" DeviceExtensions,
    );
    show!(|value| if value { "CL_TRUE" } else { "CL_FALSE" };
        "CL_DEVICE_AVAILABLE" DeviceAvailable,
        "CL_DEVICE_ENDIAN_LITTLE" DeviceEndianLittle,
        "CL_DEVICE_IMAGE_SUPPORT" DeviceImageSupport,
        "CL_DEVICE_ERROR_CORRECTION_SUPPORT" DeviceErrorCorrectionSupport,
    );
    show!(|id| format!("{id:#x}"); "CL_DEVICE_VENDOR_ID" DeviceVendorId);
    show!(joined; "CL_DEVICE_MAX_WORK_ITEM_SIZES" DeviceMaxWorkItemSizes);
    show!(|list| joined(list.iter().map(|entry| format!("{}:{:#x}", entry.name(), entry.version)));
        "CL_DEVICE_EXTENSIONS_WITH_VERSION" DeviceExtensionsWithVersion);
    show!(Version::from_packed; "Numeric version" DeviceNumericVersion);
}
