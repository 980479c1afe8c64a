//! Looks a function up in the OpenCL library that the program is linked with.

use core::ffi::{CStr, c_char, c_void};

/// The address of `name` in the library that contains the function `linked`, or null. A global lookup would miss a
/// library that a plug-in has loaded privately.
///
/// The caller must ensure that `linked` is null or a function of the linked OpenCL library.
#[cfg(unix)]
#[inline]
pub unsafe fn exported_address(linked: *const c_void, name: &CStr) -> *mut c_void {
    unsafe extern "C" {
        /// A `Dl_info` is four pointers, of which the first is the file's name.
        fn dladdr(address: *const c_void, info: *mut [*const c_char; 4]) -> i32;
        fn dlopen(file: *const c_char, mode: i32) -> *mut c_void;
        fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    }
    const RTLD_LAZY: i32 = 1;
    let mut info = [core::ptr::null(); 4];
    // SAFETY: the names are C strings, and the file is loaded already.
    unsafe {
        dladdr(linked, &mut info);
        // If the function is linked into the program itself, a null name opens that.
        let mut handles =
            [info[0], core::ptr::null()].into_iter().map(|file| dlopen(file, RTLD_LAZY));
        let opened = handles.find(|handle| !handle.is_null());
        opened.map_or(core::ptr::null_mut(), |handle| dlsym(handle, name.as_ptr()))
    }
}

/// The address of `name` in `OpenCL.dll`, or null. The caller must ensure that OpenCL is linked.
#[cfg(windows)]
#[inline]
pub unsafe fn exported_address(_: *const c_void, name: &CStr) -> *mut c_void {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleA(name: *const c_char) -> *mut c_void;
        fn GetProcAddress(module: *mut c_void, name: *const c_char) -> *mut c_void;
    }
    // SAFETY: both names are C strings, and a null module finds no OpenCL function.
    unsafe { GetProcAddress(GetModuleHandleA(c"OpenCL.dll".as_ptr()), name.as_ptr()) }
}

/// Null, since this system has no lookup that we know. The caller need not ensure anything.
#[cfg(not(any(unix, windows)))]
#[inline]
pub unsafe fn exported_address(_: *const c_void, _: &CStr) -> *mut c_void {
    core::ptr::null_mut()
}
