//! Whether a device or a platform has an extension.

extern crate alloc;

use super::{
    error::{Error, Result, Version},
    library::Library,
    marshal,
    owner::{Owner, devices, platform_of},
    platform::Platform,
};
use crate::sys;
use alloc::{string::String, vec::Vec};
use core::ffi::CStr;

/// An extension, as these bindings know it. Each extension's module has one, called `EXTENSION`.
#[derive(Clone, Copy, Debug)]
pub struct Extension {
    /// The name that drivers list.
    pub(crate) name: &'static str,
    /// What a driver's revision must be, if not every one will do.
    pub(crate) revisions: Option<Revisions>,
}

#[derive(Clone, Copy, Debug)]
pub struct Revisions {
    /// The revision of these bindings.
    pub own: Version,
    /// The first and the last of each run of revisions that have their signatures.
    pub compatible: &'static [[[u32; 3]; 2]],
    /// Whether a driver that reports none is refused.
    pub is_needed: bool,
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
    /// Checks that `device` or its platform lists the extension, at a revision that has the
    /// signatures of these bindings.
    ///
    /// # Safety
    ///
    /// `device` must be a live device of `library`.
    #[inline]
    pub unsafe fn check_device(&self, library: &Library, device: sys::cl_device_id) -> Result<()> {
        unsafe { self.check_revision(library, self.lister(library, device)?.1) }
    }

