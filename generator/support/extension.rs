//! Whether a device or a platform has an extension.

extern crate alloc;

use super::{
    call::Call,
    error::{Error, Result, Version},
    library::Library,
    marshal,
    query::{Key, Reply},
};
use crate::sys;
use alloc::{string::String, vec::Vec};

/// An extension, as these bindings know it. Each extension's module has one, called `EXTENSION`.
#[derive(Clone, Copy, Debug)]
pub struct Extension {
    /// The name that drivers list.
    pub(crate) name: &'static str,
    /// The revision that a driver must have, if the extension is experimental.
    pub(crate) exact_revision: Option<Version>,
}

/// Something that lists extensions.
#[derive(Clone, Copy)]
enum Owner {
    Platform(sys::cl_platform_id),
    Device(sys::cl_device_id),
}

impl Version {
    /// Unpacks a `cl_version`.
    #[inline]
    pub const fn from_packed(version: u32) -> Self {
        let (minor_bits, patch_bits) = (sys::CL_VERSION_MINOR_BITS, sys::CL_VERSION_PATCH_BITS);
        Self {
            major: version >> (minor_bits + patch_bits),
            minor: (version >> patch_bits) & ((1 << minor_bits) - 1),
            patch: version & ((1 << patch_bits) - 1),
        }
    }
}

impl Extension {
    /// Checks that `device` or its platform lists the extension, and an experimental one at the
    /// revision of these bindings.
    ///
    /// # Safety
    ///
    /// `device` must be a live device of `library`.
    #[inline]
    pub unsafe fn check_device(&self, library: &Library, device: sys::cl_device_id) -> Result<()> {
        unsafe { self.platform_of(library, device) }.map(drop)
    }

    /// Checks that `platform` or one of its devices lists the extension, and an experimental one at
    /// the revision of these bindings.
    ///
    /// # Safety
    ///
    /// `platform` must be a platform of `library`.
    #[inline]
    pub unsafe fn check_platform(
        &self,
        library: &Library,
        platform: sys::cl_platform_id,
    ) -> Result<()> {
        let mut outcome = unsafe { self.check(library, Owner::Platform(platform)) };
        if let Err(Error::Unsupported { .. }) = outcome {
            for device in unsafe { devices(library, platform) }? {
                match unsafe { self.check(library, Owner::Device(device)) } {
                    Ok(()) => return Ok(()),
                    Err(Error::Unsupported { .. }) => {}
                    other => outcome = other,
                }
            }
        }
        outcome
    }

    /// Does the check for a device, and returns its platform.
    #[inline]
    pub(crate) unsafe fn platform_of(
        &self,
        library: &Library,
        device: sys::cl_device_id,
    ) -> Result<sys::cl_platform_id> {
        let platform = unsafe { Owner::Device(device).ask(library, sys::CL_DEVICE_PLATFORM) }?;
        match unsafe { self.check(library, Owner::Device(device)) } {
            Err(Error::Unsupported { .. }) => unsafe {
                self.check(library, Owner::Platform(platform))
            },
            outcome => outcome,
        }
        .map(|()| platform)
    }

    #[inline]
    unsafe fn check(&self, library: &Library, owner: Owner) -> Result<()> {
        let (names_key, revisions_key) = match owner {
            Owner::Platform(_) => {
                (sys::CL_PLATFORM_EXTENSIONS, sys::CL_PLATFORM_EXTENSIONS_WITH_VERSION)
            }
            Owner::Device(_) => (sys::CL_DEVICE_EXTENSIONS, sys::CL_DEVICE_EXTENSIONS_WITH_VERSION),
        };
        let names: String = unsafe { owner.ask(library, names_key) }?;
        if !names.split_ascii_whitespace().any(|name| name == self.name) {
            return Err(Error::Unsupported { extension: self.name });
        }
        let Some(expected) = self.exact_revision else { return Ok(()) };
        let revisions: Vec<sys::cl_name_version> =
            match unsafe { owner.ask(library, revisions_key) } {
                // Drivers before OpenCL 3.0 do not know the key.
                Err(error) if error.status() == Some(sys::CL_INVALID_VALUE) => Vec::new(),
                revisions => revisions?,
            };
        let listed = revisions.iter().find(|entry| marshal::text(&entry.name) == self.name);
        match listed.map(|entry| Version::from_packed(entry.version)) {
            Some(found) if found == expected => Ok(()),
            found => Err(Error::Revision { extension: self.name, expected, found }),
        }
    }
}

impl Owner {
    unsafe fn ask<T: Reply>(self, library: &Library, key: u32) -> Result<T> {
        let key = Key::<(), T>::of(key);
        match self {
            Self::Platform(platform) => {
                let call = Call("clGetPlatformInfo");
                call.non_null("platform", platform.as_raw())?;
                let function: sys::clGetPlatformInfo_fn = call
                    .function(unsafe { marshal::function(library.symbol(c"clGetPlatformInfo")) })?;
                call.query(key, |key, size, value, size_ret| unsafe {
                    function(platform, key, size, value, size_ret)
                })
            }
            Self::Device(device) => {
                let call = Call("clGetDeviceInfo");
                call.non_null("device", device.as_raw())?;
                let function: sys::clGetDeviceInfo_fn = call
                    .function(unsafe { marshal::function(library.symbol(c"clGetDeviceInfo")) })?;
                call.query(key, |key, size, value, size_ret| unsafe {
                    function(device, key, size, value, size_ret)
                })
            }
        }
    }
}

#[inline]
unsafe fn devices(
    library: &Library,
    platform: sys::cl_platform_id,
) -> Result<Vec<sys::cl_device_id>> {
    let call = Call("clGetDeviceIDs");
    let function: sys::clGetDeviceIDs_fn =
        call.function(unsafe { marshal::function(library.symbol(c"clGetDeviceIDs")) })?;
    match call.list(|room, devices, count| unsafe {
        function(platform, sys::CL_DEVICE_TYPE_ALL, room, devices, count)
    }) {
        Err(error) if error.status() == Some(sys::CL_DEVICE_NOT_FOUND) => Ok(Vec::new()),
        devices => devices,
    }
}
