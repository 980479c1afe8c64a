//! The functions to which a layer passes its calls.

extern crate alloc;

use super::{call::Call, library::Library};
use crate::{
    implement::refusing::ADDRESSES as REFUSING,
    layer::commands::{COMMANDS, COUNT},
    sys,
};
use alloc::{ffi::CString, vec::Vec};
use core::{
    ffi::{CStr, c_char, c_void},
    fmt, ptr,
};

/// What comes after a layer: another layer, or the driver. It has a method for each command.
///
/// A command that it lacks gives `CL_INVALID_OPERATION`. The one that goes with a call through the dispatch
/// table has that table's commands; the one that goes with an extension's function also has all the
/// extensions of that platform.
#[derive(Clone)]
pub struct Next {
    /// A missing command has a function that refuses it, so that a call needs no test for null.
    pub(crate) addresses: [*mut c_void; COUNT],
    pub(crate) is_served: [bool; COUNT],
}

// SAFETY: its pointers are the addresses of functions, which any thread may call.
unsafe impl Send for Next {}
// SAFETY: its pointers are the addresses of functions, and a shared reference changes none.
unsafe impl Sync for Next {}

/// The position of the command `name` in `COMMANDS`.
pub fn position(name: &CStr) -> Option<usize> {
    COMMANDS.iter().position(|command| command.name.as_bytes() == name.to_bytes())
}

impl Next {
    /// One that lacks every command.
    pub const EMPTY: Self = Self { addresses: REFUSING, is_served: [false; COUNT] };

    /// Takes the first `length` slots of a dispatch table, which may have fewer than ours, or empty ones.
    ///
    /// The caller must ensure that `table` has `length` slots, each null or the function that belongs there.
    pub(crate) unsafe fn from_table(table: *const sys::cl_icd_dispatch, length: usize) -> Self {
        let mut next = Self::EMPTY;
        for (at, command) in COMMANDS.iter().enumerate() {
            if let Some(slot) = command.slot.filter(|slot| *slot < length) {
                // SAFETY: `slot` is below `length`, and the caller ensures that the table has so many.
                next.put(at, unsafe { table.cast::<*mut c_void>().add(slot).read() });
            }
        }
        next
    }

    /// A copy that also has the extensions' functions that `platform` gives. This asks it for each of them.
    ///
    /// # Safety
    ///
    /// `platform` must be a platform of OpenCL 1.2 or later.
    pub unsafe fn for_platform(&self, platform: sys::cl_platform_id) -> Self {
        // SAFETY: the caller ensures that the platform has this lookup, and `with_extensions` passes C strings.
        self.with_extensions(&|name| unsafe {
            self.get_extension_function_address_for_platform(platform, name)
        })
    }

    /// A copy that also has each extension's function that `find` gives, unless the dispatch table has it already.
    pub(crate) fn with_extensions(&self, find: &dyn Fn(*const c_char) -> *mut c_void) -> Self {
        let mut next = self.clone();
        for (at, command) in COMMANDS.iter().enumerate() {
            let is_in_table = command.slot.is_some() && self.is_served[at];
            if !is_in_table && !command.extensions.is_empty() {
                let name = CString::new(command.name);
                next.put(at, name.map_or(ptr::null_mut(), |name| find(name.as_ptr())));
            }
        }
        next
    }

    pub(crate) fn platforms(&self) -> Vec<sys::cl_platform_id> {
        // SAFETY: `Call::list` passes room for `room` platforms.
        let all = |room, list, count| unsafe { self.get_platform_ids(room, list, count) };
        Call("").list(all).unwrap_or_default()
    }

    /// The platform that the loader takes when a program passes null. ocl-icd lets the user choose it, and the
    /// loader of Khronos has none.
    pub fn default_platform(&self) -> Option<sys::cl_platform_id> {
        // No query gives the default platform, so look for the one that has the same first device as null.
        let first_device = |platform| {
            let (mut device, all) = (sys::cl_device_id::NULL, sys::CL_DEVICE_TYPE_ALL);
            // SAFETY: the platform is null or has just been listed, and `device` has room for the one that is asked
            // for.
            (unsafe { self.get_device_ids(platform, all, 1, &mut device, ptr::null_mut()) }, device)
        };
        let of_null = first_device(sys::cl_platform_id::NULL);
        self.platforms().into_iter().find(|platform| first_device(*platform) == of_null)
    }

    /// The function for the command at `position`.
    ///
    /// The caller must ensure that `F` is the type of a pointer to that command.
    #[inline(always)]
    pub(crate) unsafe fn at<F>(&self, position: usize) -> F {
        // SAFETY: each address is a function with its command's signature, and the caller ensures that `F` is that.
        unsafe { core::mem::transmute_copy(&self.addresses[position]) }
    }

    fn put(&mut self, at: usize, address: *mut c_void) {
        self.is_served[at] = !address.is_null();
        self.addresses[at] = if address.is_null() { REFUSING[at] } else { address };
    }

    /// Makes `address` serve the command `name`, or nothing if it is null. An unknown name is ignored.
    ///
    /// # Safety
    ///
    /// `address` must be null or a function with that command's signature, which stays loaded.
    pub unsafe fn set(&mut self, name: &CStr, address: *mut c_void) {
        if let Some(at) = position(name) {
            self.put(at, address);
        }
    }

    /// The address that serves the command `name`, or null.
    pub fn symbol(&self, name: &CStr) -> *mut c_void {
        match position(name) {
            Some(at) if self.is_served[at] => self.addresses[at],
            _ => ptr::null_mut(),
        }
    }

    /// These functions as a library, from which tables of wrappers can be filled.
    pub fn library(&self) -> Library {
        let next = self.clone();
        // SAFETY: each address is the function of its name.
        unsafe { Library::from_fn(move |name| next.symbol(name)) }
    }
}

impl fmt::Debug for Next {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let served = COMMANDS.iter().zip(self.is_served).filter(|(_, is_served)| *is_served);
        f.debug_set().entries(served.map(|(command, _)| command.name)).finish()
    }
}
