//! Keeps a layer and its ICD loader in memory. A driver may run a layer's callback after the program has closed the
//! loader, and the layer may then call that. A program that opens the loader again gets the same one, with its layers.

use core::ffi::c_void;

/// Keeps each library that has one of `addresses` loaded until the process ends.
#[cfg(unix)]
pub fn pin(addresses: &[*mut c_void]) {
    use core::{ffi::c_char, ptr};
    unsafe extern "C" {
        /// A `Dl_info` is four pointers, of which the first is the file's name.
        fn dladdr(address: *const c_void, info: *mut [*const c_char; 4]) -> i32;
        fn dlopen(file: *const c_char, mode: i32) -> *mut c_void;
    }
    const RTLD_LAZY: i32 = 1;
    const RTLD_NOLOAD: i32 = if cfg!(target_vendor = "apple") {
        0x10
    } else if cfg!(any(target_os = "linux", target_os = "android")) {
        4
    } else {
        0x2000
    };
    let file_of = |address: &*mut c_void| {
        let mut info = [ptr::null(); 4];
        // SAFETY: `dladdr` only compares the address, and `info` has the size of a `Dl_info`.
        (unsafe { dladdr(*address, &mut info) } != 0).then_some(info[0])
    };
    // A layer below this one may fill every slot, so that no address is the loader's.
    for file in addresses.iter().filter_map(file_of).chain([c"libOpenCL.so.1".as_ptr()]) {
        // SAFETY: it loads nothing. The reference that it gains is never given back.
        unsafe { dlopen(file, RTLD_LAZY | RTLD_NOLOAD) };
    }
}

#[cfg(windows)]
pub fn pin(addresses: &[*mut c_void]) {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, address: *const c_void, module: *mut *mut c_void) -> i32;
    }
    const PIN: u32 = 1;
    const FROM_ADDRESS: u32 = 4;
    for address in addresses {
        // SAFETY: with these flags the address is only compared.
        unsafe { GetModuleHandleExW(PIN | FROM_ADDRESS, *address, &mut core::ptr::null_mut()) };
    }
}

#[cfg(not(any(unix, windows)))]
pub fn pin(_: &[*mut c_void]) {}
