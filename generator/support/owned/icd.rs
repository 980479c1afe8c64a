//! The drivers that are registered with the ICD loader on Linux, and why one gives no device. A loader passes over such
//! a driver in silence. `clbind devices` uses this too; it is no part of the released interface.

extern crate std;

use crate::{owned::Platform, sys};
use core::{
    ffi::{c_char, c_void},
    mem::{self, ManuallyDrop},
    ptr,
};
use std::{
    env, format, fs,
    path::{Path, PathBuf},
    string::{String, ToString},
    vec,
    vec::Vec,
};

/// A driver's `clGetExtensionFunctionAddress`.
type GetAddress = unsafe extern "system" fn(*const c_char) -> *mut c_void;
/// A driver's `clIcdGetPlatformIDsKHR`.
type GetPlatforms = unsafe extern "system" fn(u32, *mut sys::cl_platform_id, *mut u32) -> i32;

/// A driver that a file or a variable registers.
pub struct Registered {
    /// The `.icd` file, or the variable.
    pub source: String,
    /// Why it gives no device, if it does not.
    pub problem: Option<String>,
}

/// The file of the OpenCL library that this process has loaded.
#[inline]
pub fn loader() -> Option<PathBuf> {
    let maps = fs::read("/proc/self/maps").ok()?;
    let maps = String::from_utf8_lossy(&maps);
    let mut paths = maps.lines().filter_map(|line| Some(Path::new(&line[line.find('/')?..])));
    let is_loader = |path: &&Path| {
        path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("libOpenCL.so"))
    };
    paths.find(is_loader).map(Path::to_path_buf)
}

/// Where the loader looks for drivers: a folder or, for ocl-icd, also one `.icd` file or library.
#[inline]
pub fn vendors() -> PathBuf {
    let named = ["OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"]
        .into_iter()
        .filter_map(env::var_os)
        .find(|path| !path.is_empty());
    // A loader in a prefix of its own, such as conda's, looks there.
    let own = || {
        Some(loader()?.parent()?.parent()?.join("etc/OpenCL/vendors")).filter(|path| path.is_dir())
    };
    named.map(PathBuf::from).or_else(own).unwrap_or("/etc/OpenCL/vendors".into())
}

/// Each registered driver. This loads their libraries, as the loader does.
#[inline]
pub fn registered() -> Vec<Registered> {
    let (vendors, platforms) = (vendors(), Platform::list().unwrap_or_default());
    let is_icd = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "icd");
    let mut files = match fs::read_dir(&vendors) {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
        Err(_) => vec![vendors],
    };
    files.retain(is_icd);
    files.sort();
    let of_file = |file: PathBuf| Registered {
        source: file.display().to_string(),
        problem: match fs::read_to_string(&file) {
            // A loader takes the line as it is, with any blank or carriage return.
            Ok(text) => problem(text.strip_suffix('\n').unwrap_or(&text), &platforms),
            Err(error) => Some(format!("it cannot be read: {error}")),
        },
    };
    let listed = env::var("OCL_ICD_FILENAMES").unwrap_or_default();
    let of_variable = |library| Registered {
        source: "OCL_ICD_FILENAMES".into(),
        problem: problem(library, &platforms),
    };
    files.into_iter().map(of_file).chain(listed.split_terminator(':').map(of_variable)).collect()
}

/// Why the driver in `library` gives no device among `platforms`, if it does not.
#[inline]
fn problem(library: &str, platforms: &[Platform]) -> Option<String> {
    let own = match platforms_of(library) {
        Ok(own) => own,
        Err(cause) => return Some(format!("{library:?} {cause}")),
    };
    let listed =
        Vec::from_iter(platforms.iter().filter(|platform| own.contains(&platform.as_raw())));
    let has_devices =
        listed.iter().any(|platform| platform.devices().is_ok_and(|devices| !devices.is_empty()));
    if listed.is_empty() {
        return Some(format!("{library:?} has a platform that the loader leaves out"));
    }
    (!has_devices).then(|| format!("{library:?} finds no device"))
}

#[inline]
fn platforms_of(library: &str) -> Result<Vec<sys::cl_platform_id>, String> {
    if library.is_empty() {
        return Err("is no library's name".into());
    }
    // SAFETY: a registered library is trusted like the loader, and these functions have these types by `cl_khr_icd`. It
    // stays loaded, since drivers crash when they are unloaded.
    unsafe {
        let opened =
            libloading::Library::new(library).map_err(|error| format!("does not load: {error}"))?;
        let opened = ManuallyDrop::new(opened);
        let get_address = opened.get::<GetAddress>(b"clGetExtensionFunctionAddress\0");
        let address =
            get_address.map_or(ptr::null_mut(), |get| get(c"clIcdGetPlatformIDsKHR".as_ptr()));
        let get_platforms = mem::transmute::<*mut c_void, Option<GetPlatforms>>(address)
            .ok_or("is no OpenCL driver")?;
        let mut count = 0;
        let status = get_platforms(0, ptr::null_mut(), &mut count);
        let mut ids = vec![sys::cl_platform_id::NULL; count as usize];
        if status == 0 && count > 0 && get_platforms(count, ids.as_mut_ptr(), ptr::null_mut()) == 0
        {
            return Ok(ids);
        }
        Err("loads, but finds no platform; its hardware or its kernel module may be missing".into())
    }
}

/// What an error says of the search for drivers.
#[inline]
pub fn notes() -> Vec<String> {
    if !cfg!(target_os = "linux") {
        return Vec::new();
    }
    let drivers = registered();
    let count = match drivers.len() {
        0 => "none is".into(),
        1 => "one is".into(),
        count => format!("{count} are"),
    };
    let searched =
        format!("drivers were looked for in {}, and {count} registered", vendors().display());
    let problems = drivers
        .into_iter()
        .filter_map(|driver| Some(format!("{}: {}", driver.source, driver.problem?)));
    [searched].into_iter().chain(problems).collect()
}
