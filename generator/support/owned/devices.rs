//! Lists and chooses platforms and devices, and makes a context with default properties.

// Calls: Context::create, Device::info, Platform::device_ids, Platform::info

extern crate std;

use super::{
    context_state,
    error::{Error, Result},
    icd,
    object::{Object, Reference},
};
use crate::{
    Capabilities, Library, core_api,
    owned::{Context, ContextProperties, Device, DeviceType, Platform, info},
    sys,
};
use std::{env, format, string::String, sync::Arc, vec::Vec};

/// Turns the status with which a driver says that it has nothing into an empty list.
fn or_none<T>(listed: Result<Vec<T>>, status: i32) -> Result<Vec<T>> {
    listed.or_else(|error| if error.status() == Some(status) { Ok(Vec::new()) } else { Err(error) })
}

/// The results that are `Ok`. One broken driver must not hide the others, so it is an error only if all have failed.
fn successes<T>(results: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut first_error = None;
    let keep =
        |result: Result<T>| result.map_err(|error| _ = first_error.get_or_insert(error)).ok();
    let all: Vec<T> = results.filter_map(keep).collect();
    first_error.filter(|_| all.is_empty()).map_or(Ok(all), Err)
}

impl Platform {
    /// The system's platforms. Without a driver, or without an OpenCL library, there are none. A platform that cannot
    /// describe itself is left out. Any number of threads may call it at once.
    #[inline]
    pub fn list() -> Result<Vec<Self>> {
        context_state::system_library().map_or(Ok(Vec::new()), |library| Self::list_of(&library))
    }

    /// The platforms of another library than the system's.
    #[inline]
    pub fn list_in(library: Library) -> Result<Vec<Self>> {
        Self::list_of(&Arc::new(library))
    }

    #[inline]
    fn list_of(library: &Arc<Library>) -> Result<Vec<Self>> {
        let ids = {
            let _alone = context_state::lock_listing();
            core_api::Functions::new(library).get_platform_ids().map_err(Error::from)
        };
        let platform = |id: sys::cl_platform_id| {
            // SAFETY: the library has just listed the platform, which has no references to count.
            let object = unsafe {
                Object::of_library(Self::HANDLE_TYPE, library, id.as_raw(), Reference::Given)
            }?;
            Ok(Self(object.into()))
        };
        successes(or_none(ids, sys::CL_PLATFORM_NOT_FOUND_KHR)?.into_iter().map(platform))
    }

    /// Its devices, which may be none.
    #[inline]
    pub fn devices(&self) -> Result<Vec<Device>> {
        or_none(self.device_ids(DeviceType::ALL), sys::CL_DEVICE_NOT_FOUND)
    }

    /// Its name.
    #[inline]
    pub fn name(&self) -> Result<String> {
        self.info(info::PlatformName)
    }

    /// What it or any of its devices offers.
    #[inline]
    pub fn capabilities(&self) -> &Capabilities {
        &self.0.shared.capabilities
    }
}

impl Device {
    /// The devices of [all platforms](Platform::list), which may be none.
    #[inline]
    pub fn list() -> Result<Vec<Self>> {
        Ok(successes(Platform::list()?.iter().map(Platform::devices))?.concat())
    }

    /// The first available GPU, or else accelerator, or else any device.
    ///
    /// The environment variable `CLBIND_DEVICE` narrows the choice to the devices of that name or, if there are none,
    /// to those with that text in their [title](Self::title). Letter case does not matter. One or two digits are
    /// instead a place in [`list`](Self::list), from 0.
    #[inline]
    pub fn preferred() -> Result<Self> {
        context_state::system_library()?;
        let wanted = env::var_os("CLBIND_DEVICE").map(|name| name.to_string_lossy().trim().into());
        Self::choose(Self::list()?, wanted.filter(|name: &String| !name.is_empty()))
    }

    #[inline]
    fn choose(devices: Vec<Self>, wanted: Option<String>) -> Result<Self> {
        let (mut found, mut best) = (Vec::new(), None);
        let name = wanted.as_deref().unwrap_or_default().to_lowercase();
        // A longer number is part of a name, such as 4090.
        let number = name.parse::<usize>().ok().filter(|_| name.len() <= 2);
        for (place, device) in devices.into_iter().enumerate() {
            let (title, kind) = (device.title()?, device.info(info::DeviceType)?);
            let rank = [
                device.name()?.trim().to_lowercase() == name,
                kind.contains(DeviceType::GPU),
                kind.contains(DeviceType::ACCELERATOR),
            ];
            let is_wanted = match number {
                Some(number) => number == place,
                None => title.to_lowercase().contains(&name),
            };
            let fits = is_wanted && device.info(info::DeviceAvailable)?;
            if fits && best.as_ref().is_none_or(|(best, _)| rank > *best) {
                best = Some((rank, device));
            }
            found.push(title);
        }
        match best {
            Some((_, device)) => Ok(device),
            None => Err(Error::NoDevice { wanted, found, notes: icd::notes() }),
        }
    }

    /// Its name.
    #[inline]
    pub fn name(&self) -> Result<String> {
        self.info(info::DeviceName)
    }

    /// The name of its platform, a colon, and its own name.
    #[inline]
    pub fn title(&self) -> Result<String> {
        Ok(format!("{}: {}", self.info(info::DevicePlatform)?.name()?, self.name()?))
    }

    /// What it offers: its version and its extensions.
    #[inline]
    pub fn capabilities(&self) -> &Capabilities {
        &self.0.shared.capabilities
    }
}

impl Context {
    /// A context of some devices of one platform.
    #[inline]
    pub fn new(devices: &[&Device]) -> Result<Self> {
        Self::create(&ContextProperties::new(), devices)
    }

    /// What all of its devices offer. The plain wrappers for its objects are there too.
    #[inline]
    pub fn capabilities(&self) -> &Capabilities {
        &self.0.shared.capabilities
    }
}
