//! A loaded layer's versions of the four functions through which a program learns of extensions: `clGetPlatformInfo`,
//! `clGetDeviceInfo`, and the two that give the address of an extension's function.

extern crate alloc;

use super::{
    answer::Query,
    changes::{self, Change},
    loaded::{self, Exported, LoadedSite},
    next::position,
    owner::platform_of,
    query::Fetch,
    site::{PANICKED, Site, enter, guard},
    words::Arguments,
};
use crate::{
    layer::{Layer, commands::COMMANDS},
    sys,
};
use alloc::vec::Vec;
use core::{
    ffi::{CStr, c_char, c_void},
    ptr::null_mut,
};

/// The `Site` of the calls that come through the dispatch table.
type TableSite<E> = LoadedSite<E, 0>;

/// Puts those functions into the layer's table. The two queries are replaced only if the layer adds or hides an
/// extension, so that they otherwise cost no more than other calls.
pub fn install<E: Exported>(layer: &E::Layer, table: &mut sys::cl_icd_dispatch) {
    table.clGetExtensionFunctionAddress = Some(find::<E>);
    table.clGetExtensionFunctionAddressForPlatform = Some(find_for_platform::<E>);
    if !layer.changes().is_empty() {
        table.clGetPlatformInfo = Some(platform_info::<E>);
        table.clGetDeviceInfo = Some(device_info::<E>);
    }
}

/// Runs the layer's `method` for the command `name`, as the function in its slot would.
///
/// The caller must ensure that `method` is the one for `name`, and that `arguments` are valid for that command.
unsafe fn run<E: Exported, A: Arguments, R>(
    name: &CStr,
    arguments: A,
    method: A::Method<E::Layer, R>,
) -> R {
    // Only `around` needs the command's position, which takes a search.
    match E::Layer::AROUND_OVERRIDES.then(|| position(name)).flatten() {
        // SAFETY: `position` is that of `name`, and the caller vouches for `method` and `arguments`.
        Some(position) => unsafe { enter::<TableSite<E>, A, R>(position, arguments, method) },
        // SAFETY: the caller ensures that `arguments` are valid for `method`.
        None => unsafe {
            arguments.apply(method, TableSite::<E>::layer(), &TableSite::<E>::next())
        },
    }
}

/// Whether the layer makes `change` on `platform` or, if there is none, on all platforms.
///
/// The caller must ensure that `platform` is one of the loader's.
unsafe fn applies<E: Exported>(change: Change, platform: Option<sys::cl_platform_id>) -> bool {
    let (layer, next) = (TableSite::<E>::layer(), TableSite::<E>::next());
    // SAFETY: the platform is the caller's, who vouches for it, or one that `next` has just listed.
    let applies = |platform| unsafe { layer.applies(&next, platform, change) };
    platform.map_or_else(|| next.platforms().into_iter().all(applies), applies)
}

/// `platform` itself or, for null, the one that the loader takes in its place.
fn or_default_platform<E: Exported>(platform: sys::cl_platform_id) -> Option<sys::cl_platform_id> {
    if platform.is_null() { TableSite::<E>::next().default_platform() } else { Some(platform) }
}

/// Answers a query of a platform or a device. If it is for one of `keys`, which give the extensions without and with
/// revisions, the layer's changes are made to the reply.
///
/// The caller must ensure that `platform` gives one of the loader's, and what `Query::new` asks of the last four.
unsafe fn info<E: Exported>(
    platform: impl FnOnce() -> Option<sys::cl_platform_id>,
    keys: [u32; 2],
    mut fetch: impl Fetch,
    (key, size, value, size_ret): (u32, usize, *mut c_void, *mut usize),
) -> i32 {
    let mut changes = Vec::new();
    if let Some(platform) = keys.contains(&key).then(platform).flatten() {
        changes.extend(TableSite::<E>::layer().changes());
        // SAFETY: the caller ensures that `platform` is one of the loader's.
        changes.retain(|change| unsafe { applies::<E>(*change, Some(platform)) });
    }
    // SAFETY: the caller vouches for `value` and `size_ret`.
    let query = unsafe { Query::new(key, size, value, size_ret) };
    match changes[..] {
        [] => Ok(fetch(key, size, value, size_ret)),
        _ if key == keys[0] => changes::names(&changes, key, fetch, query),
        _ => changes::revisions(&changes, key, fetch, query),
    }
    .unwrap_or_else(i32::from)
}

