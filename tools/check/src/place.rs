//! Captures backtraces, and turns them into the program's source lines.

use std::{
    ffi::{CStr, c_void},
    mem::zeroed,
    path::Path,
    sync::Arc,
};

/// Enough for our own frames, the loader's, a binding's and a few of the program's.
const FRAMES: usize = 40;
/// Parts of the paths of library sources. Their frames are left out if the program has frames of its own.
const LIBRARIES: [&str; 5] = ["/rustc/", "/.cargo/", "/usr/include/", "/sysdeps/", "/csu/"];

/// The starts of the file names of language runtimes. A backtrace is cut at the first frame in one.
const RUNTIMES: [&str; 3] = ["libc.so", "libpython", "python"];

/// A place in the program, as the return addresses of a backtrace. Their symbols are only looked up for a finding. The
/// default is an unknown place.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(Option<Arc<[usize]>>);

impl Place {
    pub fn here() -> Self {
        let (mut addresses, mut count) = ([0; FRAMES], 0);
        // SAFETY: only on Windows does unwinding need the crate's lock, and this layer is for Unix. A forked child
        // could find that lock held.
        unsafe {
            backtrace::trace_unsynchronized(|frame| {
                addresses[count] = frame.ip().addr();
                count += 1;
                count < FRAMES
            });
        }
        Self(Some(addresses[..count].into()))
    }

    /// The program's source lines, innermost first. Without debug information it gives the name of the calling
    /// executable or library.
    pub fn describe(&self) -> Vec<String> {
        let addresses = self
            .0
            .iter()
            .flat_map(|all| all.iter())
            .map(|address| std::ptr::without_provenance_mut(*address));
        let frames: Vec<_> = addresses.map(|address| (address, file_of(address))).collect();
        // Other layers lie between us and the loader. Anything further out is the program's, even in a callback.
        let outside = frames
            .iter()
            .skip_while(|(_, file)| is_loader(file))
            .take_while(|(_, file)| !is_loader(file));
        let mut lines = Vec::new();
        let is_runtime = |file: &str| RUNTIMES.iter().any(|name| file.starts_with(name));
        for (address, _) in outside.clone().take_while(|(_, file)| !is_runtime(file)) {
            backtrace::resolve(*address, |symbol| {
                let function =
                    symbol.name().map(|name| format!(" in {name:#}")).unwrap_or_default();
                lines.extend(
                    symbol
                        .filename()
                        .zip(symbol.lineno())
                        .map(|(file, line)| format!("{}:{line}{function}", file.display())),
                );
            });
        }
        let is_own = |line: &String| !LIBRARIES.iter().any(|part| line.contains(part));
        if lines.iter().any(is_own) {
            lines.retain(is_own);
        }
        if lines.is_empty() {
            lines.extend(
                outside.take(1).map(|(_, file)| format!("{file}, which has no debug information")),
            );
        }
        lines
    }
}

/// Whether `file` is the name of an ICD loader, or of one of our layers.
pub fn is_loader(file: &str) -> bool {
    file.starts_with("libOpenCL") || file.starts_with("libclbind_")
}

/// The name of the file that has the code at `address`.
pub fn file_of(address: *mut c_void) -> String {
    // SAFETY: `dladdr` only compares the address, and gives a name that lasts as long as its library.
    unsafe {
        let mut found: libc::Dl_info = zeroed();
        if libc::dladdr(address, &mut found) == 0 || found.dli_fname.is_null() {
            return String::new();
        }
        let path = CStr::from_ptr(found.dli_fname).to_string_lossy();
        Path::new(&*path).file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}
