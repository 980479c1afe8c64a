//! The OpenCL library that the program is linked with.

use super::{exported::exported_address, library::Library, tables::linked_address};

impl Library {
    /// The library that the program is linked with. Feature `link`.
    ///
    /// Only the functions of OpenCL 1.2 are linked. Later ones are looked up in the loaded library,
    /// so the program builds and starts with one that lacks them.
    pub fn linked() -> Self {
        // SAFETY: both lookups give the function of that name, in a library that is never unloaded.
        unsafe {
            Self::from_fn(|name| {
                linked_address(name)
                    .unwrap_or_else(|| exported_address(crate::sys::clGetPlatformIDs as _, name))
            })
        }
    }
}
