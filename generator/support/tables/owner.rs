//! Queries of platforms and devices that need only a `Library`, for use before any function table is filled.

extern crate alloc;

use super::{
    call::Call,
    error::{Error, Result},
    extension_rules::parse_version,
    library::Library,
    marshal,
    query::Reply,
};
use crate::sys;
use alloc::{string::String, vec::Vec};
use core::ffi::{CStr, c_void};

/// A platform or a device. Both report an OpenCL version and list extensions.
#[derive(Clone, Copy)]
pub enum Owner {
    Platform(sys::cl_platform_id),
    Device(sys::cl_device_id),
}

impl Owner {
    /// The major and the minor version of OpenCL that it reports.
    ///
    /// The caller must ensure that it is a live handle of `library`.
    #[inline]
    pub unsafe fn version(self, library: &Library) -> Result<[u32; 2]> {
        let (command, key) = match self {
            Self::Platform(_) => ("clGetPlatformInfo", sys::CL_PLATFORM_VERSION),
            Self::Device(_) => ("clGetDeviceInfo", sys::CL_DEVICE_VERSION),
        };
        // SAFETY: the caller ensures that the handle is live, and both keys give text.
        let text: String = unsafe { self.ask(library, key) }?;
        parse_version(&text).ok_or(Error::UnreadableVersion { command })
    }

    /// Calls `clGetPlatformInfo` or `clGetDeviceInfo`. The caller must ensure that it is a live handle of `library`,
    /// and that `key` gives a `T`.
    pub unsafe fn ask<T: Reply>(self, library: &Library, key: u32) -> Result<T> {
        match self {
            // SAFETY: this is the query for platforms, and the caller vouches for the handle and the key.
            Self::Platform(id) => unsafe {
                ask(library, c"clGetPlatformInfo", "platform", id.as_raw(), key)
            },
            // SAFETY: this is the query for devices, and the caller vouches for the handle and the key.
            Self::Device(id) => unsafe {
                ask(library, c"clGetDeviceInfo", "device", id.as_raw(), key)
            },
        }
    }
}

/// Calls the `clGet*Info` function `command` on `handle`. `argument` is the name of that parameter, for errors.
///
/// The caller must ensure that `handle` is null or a live object of `library` that `command` takes, that `command` has
/// the usual five parameters, and that `key` gives a `T`.
pub unsafe fn ask<T: Reply>(
    library: &Library,
    command: &'static CStr,
    argument: &'static str,
    handle: *mut c_void,
    key: u32,
) -> Result<T> {
    let call = Call(command.to_str().unwrap_or_default());
    call.non_null(argument, handle)?;
    // SAFETY: the library gives the function of this name. The caller vouches for its signature, `handle` and `key`.
    unsafe { call.ask(marshal::function(library.symbol(command)), handle, key) }
}

/// The caller must ensure that `device` is a live device of `library`.
#[inline]
pub unsafe fn platform_of(
    library: &Library,
    device: sys::cl_device_id,
) -> Result<sys::cl_platform_id> {
    // SAFETY: the caller ensures that `device` is live, and this key gives a platform.
    unsafe { Owner::Device(device).ask(library, sys::CL_DEVICE_PLATFORM) }
}

/// The caller must ensure that `platform` is a platform of `library`.
#[inline]
pub unsafe fn devices(
    library: &Library,
    platform: sys::cl_platform_id,
) -> Result<Vec<sys::cl_device_id>> {
    let call = Call("clGetDeviceIDs");
    // SAFETY: the library gives the function of this name, whose type this is.
    let function: sys::clGetDeviceIDs_fn =
        call.function(unsafe { marshal::function(library.symbol(c"clGetDeviceIDs")) })?;
    // SAFETY: the caller vouches for `platform`, and `Call::list` passes room for `room` devices.
    let listed = call.list(|room, devices, count| unsafe {
        function(platform, sys::CL_DEVICE_TYPE_ALL, room, devices, count)
    });
    match listed {
        Err(error) if error.status() == Some(sys::CL_DEVICE_NOT_FOUND) => Ok(Vec::new()),
        devices => devices,
    }
}
