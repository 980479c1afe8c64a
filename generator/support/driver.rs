//! The version and the extensions of a platform, a device, or the devices of a context.

extern crate alloc;

use super::{
    error::{Error, Result, Version},
    extension::{Extension, names, revision_in, revisions},
    library::Library,
    owner::{Owner, ask, devices, platform_of},
    platform::Platform,
};
use crate::sys;
use alloc::{string::String, vec::Vec};
use core::ffi::CStr;

#[derive(Clone, Debug)]
pub struct Driver {
    pub platform: sys::cl_platform_id,
    pub version: [u32; 2],
    /// A name stands once for each owner that lists it.
    listed: Vec<(String, Option<Version>)>,
    /// Whether one owner with a fitting revision is enough.
    is_any_enough: bool,
}

impl Driver {
    #[inline]
    pub unsafe fn of_platform(library: &Library, platform: sys::cl_platform_id) -> Result<Self> {
        let mut driver = unsafe { Self::new(library, platform) }?;
        driver.is_any_enough = true;
        for device in unsafe { devices(library, platform) }? {
            driver.listed.append(&mut unsafe { list(library, Owner::Device(device)) }?);
        }
        Ok(driver)
    }

    #[inline]
    pub unsafe fn of_context(library: &Library, context: sys::cl_context) -> Result<Self> {
        let (command, key) = (c"clGetContextInfo", sys::CL_CONTEXT_DEVICES);
        let devices: Vec<_> = unsafe { ask(library, command, "context", context.as_raw(), key) }?;
        unsafe { Self::of_devices(library, &devices) }
    }

    #[inline]
    pub unsafe fn of_queue(library: &Library, queue: sys::cl_command_queue) -> Result<Self> {
        let (command, key) = (c"clGetCommandQueueInfo", sys::CL_QUEUE_DEVICE);
        unsafe {
            Self::of_devices(
                library,
                &[ask(library, command, "command_queue", queue.as_raw(), key)?],
            )
        }
    }

    /// What all of `devices` have, which are of one platform.
    #[inline]
    pub unsafe fn of_devices(library: &Library, devices: &[sys::cl_device_id]) -> Result<Self> {
        let Some(first) = devices.first() else {
            return Err(Error::NullResult { command: "clGetContextInfo" });
        };
        let mut driver = unsafe { Self::new(library, platform_of(library, *first)?) }?;
        let of_platform = core::mem::take(&mut driver.listed);
        for (position, device) in devices.iter().enumerate() {
            let owner = Owner::Device(*device);
            driver.version = driver.version.min(unsafe { owner.version(library) }?);
            let mut own = unsafe { list(library, owner) }?;
            for entry in &of_platform {
                if !has(&own, &entry.0) {
                    own.push(entry.clone());
                }
            }
            driver.listed.retain(|entry| has(&own, &entry.0));
            own.retain(|entry| position == 0 || has(&driver.listed, &entry.0));
            driver.listed.append(&mut own);
        }
        Ok(driver)
    }

    #[inline]
    unsafe fn new(library: &Library, platform: sys::cl_platform_id) -> Result<Self> {
        let owner = Owner::Platform(platform);
        let (version, listed) = unsafe { (owner.version(library)?, list(library, owner)?) };
        Ok(Self { platform, version, listed, is_any_enough: false })
    }

    #[inline]
    pub fn revisions<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Option<Version>> + 'a {
        self.listed.iter().filter(move |entry| entry.0 == name).map(|entry| entry.1)
    }

    #[inline]
    fn supports(&self, extension: Extension) -> bool {
        let fits = || self.revisions(extension.name).map(|revision| extension.accepts(revision));
        fits().any(|fits| fits) && (self.is_any_enough || fits().all(|fits| fits))
    }

    /// Each name once.
    #[inline]
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let all = self.listed.iter().enumerate();
        all.filter(|(at, entry)| !has(&self.listed[..*at], &entry.0))
            .map(|(_, entry)| entry.0.as_str())
    }

    /// An extension's table, if the driver supports it.
    pub unsafe fn table<T, const N: usize>(
        &self,
        platform: &Platform<'_>,
        extension: Extension,
        names: [&CStr; N],
    ) -> Option<T> {
        self.supports(extension).then(|| unsafe { platform.table(names) })
    }
}

#[inline]
fn has(listed: &[(String, Option<Version>)], name: &str) -> bool {
    listed.iter().any(|entry| entry.0 == name)
}

#[inline]
unsafe fn list(library: &Library, owner: Owner) -> Result<Vec<(String, Option<Version>)>> {
    let (names, revisions) = unsafe { (names(library, owner)?, revisions(library, owner)?) };
    Ok(names
        .split_ascii_whitespace()
        .map(|name| (name.into(), revision_in(&revisions, name)))
        .collect())
}
