//! What the objects of one context share: its function tables, and the releases that must wait.

// Calls: Context::info

extern crate std;

use super::{
    error::{Error, Result},
    faults::{self, Faults},
    locks::lock,
    pending::DeferredReleases,
};
use crate::{
    Capabilities, Extension, Library, OpenError, core_api::info, support::platform::Platform, sys,
};
use core::{any::Any, sync::atomic::AtomicU8};
use std::{
    mem::ManuallyDrop,
    string::String,
    sync::{Arc, Mutex, MutexGuard, OnceLock},
    vec::Vec,
};

/// The function tables and deferred releases that all objects of one context share. A platform and a device have
/// tables too, and no context.
#[doc(hidden)]
pub struct ContextState {
    pub library: Arc<Library>,
    pub capabilities: Capabilities,
    platform_name: String,
    pub faults: Faults,
    /// It owns a reference, so the context outlives its objects whatever the order of drops.
    pub context: sys::cl_context,
    pub devices: Vec<sys::cl_device_id>,
    /// The `Staging` that the program has chosen, as a number.
    pub staging: AtomicU8,
    /// What other files keep for the context, one value of each type.
    attachments: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
    /// The `Object` of each device that the context was made from, or that a query has returned. Later queries return
    /// the same, since loading a device's tables is slow.
    pub device_objects: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
    pub deferred: DeferredReleases,
}

/// The system's library, which is opened once.
#[inline]
pub fn system_library() -> Result<Arc<Library>> {
    // A static is never dropped. Saying so spares each build the code for that.
    static LIBRARY: ManuallyDrop<OnceLock<Result<Arc<Library>, OpenError>>> =
        ManuallyDrop::new(OnceLock::new());
    LIBRARY.get_or_init(|| Library::open().map(Arc::new)).clone().map_err(Error::NoLibrary)
}

/// Takes the lock that is held while platforms or their devices are listed. PoCL sets its devices up for the first
/// thread that asks, and meanwhile tells the others that it has none.
#[inline]
pub fn lock_listing() -> MutexGuard<'static, ()> {
    static LISTING: Mutex<()> = Mutex::new(());
    lock(&LISTING)
}

impl ContextState {
    #[inline]
    fn new(
        library: &Arc<Library>,
        capabilities: Capabilities,
        devices: Vec<sys::cl_device_id>,
    ) -> Self {
        // SAFETY: the tables were filled for this platform, and a platform is never destroyed.
        let name = unsafe {
            capabilities.core_api.get_platform_info(capabilities.platform(), info::PlatformName)
        };
        let name = name.unwrap_or_default();
        Self {
            library: library.clone(),
            capabilities,
            faults: faults::of(&name),
            platform_name: name,
            context: sys::cl_context::NULL,
            devices,
            staging: AtomicU8::new(0),
            attachments: Mutex::default(),
            device_objects: Mutex::default(),
            deferred: DeferredReleases::default(),
        }
    }

    /// The caller must ensure that `id` is a platform of `library`.
    #[inline]
    pub unsafe fn of_platform(library: &Arc<Library>, id: sys::cl_platform_id) -> Result<Self> {
        let _alone = lock_listing();
        // SAFETY: the caller ensures that `id` is a platform of `library`.
        Ok(Self::new(library, unsafe { Capabilities::for_platform(library, id) }?, Vec::new()))
    }

    /// The caller must ensure that `id` is a device of `library`, which lives as long as the result is used.
    #[inline]
    pub unsafe fn of_device(library: &Arc<Library>, id: sys::cl_device_id) -> Result<Self> {
        // SAFETY: the caller ensures that `id` is a live device of `library`.
        Ok(Self::new(library, unsafe { Capabilities::for_device(library, id) }?, [id].into()))
    }

    /// The caller must ensure that `context` is a live context of `library`. If this succeeds, the result owns one of
    /// the caller's references.
    #[inline]
    pub unsafe fn of_context(library: &Arc<Library>, context: sys::cl_context) -> Result<Self> {
        // SAFETY: the caller ensures that `context` is a live context of `library`.
        let capabilities = unsafe { Capabilities::for_context(library, context) }?;
        // SAFETY: the context is live, and the tables are its own.
        let devices =
            unsafe { capabilities.core_api.get_context_info(context, info::ContextDevices) }?;
        let mut shared = Self::new(library, capabilities, devices);
        shared.context = context;
        Ok(shared)
    }

    /// The context's value of the type `A`, which is made at the first use. It must keep no object that shares this
    /// state, or neither would be dropped.
    pub fn attached<A: Any + Default + Send + Sync>(&self) -> Arc<A> {
        let mut all = lock(&self.attachments);
        all.iter().find_map(|attachment| attachment.clone().downcast().ok()).unwrap_or_else(|| {
            let new = Arc::<A>::default();
            all.push(new.clone());
            new
        })
    }

    /// Takes the lock that is held while SVM is allocated or freed, or memory is mapped, if the driver needs it. While one
    /// thread frees SVM, NVIDIA's fails another's allocation and leaks, or gives it a mapping that is gone at once.
    #[inline]
    pub fn lock_allocating(&self) -> Option<MutexGuard<'static, ()>> {
        static ALLOCATING: Mutex<()> = Mutex::new(());
        self.faults.allocation_races_with_free.then(|| lock(&ALLOCATING))
    }

    /// The error that says why there is no table for `extension`.
    #[cold]
    #[inline]
    pub fn lacks(&self, extension: Extension) -> Error {
        // SAFETY: the context or the device that this state belongs to keeps the devices alive.
        let check = |device: &_| unsafe { extension.check_device(&self.library, *device) }.err();
        // SAFETY: the platform is one of this library, and is never destroyed.
        let of_platform =
            || unsafe { extension.check_platform(&self.library, self.capabilities.platform()) };
        let error = self.devices.iter().find_map(check).or_else(|| of_platform().err());
        error.unwrap_or(crate::Error::Unsupported { extension: extension.name }).into()
    }

    /// The table that `fill` makes, if the platform is one of `platforms`, which implement an extension without listing
    /// it.
    pub fn unlisted<T>(&self, platforms: &[&str], fill: fn(&Platform<'_>) -> T) -> Option<T> {
        let id = self.capabilities.platform();
        let is_among = platforms.contains(&self.platform_name.as_str());
        // SAFETY: the platform is one of this library, and is never destroyed.
        is_among.then(|| fill(&unsafe { Platform::new(&self.library, id) }))
    }
}

impl Drop for ContextState {
    #[inline]
    fn drop(&mut self) {
        if !self.context.is_null() {
            // SAFETY: `of_context` took this reference over, and no object that shares this state is left.
            _ = unsafe { self.capabilities.core_api.release_context(self.context) };
        }
    }
}
