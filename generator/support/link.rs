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

/// Asks the file that holds the linked functions, which a plug-in may have loaded privately.
#[cfg(unix)]
fn loaded_address(name: &CStr) -> *mut c_void {
    use core::ptr;
    unsafe extern "C" {
        /// A `Dl_info` is four pointers, of which the first is the file's name.
        fn dladdr(address: *const c_void, info: *mut [*const c_char; 4]) -> i32;
        fn dlopen(file: *const c_char, mode: i32) -> *mut c_void;
        fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    }
    const RTLD_LAZY: i32 = 1;
    let mut info = [ptr::null(); 4];
    // SAFETY: the names are C strings, and the file is loaded already.
    unsafe {
        dladdr(crate::sys::clGetPlatformIDs as *const c_void, &mut info);
        // Where the address lies in the program itself, that opens under no name.
        let mut handles = [info[0], ptr::null()].into_iter().map(|file| dlopen(file, RTLD_LAZY));
        handles
            .find(|handle| !handle.is_null())
            .map_or(ptr::null_mut(), |handle| dlsym(handle, name.as_ptr()))
    }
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
