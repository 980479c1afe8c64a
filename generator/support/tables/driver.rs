//! The version and the extensions of a platform, a device, or the devices of a context.

extern crate alloc;

use super::{
    error::{Error, Result, Version},
    extension::{Extension, names, revision_in, revisions},
    extension_rules::{self, Accepted, Entry, Revision},
    library::Library,
    owner::{Owner, ask, devices, platform_of},
    platform::Platform,
};
use crate::sys;
use alloc::{string::String, vec::Vec};
use core::convert::Infallible;

/// What a platform, or a set of its devices, supports: an OpenCL version and extensions. It is the data behind
/// `Capabilities`, which asks the driver once and then answers from this copy.
#[derive(Clone, Debug)]
pub struct Driver {
    pub platform: sys::cl_platform_id,
    pub version: [u32; 2],
    of_platform: ExtensionList,
    of_devices: Vec<ExtensionList>,
    scope: Scope,
}

/// Whether a `Driver` describes a whole platform or some of its devices.
#[derive(Clone, Copy, Debug)]
enum Scope {
    /// An extension counts if the platform or any device lists it.
    Platform,
    /// An extension counts if every device has it.
    Devices,
}

/// The extensions that one platform or device lists, each with its revision if that is reported.
#[derive(Clone, Debug)]
struct ExtensionList(Vec<(String, Option<Revision>)>);

impl Driver {
    /// The caller must ensure that `platform` is a platform of `library`.
    #[inline]
    pub unsafe fn of_platform(library: &Library, platform: sys::cl_platform_id) -> Result<Self> {
        // SAFETY: the caller ensures that `platform` is a platform of `library`.
        let mut driver = unsafe { Self::new(library, platform, Scope::Platform) }?;
        // SAFETY: the caller ensures that `platform` is a platform of `library`.
        for device in unsafe { devices(library, platform) }? {
            // SAFETY: `library` has just listed `device`.
            driver.of_devices.push(unsafe { ExtensionList::new(library, Owner::Device(device)) }?);
        }
        Ok(driver)
    }

    /// The caller must ensure that `context` is a live context of `library`.
    #[inline]
    pub unsafe fn of_context(library: &Library, context: sys::cl_context) -> Result<Self> {
        let (command, key) = (c"clGetContextInfo", sys::CL_CONTEXT_DEVICES);
        // SAFETY: the caller ensures that `context` is live, and this key gives an array of devices.
        let devices: Vec<_> = unsafe { ask(library, command, "context", context.as_raw(), key) }?;
        // SAFETY: the context keeps its devices alive, and they are of one platform.
        unsafe { Self::of_devices(library, &devices) }
    }

    /// The caller must ensure that `queue` is a live queue of `library`.
    #[inline]
    pub unsafe fn of_queue(library: &Library, queue: sys::cl_command_queue) -> Result<Self> {
        let (command, key) = (c"clGetCommandQueueInfo", sys::CL_QUEUE_DEVICE);
        // SAFETY: the caller ensures that `queue` is live, and this key gives one device.
        let device = unsafe { ask(library, command, "command_queue", queue.as_raw(), key) }?;
        // SAFETY: the queue keeps its device alive.
        unsafe { Self::of_devices(library, &[device]) }
    }

    /// What all of `devices` have in common.
    ///
    /// The caller must ensure that they are live devices of one platform of `library`.
    #[inline]
    pub unsafe fn of_devices(library: &Library, devices: &[sys::cl_device_id]) -> Result<Self> {
        let Some(first) = devices.first() else {
            return Err(Error::NullResult { command: "clGetContextInfo" });
        };
        // SAFETY: the caller ensures that `first` is a live device, and the platform is the one that it reports.
        let mut driver =
            unsafe { Self::new(library, platform_of(library, *first)?, Scope::Devices) }?;
        for owner in devices.iter().copied().map(Owner::Device) {
            // SAFETY: the caller ensures that each device is live.
            driver.version = driver.version.min(unsafe { owner.version(library) }?);
            // SAFETY: the caller ensures that each device is live.
            driver.of_devices.push(unsafe { ExtensionList::new(library, owner) }?);
        }
        Ok(driver)
    }

