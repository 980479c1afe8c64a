//! Whether a device or a platform has an extension.

extern crate alloc;

use super::{
    error::{Error, Result, Version},
    extension_rules::{self, Accepted, Entry, Revision},
    library::Library,
    marshal,
    owner::{Owner, devices, platform_of},
    platform::Platform,
};
use crate::sys;
use alloc::{string::String, vec::Vec};

/// An extension, as these bindings know it. Each extension's module has one, called `EXTENSION`.
#[derive(Clone, Copy, Debug)]
pub struct Extension {
    /// The name that drivers list.
    pub(crate) name: &'static str,
    /// What a driver's revision must be, if not every one will do.
    pub(crate) revisions: Option<Revisions>,
}

/// The revision of an extension that these bindings were generated for, and those that are compatible with it.
#[derive(Clone, Copy, Debug)]
pub struct Revisions {
    /// The revision of these bindings.
    pub own: Version,
    pub accepted: Accepted,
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

    #[inline]
    pub(crate) fn of([major, minor, patch]: Revision) -> Self {
        Self { major, minor, patch }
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
        // SAFETY: the caller ensures that `device` is a live device of `library`.
        unsafe { self.checked_platform_of(library, device) }.map(drop)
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
        // SAFETY: it is given only `platform`, which the caller vouches for, and the devices of that.
        let entry = |owner| unsafe { self.entry(library, owner) };
        let of_devices = || {
            // SAFETY: the caller ensures that `platform` is a platform of `library`.
            let devices = unsafe { devices(library, platform) }?;
            Ok(devices.into_iter().map(|device| entry(Owner::Device(device))))
        };
        self.check(self.accepted().on_platform(entry(Owner::Platform(platform))?, of_devices)?)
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
        // SAFETY: the caller ensures that `device` is a live device of `library`.
        let platform = Owner::Platform(unsafe { platform_of(library, device) }?);
        // SAFETY: it is given only `device` and the platform that this reports.
        let entry = |owner| unsafe { self.entry_with_revision(library, owner) };
        let own = entry(Owner::Device(device))?;
        self.oldest([extension_rules::on_device(own, || entry(platform))?])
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
        // SAFETY: it is given only `platform`, which the caller vouches for, and the devices of that.
        let entry = |owner| unsafe { self.entry_with_revision(library, owner) };
        match entry(Owner::Platform(platform))? {
            Entry::Absent => {
                // SAFETY: the caller ensures that `platform` is a platform of `library`.
                let devices = unsafe { devices(library, platform) }?.into_iter();
                let entries = devices.map(|device| entry(Owner::Device(device)));
                self.oldest(entries.collect::<Result<Vec<_>>>()?)
            }
            own => self.oldest([own]),
        }
    }

