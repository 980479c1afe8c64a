//! Runs a layer's last steps when the process exits.

use core::ffi::c_int;

/// Whether `after_destructors` works on this system.
pub const CAN_WAIT: bool = cfg!(all(target_os = "linux", target_env = "gnu"));

/// Runs `handler` before the exit handlers that the program has registered earlier.
pub fn at_exit(handler: extern "C" fn()) {
    unsafe extern "C" {
        fn atexit(handler: extern "C" fn()) -> c_int;
    }
    // SAFETY: the C library runs it early if this library is unloaded.
    unsafe { atexit(handler) };
}

/// Runs `handler` after the destructors of all libraries.
///
/// glibc runs those destructors from its last exit handler, and then any handler that was registered meanwhile.
///
/// The caller must be a library's destructor at exit, and `handler` must stay loaded.
pub unsafe fn after_destructors(handler: extern "C" fn()) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use core::{ffi::c_void, ptr::null_mut};
        unsafe extern "C" {
            fn __cxa_atexit(
                handler: extern "C" fn(),
                data: *mut c_void,
                library: *mut c_void,
            ) -> c_int;
        }
        // `atexit` would name this library, and so run the handler with this library's own destructors.
        // SAFETY: the caller ensures that `handler` stays loaded. It ignores the argument that glibc passes.
        unsafe { __cxa_atexit(handler, null_mut(), null_mut()) };
    }
    _ = handler;
}
