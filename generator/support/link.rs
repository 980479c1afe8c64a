//! The OpenCL library that the program is linked with.

use super::{library::Library, tables::linked_address};
use core::ffi::{CStr, c_char, c_void};

impl Library {
    /// The library that the program is linked with. Feature `link`.
    ///
    /// Only the functions of OpenCL 1.2 are linked. Later ones are looked up in the loaded library,
    /// so the program builds and starts with one that lacks them.
    pub fn linked() -> Self {
        // SAFETY: both lookups give the function of that name, in a library that is never unloaded.
        unsafe {
            Self::from_fn(|name| linked_address(name).unwrap_or_else(|| loaded_address(name)))
        }
    }
}

#[cfg(unix)]
fn loaded_address(name: &CStr) -> *mut c_void {
    unsafe extern "C" {
        fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    }
    const RTLD_DEFAULT: isize = if cfg!(all(target_os = "android", target_pointer_width = "32")) {
        -1
    } else if cfg!(any(target_os = "linux", target_os = "android")) {
        0
    } else {
        -2
    };
    // SAFETY: `name` is a C string.
    unsafe { dlsym(RTLD_DEFAULT as *mut c_void, name.as_ptr()) }
}

#[cfg(windows)]
fn loaded_address(name: &CStr) -> *mut c_void {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleA(name: *const c_char) -> *mut c_void;
        fn GetProcAddress(module: *mut c_void, name: *const c_char) -> *mut c_void;
    }
    // SAFETY: both names are C strings, and a null module finds no OpenCL function.
    unsafe { GetProcAddress(GetModuleHandleA(c"OpenCL.dll".as_ptr()), name.as_ptr()) }
}
