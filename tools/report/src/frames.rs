//! The frames of a backtrace, and which of them a finding shows.

use std::{
    env, fmt,
    path::{Path, PathBuf},
};

/// Parts of the paths of libraries' sources, and the name that opencl.hpp has had in each of its versions.
const LIBRARY_SOURCES: [&str; 11] = [
    "/rustc/",
    "/.cargo/",
    "/usr/include/",
    "/sysdeps/",
    "/csu/",
    "/include/c++/",
    "/lib/python",
    "/site-packages/",
    "/opencl.hpp",
    "/cl2.hpp",
    "/CL/cl.hpp",
];

/// How Python calls code that a user has typed. Its other names in `<>` are of code that a library has generated.
const TYPED_SCRIPTS: [&str; 4] = ["<string>", "<stdin>", "<python-input", "<ipython-input"];

/// One function on the stack, in compiled code or in a Python script.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Frame {
    /// The executable or the library, and the offset of the call in it. A script has none.
    pub binary: Option<(PathBuf, usize)>,
    /// The file and the line, if there is debug information.
    pub source: Option<(PathBuf, u32)>,
    pub function: Option<String>,
}

impl Frame {
    /// The frames to show of a place, innermost first: the lines of the program's own script or sources, or else all.
    pub fn shown(place: &[Self]) -> Vec<&Self> {
        let own = Vec::from_iter(place.iter().filter(|frame| frame.is_in_own_source()));
        let script = Vec::from_iter(own.iter().copied().filter(|frame| frame.binary.is_none()));
        [script, own].into_iter().find(|some| !some.is_empty()).unwrap_or(place.iter().collect())
    }

    /// Whether it has a source that is the program's, and not a library's.
    pub fn is_in_own_source(&self) -> bool {
        self.source.as_ref().is_some_and(|(file, _)| {
            let file = file.to_string_lossy();
            let is_generated =
                file.starts_with('<') && !TYPED_SCRIPTS.iter().any(|own| file.starts_with(own));
            !is_generated && !LIBRARY_SOURCES.iter().any(|part| file.contains(part))
        })
    }

    /// How a suppression names it. A path below the current folder is relative, so that it holds in another checkout.
    pub fn pattern(&self) -> String {
        let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
        match (&self.source, &self.binary) {
            (Some((file, line)), _) => {
                let below = env::current_dir().ok().and_then(|here| file.strip_prefix(here).ok());
                format!("{}:{line}", below.map_or(name(file), |path| path.display().to_string()))
            }
            (None, Some((binary, _))) => name(binary),
            (None, None) => "*".to_owned(),
        }
    }
}

/// Such as `saxpy.c:12 in main`, or `libblur.so+0x11a4 in blur`.
impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.source, &self.binary) {
            (Some((file, line)), _) => write!(f, "{}:{line}", file.display())?,
            (None, Some((_, offset))) => write!(f, "{}+{offset:#x}", self.pattern())?,
            (None, None) => f.write_str("?")?,
        }
        self.function.iter().try_for_each(|function| write!(f, " in {function}"))
    }
}