    /// Checks that `device` has the extension, and has `fill` look the functions up on the device's platform.
    ///
    /// The caller must ensure that `device` is a live device of `library`.
    pub(crate) unsafe fn device_table<T>(
        &self,
        library: &Library,
        device: sys::cl_device_id,
        fill: fn(&Platform<'_>) -> T,
    ) -> Result<T> {
        // SAFETY: the caller ensures that `device` is live, and the platform is the one that it reports.
        Ok(fill(&unsafe { Platform::new(library, self.checked_platform_of(library, device)?) }))
    }

    /// Checks that `device` has the extension, and returns its platform.
    ///
    /// The caller must ensure that `device` is a live device of `library`.
    #[inline]
    unsafe fn checked_platform_of(
        &self,
        library: &Library,
        device: sys::cl_device_id,
    ) -> Result<sys::cl_platform_id> {
        // SAFETY: the caller ensures that `device` is a live device of `library`.
        let platform = unsafe { platform_of(library, device) }?;
        // SAFETY: it is given only `device` and the platform that this reports.
        let entry = |owner| unsafe { self.entry(library, owner) };
        let own = entry(Owner::Device(device))?;
        self.check(extension_rules::on_device(own, || entry(Owner::Platform(platform)))?)?;
        Ok(platform)
    }

    /// Checks that `platform` has the extension, and has `fill` look the functions up there.
    ///
    /// The caller must ensure that `platform` is a platform of `library`.
    pub(crate) unsafe fn platform_table<T>(
        &self,
        library: &Library,
        platform: sys::cl_platform_id,
        fill: fn(&Platform<'_>) -> T,
    ) -> Result<T> {
        // SAFETY: the caller ensures that `platform` is a platform of `library`.
        unsafe { self.check_platform(library, platform) }?;
        // SAFETY: the caller ensures that `platform` is a platform of `library`.
        Ok(fill(&unsafe { Platform::new(library, platform) }))
    }

    #[inline]
    pub(crate) fn accepted(&self) -> Accepted {
        self.revisions.map_or(Accepted::ALL, |revisions| revisions.accepted)
    }

    #[inline]
    fn check(&self, entry: Entry) -> Result<()> {
        match (entry, self.revisions) {
            (Entry::Absent, _) => Err(Error::Unsupported { extension: self.name }),
            (Entry::Listed(found), Some(Revisions { own, accepted })) if !accepted.fits(entry) => {
                let found = found.map(Version::of);
                Err(Error::Revision { extension: self.name, expected: own, found })
            }
            _ => Ok(()),
        }
    }

    fn oldest(&self, entries: impl IntoIterator<Item = Entry>) -> Result<Option<Version>> {
        let revisions = entries.into_iter().filter_map(|entry| match entry {
            Entry::Absent => None,
            Entry::Listed(revision) => Some(revision.map(Version::of)),
        });
        revisions.min().ok_or(Error::Unsupported { extension: self.name })
    }

    /// What `owner` says of this extension. The revision is queried only if some revisions are not accepted.
    ///
    /// The caller must ensure that `owner` is a live handle of `library`.
    #[inline]
    unsafe fn entry(&self, library: &Library, owner: Owner) -> Result<Entry> {
        if self.revisions.is_some() {
            // SAFETY: the caller ensures that `owner` is a live handle of `library`.
            return unsafe { self.entry_with_revision(library, owner) };
        }
        // SAFETY: the caller ensures that `owner` is a live handle of `library`.
        let is_listed = extension_rules::is_among(self.name, &unsafe { names(library, owner) }?);
        Ok(if is_listed { Entry::Listed(None) } else { Entry::Absent })
    }

    /// The caller must ensure that `owner` is a live handle of `library`.
    #[inline]
    unsafe fn entry_with_revision(&self, library: &Library, owner: Owner) -> Result<Entry> {
        // SAFETY: the caller ensures that `owner` is a live handle of `library`.
        if !extension_rules::is_among(self.name, &unsafe { names(library, owner) }?) {
            return Ok(Entry::Absent);
        }
        // SAFETY: the caller ensures that `owner` is a live handle of `library`.
        Ok(Entry::Listed(revision_in(&unsafe { revisions(library, owner) }?, self.name)))
    }
}

/// The extensions that `owner` lists, with spaces between them.
///
/// The caller must ensure that `owner` is a live handle of `library`.
#[inline]
pub unsafe fn names(library: &Library, owner: Owner) -> Result<String> {
    let key = match owner {
        Owner::Platform(_) => sys::CL_PLATFORM_EXTENSIONS,
        Owner::Device(_) => sys::CL_DEVICE_EXTENSIONS,
    };
    // SAFETY: the caller ensures that `owner` is live, and both keys give text.
    unsafe { owner.ask(library, key) }
}

/// The extensions that `owner` lists with their revisions. There are none before OpenCL 3.0.
///
/// The caller must ensure that `owner` is a live handle of `library`.
#[inline]
pub unsafe fn revisions(library: &Library, owner: Owner) -> Result<Vec<sys::cl_name_version>> {
    let key = match owner {
        Owner::Platform(_) => sys::CL_PLATFORM_EXTENSIONS_WITH_VERSION,
        Owner::Device(_) => sys::CL_DEVICE_EXTENSIONS_WITH_VERSION,
    };
    // SAFETY: the caller ensures that `owner` is live, and both keys give an array of `cl_name_version`.
    match unsafe { owner.ask(library, key) } {
        // Drivers before OpenCL 3.0 do not know the key.
        Err(error) if error.status() == Some(sys::CL_INVALID_VALUE) => Ok(Vec::new()),
        revisions => revisions,
    }
}

#[inline]
pub fn revision_in(revisions: &[sys::cl_name_version], name: &str) -> Option<Revision> {
    let is_it = |entry: &&sys::cl_name_version| marshal::text_bytes(&entry.name) == name.as_bytes();
    let Version { major, minor, patch } =
        Version::from_packed(revisions.iter().find(is_it)?.version);
    Some([major, minor, patch])
}