    /// The caller must ensure that `platform` is a platform of `library`.
    #[inline]
    unsafe fn new(library: &Library, platform: sys::cl_platform_id, scope: Scope) -> Result<Self> {
        let owner = Owner::Platform(platform);
        // SAFETY: the caller ensures that `platform` is a platform of `library`.
        let (version, of_platform) =
            unsafe { (owner.version(library)?, ExtensionList::new(library, owner)?) };
        Ok(Self { platform, version, of_platform, of_devices: Vec::new(), scope })
    }

    /// What each device says of the extension `name`, or its platform if the device does not list it.
    #[inline]
    fn entries<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Entry> + 'a {
        self.of_devices.iter().map(move |device| {
            let of_platform = || Ok::<_, Infallible>(self.of_platform.entry(name));
            let Ok(entry) = extension_rules::on_device(device.entry(name), of_platform);
            entry
        })
    }

    /// Whether the extension `name` is there at a revision that is `accepted`.
    #[inline]
    fn fits(&self, name: &str, accepted: Accepted) -> bool {
        match self.scope {
            Scope::Devices => self.entries(name).all(|entry| accepted.fits(entry)),
            Scope::Platform => {
                let of_devices = || Ok::<_, Infallible>(self.entries(name).map(Ok));
                let Ok(entry) = accepted.on_platform(self.of_platform.entry(name), of_devices);
                accepted.fits(entry)
            }
        }
    }

    #[inline]
    pub fn has(&self, name: &str) -> bool {
        self.fits(name, Accepted::ALL)
    }

    /// The table that `fill` makes, if the driver has `extension` at a revision that fits.
    pub fn table<T>(
        &self,
        extension: Extension,
        platform: &Platform<'_>,
        fill: fn(&Platform<'_>) -> T,
    ) -> Option<T> {
        self.fits(extension.name, extension.accepted()).then(|| fill(platform))
    }

    #[inline]
    pub fn oldest_revision(&self, name: &str) -> Option<Version> {
        let own = matches!(self.scope, Scope::Platform).then(|| self.of_platform.entry(name));
        let revisions = self.entries(name).chain(own).filter_map(|entry| match entry {
            Entry::Listed(revision) => revision,
            Entry::Absent => None,
        });
        revisions.min().filter(|_| self.has(name)).map(Version::of)
    }

    /// The names of the supported extensions, without repeats.
    #[inline]
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let mut listings: Vec<&ExtensionList> = self.of_devices.iter().collect();
        match self.scope {
            Scope::Platform => listings.insert(0, &self.of_platform),
            Scope::Devices => listings.push(&self.of_platform),
        }
        let mut names = Vec::new();
        for (name, _) in listings.into_iter().flat_map(|listing| &listing.0) {
            if !names.contains(&name.as_str()) && self.has(name) {
                names.push(name.as_str());
            }
        }
        names.into_iter()
    }
}

impl ExtensionList {
    /// The caller must ensure that `owner` is a live handle of `library`.
    #[inline]
    unsafe fn new(library: &Library, owner: Owner) -> Result<Self> {
        // SAFETY: the caller ensures that `owner` is a live handle of `library`.
        let (names, revisions) = unsafe { (names(library, owner)?, revisions(library, owner)?) };
        let names = names.split_ascii_whitespace();
        Ok(Self(names.map(|name| (name.into(), revision_in(&revisions, name))).collect()))
    }

    #[inline]
    fn entry(&self, name: &str) -> Entry {
        let found = self.0.iter().find(|(listed, _)| listed == name);
        found.map_or(Entry::Absent, |(_, revision)| Entry::Listed(*revision))
    }
}
