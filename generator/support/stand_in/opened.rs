//! The OpenCL library of a program that does not link one.

extern crate std;

use super::{api::CL_INVALID_OPERATION, search::Opened};
use core::{
    ffi::{CStr, c_void},
    mem,
    ptr::null_mut,
    sync::atomic::{AtomicPtr, Ordering},
};
use std::sync::OnceLock;

/// The address of `name` in the system's library, or null. The first call opens it.
///
/// The caller need not ensure anything. It is `unsafe` to have the signature of the lookup in a linked library.
#[cold]
pub unsafe fn exported_address(_linked: *const c_void, name: &CStr) -> *mut c_void {
    static LIBRARY: OnceLock<Option<Opened>> = OnceLock::new();
    let library = LIBRARY.get_or_init(|| Opened::of_system().ok());
    library.as_ref().map_or(null_mut(), |library| library.symbol(name))
}

/// A function of that library, which is looked up at its first call.
pub struct Symbol {
    name: &'static CStr,
    address: AtomicPtr<c_void>,
}

impl Symbol {
    #[inline]
    pub const fn new(name: &'static CStr) -> Self {
        Self { name, address: AtomicPtr::new(null_mut()) }
    }

    /// The function, or `CL_INVALID_OPERATION` if there is no library or that lacks it.
    ///
    /// The caller must ensure that `F` is the type of a pointer to the function.
    #[inline]
    pub unsafe fn find<F>(&self) -> Result<F, i32> {
        let mut address = self.address.load(Ordering::Acquire);
        if address.is_null() {
            // SAFETY: this lookup ignores its first argument, and asks nothing of its caller.
            address = unsafe { exported_address(null_mut(), self.name) };
            if address.is_null() {
                return Err(CL_INVALID_OPERATION);
            }
            self.address.store(address, Ordering::Release);
        }
        // SAFETY: the address is that of the function, and the caller ensures that `F` is its pointer type.
        Ok(unsafe { mem::transmute_copy(&address) })
    }
}
