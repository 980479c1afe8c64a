//! How the functions of extensions are found on a platform.

use super::{library::Library, marshal, owner::Owner};
use crate::sys;
use core::ffi::{CStr, c_void};

/// A platform whose extension functions are being looked up. Its version decides which lookup function is used.
pub struct Platform<'a> {
    library: &'a Library,
    id: sys::cl_platform_id,
    pub version: [u32; 2],
}

impl<'a> Platform<'a> {
    /// A platform whose version cannot be read is treated as the newest version.
    ///
    /// The caller must ensure that `id` is a platform of `library`.
    #[inline]
    pub unsafe fn new(library: &'a Library, id: sys::cl_platform_id) -> Self {
        // SAFETY: the caller ensures that `id` is a platform of `library`.
        let version = unsafe { Owner::Platform(id).version(library) }.unwrap_or([u32::MAX; 2]);
        Self { library, id, version }
    }

    #[inline]
    fn symbol(&self, name: &CStr) -> *mut c_void {
        let address = self.library.symbol(c"clGetExtensionFunctionAddressForPlatform");
        // SAFETY: the library gives the function of this name, and the caller of `new` has vouched for `self.id`.
        unsafe {
            match marshal::function::<sys::clGetExtensionFunctionAddressForPlatform_fn>(address) {
                Some(find) if self.version >= [1, 2] => find(self.id, name.as_ptr()),
                // A newer loader exports the lookup of OpenCL 1.2 too, but would crash in an older driver's
                // empty slot.
                _ => self.library.own_symbol(name),
            }
        }
    }

    /// Finds the functions of an extension that the platform lists. Only then is it safe to fall back on the
    /// loader's export, which would otherwise jump through a driver's empty slot.
    #[inline]
    pub fn resolver(&self) -> impl Fn(&CStr) -> *mut c_void + '_ {
        |name| match self.symbol(name) {
            address if address.is_null() => self.library.symbol(name),
            address => address,
        }
    }
}

impl Library {
    /// The address that `platform` gives for an extension's function, or null.
    ///
    /// An address does not prove support: some loaders return one for any platform. Before OpenCL
    /// 1.2 there is one lookup for all platforms, which picks the driver by the suffix of `name`.
    ///
    /// # Safety
    ///
    /// `platform` must be a platform of this library.
    #[inline]
    pub unsafe fn platform_symbol(
        &self,
        platform: sys::cl_platform_id,
        name: &CStr,
    ) -> *mut c_void {
        // SAFETY: the caller ensures that `platform` is a platform of this library.
        unsafe { Platform::new(self, platform) }.symbol(name)
    }
}
