//! A driver with one platform and one device, which can be listed and do nothing else. Build it, write the
//! library's path into an `.icd` file, and name that file's folder in `OCL_ICD_VENDORS`.

use clbind::{
    core_api::info,
    implement::{Query, list},
    khr_icd,
    sys::*,
};
use std::{
    ffi::{CStr, c_char, c_void},
    ptr,
};

/// A loader finds the table at the start of each object.
#[repr(C)]
struct Object {
    table: &'static cl_icd_dispatch,
}

/// Whatever is not set here fails with `CL_INVALID_OPERATION`.
static TABLE: cl_icd_dispatch = {
    let mut table = cl_icd_dispatch::REFUSING;
    table.clGetPlatformIDs = Some(platform_ids);
    table.clGetPlatformInfo = Some(platform_info);
    table.clGetDeviceIDs = Some(device_ids);
    table.clGetDeviceInfo = Some(device_info);
    table.clRetainDevice = Some(count_device);
    table.clReleaseDevice = Some(count_device);
    table
};

/// The platform and the device.
static OBJECTS: [Object; 2] = [Object { table: &TABLE }, Object { table: &TABLE }];

const VERSION: &str = "OpenCL 1.2 example";

fn platform() -> cl_platform_id {
    cl_platform_id::from_raw(ptr::from_ref(&OBJECTS[0]).cast_mut().cast())
}

fn device() -> cl_device_id {
    cl_device_id::from_raw(ptr::from_ref(&OBJECTS[1]).cast_mut().cast())
}

/// The one export, through which a loader finds the rest. Others could be mistaken for the loader's own.
#[unsafe(no_mangle)]
unsafe extern "system" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    match unsafe { CStr::from_ptr(name) }.to_bytes() {
        b"clIcdGetPlatformIDsKHR" => platform_ids as clIcdGetPlatformIDsKHR_fn as _,
        b"clGetPlatformInfo" => platform_info as clGetPlatformInfo_fn as _,
        _ => ptr::null_mut(),
    }
}

unsafe extern "system" fn platform_ids(
    room: cl_uint,
    platforms: *mut cl_platform_id,
    count: *mut cl_uint,
) -> cl_int {
    unsafe { list(&[platform()], room, platforms, count) }
}

unsafe extern "system" fn platform_info(
    _: cl_platform_id,
    key: cl_platform_info,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    unsafe { Query::new(key, size, value, size_ret) }
        .answer(info::PlatformName, || "clbind example".into())
        .answer(info::PlatformVendor, || "clbind".into())
        .answer(info::PlatformVersion, || VERSION.into())
        .answer(info::PlatformProfile, || "EMBEDDED_PROFILE".into())
        .answer(info::PlatformExtensions, || khr_icd::NAME.into())
        .answer(khr_icd::info::PlatformIcdSuffix, || "EXAMPLE".into())
        .status()
}

unsafe extern "system" fn device_ids(
    _: cl_platform_id,
    kinds: cl_device_type,
    room: cl_uint,
    devices: *mut cl_device_id,
    count: *mut cl_uint,
) -> cl_int {
    match kinds & (CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_DEFAULT) {
        0 => CL_DEVICE_NOT_FOUND,
        _ => unsafe { list(&[device()], room, devices, count) },
    }
}

unsafe extern "system" fn device_info(
    asked: cl_device_id,
    key: cl_device_info,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    if asked != device() {
        return CL_INVALID_DEVICE;
    }
    unsafe { Query::new(key, size, value, size_ret) }
        .answer(info::DeviceName, || "Idle device".into())
        .answer(info::DeviceVendor, || "clbind".into())
        .answer(info::DeviceVendorId, || 0)
        .answer(info::DeviceVersion, || VERSION.into())
        .answer(info::DriverVersion, || env!("CARGO_PKG_VERSION").into())
        .answer(info::DeviceProfile, || "EMBEDDED_PROFILE".into())
        .answer(info::DeviceExtensions, String::new)
        .answer(info::DevicePlatform, platform)
        .answer(info::DeviceType, || CL_DEVICE_TYPE_ACCELERATOR)
        .answer(info::DeviceAvailable, || false)
        .answer(info::DeviceCompilerAvailable, || false)
        .answer(info::DeviceLinkerAvailable, || false)
        .answer(info::DeviceImageSupport, || false)
        .answer(info::DeviceEndianLittle, || cfg!(target_endian = "little"))
        .answer(info::DeviceAddressBits, || usize::BITS)
        .answer(info::DeviceMaxComputeUnits, || 1)
        .answer(info::DeviceMaxWorkGroupSize, || 1)
        .answer(info::DeviceMaxWorkItemDimensions, || 3)
        .answer(info::DeviceMaxWorkItemSizes, || vec![1; 3])
        .answer(info::DeviceParentDevice, || cl_device_id::NULL)
        .answer(info::DeviceReferenceCount, || 1)
        .status()
}

/// The references to a root device are not counted.
extern "system" fn count_device(asked: cl_device_id) -> cl_int {
    if asked == device() { CL_SUCCESS } else { CL_INVALID_DEVICE }
}
