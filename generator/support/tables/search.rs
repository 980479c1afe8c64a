//! Finds and opens an OpenCL library. Functions are inline so that no code is built for a program
//! that does not call them.

extern crate std;

use core::{
    error::Error,
    ffi::{CStr, c_char, c_void},
    fmt, iter,
    mem::ManuallyDrop,
    ptr,
};
use std::{
    path::Path,
    string::{String, ToString},
    vec::Vec,
};

/// Where systems keep the library. The versioned name comes first, because the other is often only
/// in development packages.
const NAMES: &[&str] = if cfg!(windows) {
    &["OpenCL.dll"]
} else if cfg!(target_vendor = "apple") {
    &["/System/Library/Frameworks/OpenCL.framework/OpenCL", "libOpenCL.1.dylib", "libOpenCL.dylib"]
} else if cfg!(target_os = "android") {
    &["libOpenCL.so", "libOpenCL-pixel.so", "libGLES_mali.so", "libmali.so"]
} else {
    &["libOpenCL.so.1", "libOpenCL.so"]
};

/// Where to look if the system does not find a name itself.
const FOLDERS: &[&str] = if cfg!(all(target_os = "android", target_pointer_width = "64")) {
    &["/vendor/lib64", "/system/vendor/lib64", "/vendor/lib64/egl", "/system/vendor/lib64/egl"]
} else if cfg!(target_os = "android") {
    &["/vendor/lib", "/system/vendor/lib", "/vendor/lib/egl", "/system/vendor/lib/egl"]
} else {
    &[]
};

/// No OpenCL library could be opened. It prints each name that was tried, and why it failed.
/// Feature `loader`.
#[derive(Clone, Debug)]
pub struct OpenError {
    attempts: Vec<(String, String)>,
}

/// The type of `loadOpenCLPointer`, with which the library of Google's Pixel phones looks a function up by name.
type LoadPointer = unsafe extern "C" fn(*const c_char) -> *mut c_void;

/// An OpenCL library that was opened at run time.
pub struct Opened {
    /// It is never closed: tables keep its pointers, and drivers crash when they are unloaded.
    library: ManuallyDrop<libloading::Library>,
    load: Option<LoadPointer>,
}

impl Opened {
    #[inline]
    pub fn of_system() -> Result<Self, OpenError> {
        let paths = NAMES.iter().flat_map(|name| {
            iter::once(&"").chain(FOLDERS).map(move |folder| Path::new(folder).join(name))
        });
        // SAFETY: these names are the system's OpenCL, which is trusted as if it were linked.
        unsafe { Self::first(paths) }
    }

    /// Opens the first of `paths` that loads and exports `clGetPlatformIDs`. The caller must ensure that each is
    /// missing or is an OpenCL library, since opening it runs its code.
    pub unsafe fn first(paths: impl Iterator<Item = impl AsRef<Path>>) -> Result<Self, OpenError> {
        let mut attempts = Vec::new();
        for path in paths {
            let path = path.as_ref();
            // SAFETY: the caller vouches for the code in each path.
            let cause = match unsafe { libloading::Library::new(path) } {
                Ok(library) => {
                    // SAFETY: the caller ensures that it is an OpenCL library.
                    let opened = unsafe { Self::new(library) };
                    if !opened.symbol(c"clGetPlatformIDs").is_null() {
                        return Ok(opened);
                    }
                    "it does not export clGetPlatformIDs".to_string()
                }
                Err(error) => with_sources(&error),
            };
            attempts.push((path.display().to_string(), cause));
        }
        Err(OpenError { attempts })
    }

    /// The library of Google's Pixel phones has one function that switches OpenCL on, and one that then looks
    /// up the others.
    ///
    /// The caller must ensure that `library` is an OpenCL library.
    #[inline]
    unsafe fn new(library: libloading::Library) -> Self {
        // SAFETY: an OpenCL library that exports this name has it with this type.
        let enable = unsafe { library.get::<unsafe extern "C" fn()>(b"enableOpenCL\0") };
        // SAFETY: an OpenCL library that exports this name has it with this type.
        let load = unsafe { library.get::<LoadPointer>(b"loadOpenCLPointer\0") };
        let load = enable.ok().zip(load.ok()).map(|(enable, load)| {
            // SAFETY: it takes no arguments, and `library` is still open.
            unsafe { enable() };
            *load
        });
        Self { library: ManuallyDrop::new(library), load }
    }

    /// The address of the function `name`, or null.
    #[inline]
    pub fn symbol(&self, name: &CStr) -> *mut c_void {
        // SAFETY: whoever opened the library vouches for it, and the address is not followed here.
        unsafe {
            match self.load {
                Some(load) => load(name.as_ptr()),
                None => {
                    let found = self.library.get::<*mut c_void>(name.to_bytes_with_nul());
                    found.map_or(ptr::null_mut(), |symbol| *symbol)
                }
            }
        }
    }
}

/// The text of `error` followed by those of its sources. On Windows, only a source has the system's reason.
#[inline]
fn with_sources(error: &dyn Error) -> String {
    let chain = iter::successors(Some(error), |error| (*error).source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

impl fmt::Display for OpenError {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            "no OpenCL library could be opened; \
             install an ICD loader and a driver, or give the library's path",
        )?;
        self.attempts.iter().try_for_each(|(name, cause)| write!(f, "\n  tried {name}: {cause}"))
    }
}

impl Error for OpenError {}
