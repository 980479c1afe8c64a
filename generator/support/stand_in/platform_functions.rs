//! Asks each platform whether it has a command, and at which address.

extern crate alloc;

use super::{
    api::*,
    extension_rules::{self, Accepted, Entry, Revision},
};
use alloc::{string::String, vec::Vec};
use core::{
    convert::Infallible,
    ffi::{CStr, c_void},
    ptr::null_mut,
};

/// The handle of any OpenCL object.
pub type Handle = *mut c_void;

/// The layout of a `cl_name_version`: a packed revision and a name.
type NameVersion = (u32, [u8; 64]);

/// An OpenCL function, with what a platform must support in order to have it.
pub struct Command {
    pub name: &'static CStr,
    /// The first version of OpenCL that can have it.
    pub version: [u32; 2],
    /// The extensions that bring it; none if the core does.
    pub extensions: &'static [Extension],
    /// Whether an ICD loader gives an address of its own for it, which jumps through the driver's table.
    pub has_slot: bool,
}

/// An extension's name, and the first and the last revision of each range that has these signatures. If there is no
/// range, every revision has them.
pub type Extension = (&'static str, &'static [[Revision; 2]]);

/// What one platform gives for one command.
pub struct PlatformFunction {
    pub platform: Handle,
    /// Its dispatch table, or null if no ICD loader is between it and the program.
    pub table: *mut c_void,
    /// Null if it lacks the command.
    pub address: *mut c_void,
}

/// A platform, or one of its devices.
#[derive(Clone, Copy)]
enum Owner {
    Platform(Handle),
    Device(Handle),
}

/// What a platform says of the extensions that bring a command.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ExtensionSupport {
    /// It lists none of them, although the driver may serve them all the same.
    Unlisted,
    OtherRevision,
    Compatible,
}

impl Command {
    /// Looks up a command that the library itself implements. The caller need only trust the OpenCL library.
    #[inline]
    pub unsafe fn in_library(&self) -> Vec<PlatformFunction> {
        // SAFETY: the name is a C string, and null stands for a command that is not linked.
        let address = unsafe {
            self.or_exported(clGetExtensionFunctionAddress(self.name.as_ptr()), null_mut())
        };
        alloc::vec![PlatformFunction { platform: null_mut(), table: null_mut(), address }]
    }

    /// Looks the command up on every platform. The caller must ensure that `linked` is null or its address.
    #[inline]
    pub unsafe fn on_platforms(&self, linked: *mut c_void) -> Result<Vec<PlatformFunction>, i32> {
        let mut functions = Vec::new();
        // SAFETY: `list` passes room for `room` platforms.
        let get_ids = |room, platforms, count| unsafe { clGetPlatformIDs(room, platforms, count) };
        for platform in list(get_ids)? {
            // SAFETY: the library has just listed `platform`.
            let has_loader =
                unsafe { Owner::Platform(platform).entry("cl_khr_icd") } != Entry::Absent;
            // SAFETY: it lists `cl_khr_icd`, so it starts with its dispatch table.
            let table = if has_loader { unsafe { dispatch_table(platform) } } else { null_mut() };
            let mut function = PlatformFunction { platform, table, address: null_mut() };
            // SAFETY: the library has just listed the platform, and the caller vouches for `linked`.
            function.address = unsafe { self.address(&function, linked) };
            functions.push(function);
        }
        Ok(functions)
    }

    /// The command's address on one platform, or null if that must not be given the call. The caller must ensure that
    /// the platform is one of the library, and that `linked` is null or the command's address.
    #[inline]
    unsafe fn address(&self, function: &PlatformFunction, linked: *mut c_void) -> *mut c_void {
        let (platform, has_loader) = (function.platform, !function.table.is_null());
        // SAFETY: the caller vouches for the platform, names are C strings, and its version has the lookup that is
        // used.
        unsafe {
            let text = Owner::Platform(platform).text(CL_PLATFORM_VERSION, CL_DEVICE_VERSION);
            let version = extension_rules::parse_version(&text).unwrap_or([u32::MAX; 2]);
            if has_loader && version < self.version {
                return null_mut();
            }
            if self.extensions.is_empty() {
                return self.or_exported(null_mut(), linked);
            }
            // Before OpenCL 1.2 there is one lookup for all platforms.
            let is_own = version >= [1, 2];
            let address = match is_own {
                true => clGetExtensionFunctionAddressForPlatform(platform, self.name.as_ptr()),
                false => clGetExtensionFunctionAddress(self.name.as_ptr()),
            };
            // Such an address may be the loader's or another platform's, and so proves nothing.
            let needs_listing = has_loader && (self.has_slot || !is_own);
            let has_revisions = self.extensions.iter().any(|(_, ranges)| !ranges.is_empty());
            let extensions = self.extensions.iter().filter(|_| needs_listing || has_revisions);
            match extensions.map(|extension| extension_support(platform, extension)).max() {
                Some(ExtensionSupport::OtherRevision) => null_mut(),
                Some(ExtensionSupport::Unlisted) if needs_listing => null_mut(),
                _ if has_loader && !self.has_slot => address,
                _ => self.or_exported(address, linked),
            }
        }
    }