/// The layer's `clGetPlatformInfo`. The caller must keep to the specification of that.
unsafe extern "system" fn platform_info<E: Exported>(
    platform: sys::cl_platform_id,
    key: u32,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> i32 {
    let keys = [sys::CL_PLATFORM_EXTENSIONS, sys::CL_PLATFORM_EXTENSIONS_WITH_VERSION];
    // SAFETY: the method is this command's. It gets the program's platform, with the program's buffer or one of ours.
    let fetch = |key, size, value, size_ret| unsafe {
        let arguments = (platform, key, size, value, size_ret);
        run::<E, _, _>(c"clGetPlatformInfo", arguments, E::Layer::get_platform_info)
    };
    let platform = || or_default_platform::<E>(platform);
    // SAFETY: the program ensures that its platform and its buffers are valid.
    guard(&|| unsafe { info::<E>(platform, keys, fetch, (key, size, value, size_ret)) })
        .unwrap_or(PANICKED)
}

/// The layer's `clGetDeviceInfo`. The caller must keep to the specification of that.
unsafe extern "system" fn device_info<E: Exported>(
    device: sys::cl_device_id,
    key: u32,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> i32 {
    let keys = [sys::CL_DEVICE_EXTENSIONS, sys::CL_DEVICE_EXTENSIONS_WITH_VERSION];
    // SAFETY: the program ensures that `device` is live.
    let platform = || unsafe { platform_of(&TableSite::<E>::next().library(), device) }.ok();
    // SAFETY: the method is this command's. It gets the program's device, with the program's buffer or one of ours.
    let fetch = |key, size, value, size_ret| unsafe {
        let arguments = (device, key, size, value, size_ret);
        run::<E, _, _>(c"clGetDeviceInfo", arguments, E::Layer::get_device_info)
    };
    // SAFETY: the platform is the one that the device reports, and the program ensures that its buffers are valid.
    guard(&|| unsafe { info::<E>(platform, keys, fetch, (key, size, value, size_ret)) })
        .unwrap_or(PANICKED)
}

/// The layer's `clGetExtensionFunctionAddress`. The caller must ensure that `name` is null or a C string.
unsafe extern "system" fn find<E: Exported>(name: *const c_char) -> *mut c_void {
    // SAFETY: the method is this command's, and gets the program's own argument.
    let found = || unsafe {
        let method = E::Layer::get_extension_function_address;
        run::<E, _, _>(c"clGetExtensionFunctionAddress", (name,), method)
    };
    // SAFETY: the program ensures that `name` is null or a C string.
    guard(&|| unsafe { intercepted::<E>(None, name, found()) }).unwrap_or(null_mut())
}

/// The layer's `clGetExtensionFunctionAddressForPlatform`. The caller must keep to the specification of that.
unsafe extern "system" fn find_for_platform<E: Exported>(
    platform: sys::cl_platform_id,
    name: *const c_char,
) -> *mut c_void {
    // SAFETY: the method is this command's, and gets the program's own arguments.
    let found = || unsafe {
        let method = E::Layer::get_extension_function_address_for_platform;
        run::<E, _, _>(c"clGetExtensionFunctionAddressForPlatform", (platform, name), method)
    };
    let answer = || match or_default_platform::<E>(platform) {
        // SAFETY: the program vouches for `name`, and for the platform unless that is the loader's default.
        Some(platform) => unsafe { intercepted::<E>(Some(platform), name, found()) },
        None => found(),
    };
    guard(&answer).unwrap_or(null_mut())
}

/// The address that the program gets for the function `name`, which the layer's lookup has `found`. It is null for a
/// hidden extension, and otherwise usually a function that passes the call through the layer.
///
/// The caller must ensure that `name` is null or a C string, and that `platform` is one of the loader's that has
/// `clGetExtensionFunctionAddressForPlatform`.
unsafe fn intercepted<E: Exported>(
    platform: Option<sys::cl_platform_id>,
    name: *const c_char,
    found: *mut c_void,
) -> *mut c_void {
    // SAFETY: it is not null, so the caller ensures that it is a C string.
    let known = (!name.is_null()).then(|| position(unsafe { CStr::from_ptr(name) }));
    let Some(at) = known.flatten() else { return found };
    let command = &COMMANDS[at];
    let table = TableSite::<E>::next();
    let mut is_added = false;
    let changes = TableSite::<E>::layer().changes().iter();
    for change in changes.filter(|change| command.extensions.contains(&change.extension())) {
        // SAFETY: the caller ensures that `platform` is one of the loader's.
        match (change, unsafe { applies::<E>(*change, platform) }) {
            (Change::Hide(_), true) => return null_mut(),
            (Change::Hide(_), false) => {}
            (Change::Add(..), true) => is_added = true,
            (Change::Add(..), false) => return found,
        }
    }
    if found.is_null() && !is_added {
        return found;
    }
    // A loader answers with its own export, through which the call would pass each layer again.
    if let Some(slot) = command.slot.filter(|_| is_added || table.is_served[at]) {
        // SAFETY: a command's slot is a position in the table, and the layer has started, since it is being called.
        return unsafe { E::state().slot(slot) };
    }
    let set = E::state().function_set(platform, || match platform {
        // SAFETY: the caller ensures that the platform has the lookup of OpenCL 1.2.
        Some(platform) => unsafe { table.for_platform(platform) },
        None => {
            // SAFETY: `with_extensions` passes C strings.
            table.with_extensions(&|name| unsafe { table.get_extension_function_address(name) })
        }
    });
    match set {
        // If `found` is not the function of the next layer or the driver, this layer has overridden the lookup, and its
        // answer stands.
        Some((set, next)) if is_added || found == next.addresses[at] => {
            loaded::function::<E>(set, at)
        }
        _ => found,
    }
}
