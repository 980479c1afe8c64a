//! Asks each platform whether it has a command, and where.

extern crate alloc;

use super::{api::*, exported::exported_address};
use alloc::vec::Vec;
use core::{
    ffi::{CStr, c_void},
    ptr::null_mut,
};

pub type Handle = *mut c_void;

/// A `cl_name_version`.
type Named = (u32, [u8; 64]);

pub struct Command {
    pub name: &'static CStr,
    /// The first version of OpenCL that can have it.
    pub version: [u32; 2],
    /// The extensions that bring it; none if the core does.
    pub extensions: &'static [Extension],
    /// Whether an ICD loader gives an address of its own for it, which jumps through the driver's table.
    pub has_slot: bool,
}

/// A name, and the first and the last of each run of revisions that have these signatures, if not all do.
pub type Extension = (&'static str, &'static [[[u32; 3]; 2]]);

pub struct Server {
    pub platform: Handle,
    /// Its dispatch table, or null if no ICD loader is between it and the program.
    pub table: *mut c_void,
    /// Null if it lacks the command.
    pub address: *mut c_void,
}

/// A platform, or one of its devices.
#[derive(Clone, Copy)]
struct Owner {
    handle: Handle,
    is_platform: bool,
}

impl Command {
    #[inline]
    pub unsafe fn in_library(&self) -> Vec<Server> {
        let address = unsafe {
            self.or_exported(clGetExtensionFunctionAddress(self.name.as_ptr()), null_mut())
        };
        alloc::vec![Server { platform: null_mut(), table: null_mut(), address }]
    }

    #[inline]
    pub unsafe fn servers(&self, linked: *mut c_void) -> Result<Vec<Server>, i32> {
        let mut servers = Vec::new();
        for platform in
            list(|room, platforms, count| unsafe { clGetPlatformIDs(room, platforms, count) })?
        {
            let owner = Owner { handle: platform, is_platform: true };
            let table = unsafe {
                if owner.lists("cl_khr_icd") { first_word(platform) } else { null_mut() }
            };
            servers.push(Server {
                platform,
                table,
                address: unsafe { self.address(owner, !table.is_null(), linked) },
            });
        }
        Ok(servers)
    }

    #[inline]
    unsafe fn address(
        &self,
        platform: Owner,
        has_loader: bool,
        linked: *mut c_void,
    ) -> *mut c_void {
        unsafe {
            let version = platform.version().unwrap_or([u32::MAX; 2]);
            if has_loader && version < self.version {
                return null_mut();
            }
            if self.extensions.is_empty() {
                return self.or_exported(null_mut(), linked);
            }
            // Before OpenCL 1.2 there is one lookup for all platforms.
            let is_own = version >= [1, 2];
            let address = match is_own {
                true => {
                    clGetExtensionFunctionAddressForPlatform(platform.handle, self.name.as_ptr())
                }
                false => clGetExtensionFunctionAddress(self.name.as_ptr()),
            };
            let is_listed = || {
                platform.or_a_device(&|owner| {
                    self.extensions.iter().any(|extension| owner.lists(extension.0))
                })
            };
            let has_revisions = self.extensions.iter().any(|extension| !extension.1.is_empty());
            let differs = |owner: Owner| {
                self.extensions.iter().any(|extension| owner.has_other_revision(extension))
            };
            match () {
                _ if has_loader && (self.has_slot || !is_own) && !is_listed() => null_mut(),
                _ if has_revisions && platform.or_a_device(&differs) => null_mut(),
                _ if has_loader && !self.has_slot => address,
                _ => self.or_exported(address, linked),
            }
        }
    }

    #[inline]
    unsafe fn or_exported(&self, address: *mut c_void, linked: *mut c_void) -> *mut c_void {
        let known = [address, linked].into_iter().find(|address| !address.is_null());
        known.unwrap_or_else(|| unsafe { exported_address(clGetPlatformIDs as _, self.name) })
    }
}

