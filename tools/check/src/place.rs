//! Captures backtraces, and turns them into the program's source lines.

use crate::python::{self, Script};
use clbind_report::frames::Frame;
use std::{
    ffi::{CStr, OsStr, c_void},
    mem::zeroed,
    os::unix::ffi::OsStrExt,
    path::PathBuf,
    ptr::without_provenance_mut,
    sync::Arc,
};

/// Enough for our own frames, the loader's, a binding's and many of the program's.
const FRAMES: usize = 64;

/// The starts of the file names of language runtimes. A backtrace is cut at the first frame in one.
const RUNTIMES: [&str; 3] = ["libc.so", "libpython", "python"];

/// A place in the program. Its symbols are only looked up for a finding. The default is no place.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(Option<Arc<Backtrace>>);

/// The stack of a thread at one call.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Backtrace {
    /// The return addresses, innermost first.
    addresses: Box<[usize]>,
    /// The frames of the Python code that this thread runs, if it runs any.
    script: Option<Arc<Script>>,
}

impl Place {
    /// A script's own lines are shown in the place of compiled code. Unwinding is slow, so it is then left out, unless the
    /// caller `needs_all_frames`. `request` is an earlier one for the script's frames, from the same call.
    pub fn here(needs_all_frames: bool, request: Option<python::Request>) -> Self {
        let script = match request {
            Some(request) => request.script(),
            None => python::Thread::current().and_then(|thread| thread.script()),
        };
        let (mut addresses, mut count) = ([0; FRAMES], 0);
        if needs_all_frames || script.as_ref().is_none_or(|script| !script.has_own_source) {
            // SAFETY: only on Windows does unwinding need the crate's lock, and this layer is for Unix. A forked child
            // could find that lock held.
            unsafe {
                backtrace::trace_unsynchronized(|frame| {
                    addresses[count] = frame.ip().addr();
                    count += 1;
                    count < FRAMES
                });
            }
        }
        Self(Some(Arc::new(Backtrace { addresses: addresses[..count].into(), script })))
    }

    /// The program's frames, innermost first. If it has none on the stack, as in a callback that ends with the call,
    /// they are the driver's.
    pub fn frames(&self) -> Vec<Frame> {
        let Some(Backtrace { addresses, script }) = self.0.as_deref() else { return Vec::new() };
        let all = addresses.iter().filter(|address| **address != 0);
        let all = Vec::from_iter(
            all.map(|address| (*address, file_of(without_provenance_mut(*address)))),
        );
        // Other layers lie between us and the loader. Anything further out is the program's, even in a callback.
        let outside = all.iter().skip_while(|(_, file)| is_loader(file));
        let is_runtime = |file: &str| RUNTIMES.iter().any(|name| file.starts_with(name));
        let mut own = outside
            .clone()
            .take_while(|(_, file)| !is_loader(file) && !is_runtime(file))
            .peekable();
        let chosen: Vec<_> = match own.peek() {
            Some(_) => own.collect(),
            None => outside.take(1).collect(),
        };
        let native = chosen.into_iter().flat_map(|(address, _)| frames_at(*address));
        native.chain(script.iter().flat_map(|script| script.frames.clone())).collect()
    }
}

/// The frame of a return address, after those of the functions that are inlined there.
fn frames_at(address: usize) -> Vec<Frame> {
    let (path, start) = binary_of(without_provenance_mut(address)).unwrap_or_default();
    // A return address is that of the next instruction, which may belong to the next line.
    let bare = Frame { binary: Some((path, address - start - 1)), source: None, function: None };
    let mut frames = Vec::new();
    backtrace::resolve(without_provenance_mut(address), |symbol| {
        frames.push(Frame {
            source: symbol.filename().map(PathBuf::from).zip(symbol.lineno()),
            function: symbol.name().map(|name| format!("{name:#}")),
            ..bare.clone()
        });
    });
    if frames.is_empty() { vec![bare] } else { frames }
}

/// Whether `file` is the name of an ICD loader, or of one of our layers.
pub fn is_loader(file: &str) -> bool {
    file.starts_with("libOpenCL") || file.starts_with("libclbind_")
}

/// The name of the file that has the code at `address`.
pub fn file_of(address: *mut c_void) -> String {
    let (path, _) = binary_of(address).unwrap_or_default();
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The path of the file that has the code at `address`, and the address at which it is loaded.
fn binary_of(address: *mut c_void) -> Option<(PathBuf, usize)> {
    // SAFETY: `dladdr` only compares the address, and gives a name that lasts as long as its library.
    unsafe {
        let mut found: libc::Dl_info = zeroed();
        (libc::dladdr(address, &mut found) != 0 && !found.dli_fname.is_null()).then(|| {
            let path = OsStr::from_bytes(CStr::from_ptr(found.dli_fname).to_bytes());
            (path.into(), found.dli_fbase.addr())
        })
    }
}
