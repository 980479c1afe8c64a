//! An OpenCL library, and how functions are found in it.

extern crate alloc;

use super::marshal;
use crate::sys;
use alloc::boxed::Box;
use core::{
    ffi::{CStr, c_void},
    fmt, ptr,
};

/// A function that gives the address of a library's export by name, or null.
type Symbols = dyn Fn(&CStr) -> *mut c_void + Send + Sync;

/// An OpenCL library: usually the ICD loader, which passes each call to the driver of its handle.
///
/// It fills function tables, which do not borrow it.
pub struct Library {
    symbols: Box<Symbols>,
}

impl Library {
    /// A library that something else has loaded. `symbols` finds what it exports.
    ///
    /// # Safety
    ///
    /// `symbols` must return null or the OpenCL function of that name, and the function must stay
    /// loaded for as long as the library or any table filled from it is used.
    pub unsafe fn from_fn(symbols: impl Fn(&CStr) -> *mut c_void + Send + Sync + 'static) -> Self {
        Self { symbols: Box::new(symbols) }
    }

    /// The address of a function that the library exports, or null.
    #[inline]
    pub fn symbol(&self, name: &CStr) -> *mut c_void {
        (self.symbols)(name)
    }

    /// Finds a function that the library itself implements, or that the lookup of OpenCL 1.1 gives.
    #[inline]
    pub(crate) fn own_symbol(&self, name: &CStr) -> *mut c_void {
        // SAFETY: `from_fn` promises the function of this name, which takes any C string.
        let address = unsafe {
            let find: Option<sys::clGetExtensionFunctionAddress_fn> =
                marshal::function(self.symbol(c"clGetExtensionFunctionAddress"));
            find.map_or(ptr::null_mut(), |find| find(name.as_ptr()))
        };
        if address.is_null() { self.symbol(name) } else { address }
    }
}

impl fmt::Debug for Library {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Library").finish_non_exhaustive()
    }
}