    /// The first that is not null of `address`, `linked` and the library's export. The caller must ensure that each of
    /// the two is null or the command's address.
    #[inline]
    unsafe fn or_exported(&self, address: *mut c_void, linked: *mut c_void) -> *mut c_void {
        let known = [address, linked].into_iter().find(|address| !address.is_null());
        // SAFETY: `clGetPlatformIDs` is a function of the OpenCL library.
        known.unwrap_or_else(|| unsafe { exported_address(clGetPlatformIDs as _, self.name) })
    }
}

/// Whether `platform` or one of its devices lists an extension. A driver that reports no revision is accepted, as it is
/// by the crate that this one stands in for.
///
/// The caller must ensure that `platform` is a platform of the library.
#[inline]
unsafe fn extension_support(platform: Handle, &(name, ranges): &Extension) -> ExtensionSupport {
    let accepted = Accepted { ranges, needs_revision: false };
    let of_devices = || {
        // SAFETY: the caller vouches for `platform`, and `list` passes room for `room` devices.
        let devices = list(|room, devices, count| unsafe {
            clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, devices, count)
        });
        let devices = devices.into_iter().flatten();
        // SAFETY: the platform has just listed `device`.
        Ok::<_, Infallible>(devices.map(|device| Ok(unsafe { Owner::Device(device).entry(name) })))
    };
    // SAFETY: the caller ensures that `platform` is a platform of the library.
    match accepted.on_platform(unsafe { Owner::Platform(platform).entry(name) }, of_devices) {
        Ok(Entry::Absent) => ExtensionSupport::Unlisted,
        Ok(entry) if accepted.fits(entry) => ExtensionSupport::Compatible,
        Ok(_) => ExtensionSupport::OtherRevision,
    }
}

impl Owner {
    /// Queries a platform with the first key, or a device with the second. A failure gives no bytes.
    ///
    /// The caller must ensure that the handle is live.
    #[inline]
    unsafe fn ask(self, platform_key: u32, device_key: u32) -> Vec<u8> {
        let ask = |room, reply: *mut u8, size| match self {
            // SAFETY: the caller ensures that the platform is live, and `reply` has `room` bytes in both calls below.
            Self::Platform(id) => unsafe {
                clGetPlatformInfo(id, platform_key, room, reply.cast(), size)
            },
            // SAFETY: the caller ensures that the device is live, and `reply` has `room` bytes in both calls below.
            Self::Device(id) => unsafe {
                clGetDeviceInfo(id, device_key, room, reply.cast(), size)
            },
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

    /// The reply to `ask` as text. The caller must ensure that the handle is live.
    #[inline]
    unsafe fn text(self, platform_key: u32, device_key: u32) -> String {
        // SAFETY: the caller ensures that the handle is live.
        String::from_utf8_lossy(before_nul(&unsafe { self.ask(platform_key, device_key) })).into()
    }

    /// What it says of the extension `name`. The caller must ensure that the handle is live.
    #[inline]
    unsafe fn entry(self, name: &str) -> Entry {
        // SAFETY: the caller ensures that the handle is live.
        let names = unsafe { self.text(CL_PLATFORM_EXTENSIONS, CL_DEVICE_EXTENSIONS) };
        if !extension_rules::is_among(name, &names) {
            return Entry::Absent;
        }
        // SAFETY: the caller ensures that the handle is live.
        let entries = unsafe {
            self.ask(CL_PLATFORM_EXTENSIONS_WITH_VERSION, CL_DEVICE_EXTENSIONS_WITH_VERSION)
        };
        let mut entries =
            entries.chunks_exact(size_of::<NameVersion>()).filter_map(<[u8]>::split_first_chunk);
        let found = entries.find(|(_, listed)| before_nul(listed) == name.as_bytes());
        Entry::Listed(found.map(|(packed, _)| {
            let packed = u32::from_ne_bytes(*packed);
            let (minor, patch) = (CL_VERSION_MINOR_BITS, CL_VERSION_PATCH_BITS);
            [packed >> (minor + patch), (packed >> patch) % (1 << minor), packed % (1 << patch)]
        }))
    }
}

#[inline]
fn before_nul(bytes: &[u8]) -> &[u8] {
    CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes)
}

/// The dispatch table of an object's driver, which `cl_khr_icd` puts at the start of every object of a core type.
///
/// The caller must ensure that `object` is such an object, and live. Any other handle may be a mere number.
#[inline]
pub unsafe fn dispatch_table(object: Handle) -> *mut c_void {
    // SAFETY: the caller ensures that the object starts with that pointer.
    unsafe { object.cast::<*mut c_void>().read() }
}

/// Calls a function such as `clGetPlatformIDs` twice: for the number of handles, and for the handles.
fn list(ask: impl Fn(u32, *mut Handle, *mut u32) -> i32) -> Result<Vec<Handle>, i32> {
    let checked = |status| if status == CL_SUCCESS { Ok(()) } else { Err(status) };
    let mut count = 0;
    checked(ask(0, null_mut(), &mut count))?;
    let mut handles = alloc::vec![null_mut(); count as usize];
    checked(ask(count, handles.as_mut_ptr(), null_mut()))?;
    handles.retain(|handle| !handle.is_null());
    Ok(handles)
}
