//! A `Library` that is opened at run time.

extern crate std;

use super::{
    library::Library,
    search::{OpenError, Opened},
};
use std::path::Path;

impl Library {
    /// Opens the system's ICD loader, which stays loaded until the process ends. Feature `loader`.
    #[inline]
    pub fn open() -> Result<Self, OpenError> {
        Opened::of_system().map(Self::of)
    }

    /// Opens the library at `path`, which stays loaded until the process ends. Feature `loader`.
    ///
    /// # Safety
    ///
    /// Opening a library runs its code. It must be an implementation of OpenCL or an ICD loader.
    pub unsafe fn open_path(path: impl AsRef<Path>) -> Result<Self, OpenError> {
        // SAFETY: the caller ensures that `path` is an implementation of OpenCL or an ICD loader.
        unsafe { Opened::first([path.as_ref()].into_iter()) }.map(Self::of)
    }

    #[inline]
    fn of(opened: Opened) -> Self {
        // SAFETY: `Opened::symbol` gives the function of each name, and the library is never closed.
        unsafe { Self::from_fn(move |name| opened.symbol(name)) }
    }
}