impl Owner {
    /// The reply to the first key for a platform, and to the second for a device; empty if there is none.
    #[inline]
    unsafe fn ask(self, keys: [u32; 2]) -> Vec<u8> {
        let ask = |room, reply: *mut u8, size| match self.is_platform {
            true => unsafe { clGetPlatformInfo(self.handle, keys[0], room, reply.cast(), size) },
            false => unsafe { clGetDeviceInfo(self.handle, keys[1], room, reply.cast(), size) },
        };
        let mut size = 0;
        ask(0, null_mut(), &mut size);
        let mut reply = alloc::vec![0; size];
        if size > 0 && ask(size, reply.as_mut_ptr(), null_mut()) == CL_SUCCESS {
            reply
        } else {
            Vec::new()
        }
    }

    /// Reads `OpenCL MAJOR.MINOR`.
    #[inline]
    unsafe fn version(self) -> Option<[u32; 2]> {
        let text = unsafe { self.ask([CL_PLATFORM_VERSION, CL_DEVICE_VERSION]) };
        let mut numbers = text.strip_prefix(b"OpenCL ")?.split(|byte| !byte.is_ascii_digit());
        let mut number = || core::str::from_utf8(numbers.next()?).ok()?.parse().ok();
        Some([number()?, number()?])
    }

    #[inline]
    unsafe fn lists(self, name: &str) -> bool {
        let names = unsafe { self.ask([CL_PLATFORM_EXTENSIONS, CL_DEVICE_EXTENSIONS]) };
        names.split(|byte| *byte <= b' ').any(|listed| listed == name.as_bytes())
    }

    #[inline]
    unsafe fn has_other_revision(self, (name, runs): &Extension) -> bool {
        let entries = unsafe {
            self.ask([CL_PLATFORM_EXTENSIONS_WITH_VERSION, CL_DEVICE_EXTENSIONS_WITH_VERSION])
        };
        let (minor, patch) = (CL_VERSION_MINOR_BITS, CL_VERSION_PATCH_BITS);
        for entry in entries.chunks_exact(size_of::<Named>()) {
            if entry[4..].split(|byte| *byte == 0).next() == Some(name.as_bytes()) {
                let packed = u32::from_ne_bytes([entry[0], entry[1], entry[2], entry[3]]);
                let found = [
                    packed >> (minor + patch),
                    (packed >> patch) % (1 << minor),
                    packed % (1 << patch),
                ];
                return !runs.is_empty()
                    && !runs.iter().any(|run| run[0] <= found && found <= run[1]);
            }
        }
        false
    }

    /// Whether `holds` is true of this platform or of one of its devices.
    #[inline]
    unsafe fn or_a_device(self, holds: &dyn Fn(Self) -> bool) -> bool {
        let devices = || {
            list(|room, devices, count| unsafe {
                clGetDeviceIDs(self.handle, CL_DEVICE_TYPE_ALL, room, devices, count)
            })
        };
        holds(self)
            || devices()
                .into_iter()
                .flatten()
                .any(|handle| holds(Self { handle, is_platform: false }))
    }
}

/// Under an ICD loader, every object of the core API starts with its driver's dispatch table.
#[inline]
pub unsafe fn first_word(object: Handle) -> *mut c_void {
    unsafe { object.cast::<*mut c_void>().read() }
}

fn list(ask: impl Fn(u32, *mut Handle, *mut u32) -> i32) -> Result<Vec<Handle>, i32> {
    let checked = |status| if status == CL_SUCCESS { Ok(()) } else { Err(status) };
    let mut count = 0;
    checked(ask(0, null_mut(), &mut count))?;
    let mut handles = alloc::vec![null_mut(); count as usize];
    checked(ask(count, handles.as_mut_ptr(), null_mut()))?;
    handles.retain(|handle| !handle.is_null());
    Ok(handles)
}