    /// Checks that `platform` or one of its devices lists the extension, at a revision that has
    /// the signatures of these bindings.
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
        let mut outcome = Err(Error::Unsupported { extension: self.name });
        for owner in unsafe { self.listers(library, platform) }? {
            if outcome.is_err() {
                outcome = unsafe { self.check_revision(library, owner) };
            }
        }
        outcome
    }

    /// The revision at which `device` or its platform lists the extension, compatible or not. It is
    /// `None` if the driver reports no revisions, as is usual before OpenCL 3.0.
    ///
    /// # Safety
    ///
    /// `device` must be a live device of `library`.
    #[inline]
    pub unsafe fn device_revision(
        &self,
        library: &Library,
        device: sys::cl_device_id,
    ) -> Result<Option<Version>> {
        unsafe { self.revision(library, self.lister(library, device)?.1) }
    }

    /// The revision at which `platform` lists the extension or, if only its devices do, the oldest of
    /// theirs. It is `None` if the driver reports no revisions.
    ///
    /// # Safety
    ///
    /// `platform` must be a platform of `library`.
    #[inline]
    pub unsafe fn platform_revision(
        &self,
        library: &Library,
        platform: sys::cl_platform_id,
    ) -> Result<Option<Version>> {
        let mut oldest = None;
        for owner in unsafe { self.listers(library, platform) }? {
            let revision = unsafe { self.revision(library, owner) }?;
            oldest = Some(oldest.unwrap_or(revision).min(revision));
        }
        oldest.ok_or(Error::Unsupported { extension: self.name })
    }

    /// Does the check for a device, and returns its platform.
    #[inline]
    pub(crate) unsafe fn of_device<'a>(
        &self,
        library: &'a Library,
        device: sys::cl_device_id,
    ) -> Result<Platform<'a>> {
        let (platform, owner) = unsafe { self.lister(library, device) }?;
        unsafe { self.check_revision(library, owner) }?;
        Ok(unsafe { Platform::new(library, platform) })
    }

    #[inline]
    pub(crate) unsafe fn of_platform<'a>(
        &self,
        library: &'a Library,
        platform: sys::cl_platform_id,
    ) -> Result<Platform<'a>> {
        unsafe { self.check_platform(library, platform) }?;
        Ok(unsafe { Platform::new(library, platform) })
    }

    /// Does the check and fills a table, since one call in each constructor compiles faster than two.
    pub(crate) unsafe fn device_table<T, const N: usize>(
        &self,
        library: &Library,
        device: sys::cl_device_id,
        names: [&CStr; N],
    ) -> Result<T> {
        Ok(unsafe { self.of_device(library, device)?.table(names) })
    }

    pub(crate) unsafe fn platform_table<T, const N: usize>(
        &self,
        library: &Library,
        platform: sys::cl_platform_id,
        names: [&CStr; N],
    ) -> Result<T> {
        Ok(unsafe { self.of_platform(library, platform)?.table(names) })
    }

    /// The platform of `device`, and the first of the two that lists the extension.
    #[inline]
    unsafe fn lister(
        &self,
        library: &Library,
        device: sys::cl_device_id,
    ) -> Result<(sys::cl_platform_id, Owner)> {
        let platform = unsafe { platform_of(library, device) }?;
        for owner in [Owner::Device(device), Owner::Platform(platform)] {
            if unsafe { self.is_listed(library, owner) }? {
                return Ok((platform, owner));
            }
        }
        Err(Error::Unsupported { extension: self.name })
    }

    /// `platform` if it lists the extension, or else its devices that do.
    #[inline]
    unsafe fn listers(
        &self,
        library: &Library,
        platform: sys::cl_platform_id,
    ) -> Result<Vec<Owner>> {
        let mut listers = Vec::new();
        if unsafe { self.is_listed(library, Owner::Platform(platform)) }? {
            listers.push(Owner::Platform(platform));
            return Ok(listers);
        }
        for device in unsafe { devices(library, platform) }? {
            if unsafe { self.is_listed(library, Owner::Device(device)) }? {
                listers.push(Owner::Device(device));
            }
        }
        Ok(listers)
    }

    #[inline]
    unsafe fn is_listed(&self, library: &Library, owner: Owner) -> Result<bool> {
        Ok(unsafe { names(library, owner) }?.split_ascii_whitespace().any(|name| name == self.name))
    }

    #[inline]
    unsafe fn revision(&self, library: &Library, owner: Owner) -> Result<Option<Version>> {
        Ok(revision_in(&unsafe { revisions(library, owner) }?, self.name))
    }

    #[inline]
    unsafe fn check_revision(&self, library: &Library, owner: Owner) -> Result<()> {
        let Some(Revisions { own, .. }) = self.revisions else { return Ok(()) };
        match unsafe { self.revision(library, owner) }? {
            found if self.accepts(found) => Ok(()),
            found => Err(Error::Revision { extension: self.name, expected: own, found }),
        }
    }

    /// Whether these bindings fit a driver that reports this revision, or none.
    #[inline]
    pub(crate) fn accepts(&self, revision: Option<Version>) -> bool {
        let Some(Revisions { compatible, is_needed, .. }) = self.revisions else { return true };
        let Some(Version { major, minor, patch }) = revision else { return !is_needed };
        let found = [major, minor, patch];
        compatible.iter().any(|run| run[0] <= found && found <= run[1])
    }
}

/// The extensions that `owner` lists, with spaces between them.
#[inline]
pub unsafe fn names(library: &Library, owner: Owner) -> Result<String> {
    let key = match owner {
        Owner::Platform(_) => sys::CL_PLATFORM_EXTENSIONS,
        Owner::Device(_) => sys::CL_DEVICE_EXTENSIONS,
    };
    unsafe { owner.ask(library, key) }
}

#[inline]
pub unsafe fn revisions(library: &Library, owner: Owner) -> Result<Vec<sys::cl_name_version>> {
    let key = match owner {
        Owner::Platform(_) => sys::CL_PLATFORM_EXTENSIONS_WITH_VERSION,
        Owner::Device(_) => sys::CL_DEVICE_EXTENSIONS_WITH_VERSION,
    };
    match unsafe { owner.ask(library, key) } {
        // Drivers before OpenCL 3.0 do not know the key.
        Err(error) if error.status() == Some(sys::CL_INVALID_VALUE) => Ok(Vec::new()),
        revisions => revisions,
    }
}

#[inline]
pub fn revision_in(revisions: &[sys::cl_name_version], name: &str) -> Option<Version> {
    for entry in revisions {
        if marshal::text_bytes(&entry.name) == name.as_bytes() {
            return Some(Version::from_packed(entry.version));
        }
    }
    None
}
