//! What can go wrong in a call. Functions are inline so that no code is built for the unused ones.

use super::tables::{CAUSES, REFUSALS, Refusal, STATUS_NAMES};
use core::fmt;

const OUT_OF_RESOURCES: i32 = -5;
const INVALID_VALUE: i32 = -30;
const INVALID_OPERATION: i32 = -59;

/// The result of a wrapper.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// A status from the driver, or a refusal by these bindings.
#[derive(Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The driver returned a status other than `CL_SUCCESS`.
    Driver {
        /// The C function.
        command: &'static str,
        /// The status, whether or not it is a registered one.
        status: i32,
    },
    /// The table has no pointer for the function: the library lacks it, or the driver is too old.
    Missing {
        /// The C function.
        command: &'static str,
    },
    /// An argument was refused, and the driver was not called.
    InvalidArgument {
        /// The C function.
        command: &'static str,
        /// The wrapper's parameter.
        argument: &'static str,
        /// What is wrong with it.
        problem: Problem,
    },
    /// The driver returned null in the place of an object, and no status that says why.
    NullResult {
        /// The C function.
        command: &'static str,
    },
    /// The driver's reply has a size that the result cannot have.
    ReplySize {
        /// The C function.
        command: &'static str,
        /// The bytes that the driver reported.
        size: usize,
        /// The size of the result type, of one of its items, or of the room that was given.
        expected: usize,
    },
    /// The device or platform does not list the extension.
    Unsupported {
        /// The extension.
        extension: &'static str,
    },
    /// The driver has a revision of the extension whose functions may differ.
    Revision {
        /// The extension.
        extension: &'static str,
        /// The revision of these bindings.
        expected: Version,
        /// The driver's revision, if it reports one.
        found: Option<Version>,
    },
    /// The driver's version text does not start with `OpenCL MAJOR.MINOR`.
    UnreadableVersion {
        /// The C function that gave it.
        command: &'static str,
    },
}

/// Why an argument was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Problem {
    /// It is null.
    Null,
    /// It is empty.
    Empty,
    /// Its length does not fit the C function's count.
    TooLong,
    /// It shares its count with another argument of a different length.
    LengthMismatch {
        /// Its length.
        length: usize,
        /// The other argument.
        other: &'static str,
        /// The other argument's length.
        expected: usize,
    },
    /// It has the wrong length; for plain data, in bytes.
    WrongLength {
        /// Its length.
        length: usize,
        /// The least allowed.
        min: usize,
        /// The most allowed.
        max: usize,
    },
    /// The driver would go past its end.
    TooSmall {
        /// Its size in bytes.
        size: usize,
        /// The bytes that the call covers, or `usize::MAX` if that overflows.
        needed: usize,
    },
    /// The flags or the image need host memory in a way that this wrapper cannot give.
    NeedsOtherForm {
        /// The wrapper that can.
        wrapper: &'static str,
    },
    /// The flags let the driver keep host memory that is only borrowed.
    RetainsBorrow {
        /// The wrapper that takes a raw pointer.
        wrapper: &'static str,
    },
    /// It is a host pointer, but no flag tells the driver to copy or use one.
    UnusedHostPointer,
    /// The property list, or a list nested in it, lacks its terminator.
    Unterminated,
    /// The property list goes on after its terminator.
    WordsAfterEnd,
    /// The property list has this key twice.
    DuplicateKey(u64),
    /// The property list lacks the key of this name.
    MissingKey(&'static str),
    /// This key is zero, or was given the wrong kind of value, or its list holds its terminator.
    InvalidEntry(u64),
    /// It is a pitch that is neither zero nor as large as what it spans.
    PitchTooSmall {
        /// Its value.
        pitch: usize,
        /// The bytes of a row, or of a slice.
        needed: usize,
    },
}

/// The failure of a call that can return an object all the same.
///
/// `?` turns it into an [`Error`] and forgets the object, which the caller must release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure<T> {
    /// Why the call failed.
    pub error: Error,
    /// The object, if the driver made one. A program has its log.
    pub object: Option<T>,
}

/// A version of OpenCL or a revision of an extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The first number.
    pub major: u32,
    /// The second number.
    pub minor: u32,
    /// The third number.
    pub patch: u32,
}

/// The registered names of a status: none for an unknown one, two where vendors share a number.
#[inline]
pub fn status_names(status: i32) -> impl Iterator<Item = &'static str> {
    STATUS_NAMES.iter().filter(move |entry| entry.0 == status).map(|entry| entry.1)
}

impl Error {
    /// The driver's status, if the error is one.
    #[inline]
    pub fn status(&self) -> Option<i32> {
        match self {
            Self::Driver { status, .. } => Some(*status),
            _ => None,
        }
    }

    /// The driver's status, or else the one that the specification gives for the mistake. It is for
    /// bindings whose error is a `cl_int`, into which `?` converts an `Error` in the same way.
    ///
    /// Whatever a driver lacks is `CL_INVALID_OPERATION`, a null result `CL_OUT_OF_RESOURCES`, and a
    /// reply that does not fit `CL_INVALID_VALUE`.
    #[inline]
    pub fn to_status(self) -> i32 {
        match self {
            Self::Driver { status, .. } => status,
            Self::InvalidArgument { command, argument, problem } => {
                let is_for_it = |row: &&Refusal| {
                    row.argument == argument && row.command.is_none_or(|only| only == command)
                };
                REFUSALS.iter().find(is_for_it).map_or(INVALID_VALUE, |row| match problem {
                    Problem::Empty | Problem::MissingKey(_) => row.empty,
                    Problem::NeedsOtherForm { .. } => row.host_memory,
                    _ => row.invalid,
                })
            }
            Self::NullResult { .. } => OUT_OF_RESOURCES,
            Self::ReplySize { .. } => INVALID_VALUE,
            _ => INVALID_OPERATION,
        }
    }
}

impl From<Error> for i32 {
    #[inline]
    fn from(error: Error) -> Self {
        error.to_status()
    }
}

impl<T> From<Failure<T>> for i32 {
    fn from(failure: Failure<T>) -> Self {
        failure.error.to_status()
    }
}

/// What `status` can mean when the C function `command` gives it, with `; ` between the causes. There is nothing if
/// the specification does not list the status for that command.
#[inline]
pub fn causes(command: &str, status: i32) -> Option<&'static str> {
    let (_, statuses) = CAUSES.iter().find(|(name, _)| *name == command)?;
    let mut entries = statuses.split('\0').filter_map(|entry| entry.split_once(' '));
    entries.find(|(value, _)| value.parse() == Ok(status)).map(|(_, causes)| causes)
}

impl fmt::Display for Error {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Driver { command, status } => {
                let mut names = status_names(*status);
                write!(f, "{command} failed: {}", names.next().unwrap_or("unknown status"))?;
                for name in names {
                    write!(f, " or {name}")?;
                }
                write!(f, " ({status})")?;
                causes(command, *status)
                    .map_or(Ok(()), |causes| write!(f, ", which can mean: {causes}"))
            }
            Self::Missing { command } => write!(f, "the driver has no {command}"),
            Self::InvalidArgument { command, argument, problem } => {
                write!(f, "{command} was not called: `{argument}` {problem}")
            }
            Self::NullResult { command } => write!(f, "{command} returned null"),
            Self::ReplySize { command, size, expected } => {
                write!(f, "{command} replied with {size} bytes, which does not fit {expected}")
            }
            Self::Unsupported { extension } => write!(f, "the driver does not list {extension}"),
            Self::UnreadableVersion { command } => {
                write!(f, "the version from {command} does not start with `OpenCL MAJOR.MINOR`")
            }
            Self::Revision { extension, expected, found } => {
                write!(f, "these bindings are for revision {expected} of {extension}, ")?;
                match found {
                    Some(found) => write!(f, "but the driver has {found}"),
                    None => f.write_str("but the driver does not report its revision"),
                }
            }
        }
    }
}

/// Shows the variant and the message, with a status by its name, since this is what `main` prints for an error.
impl fmt::Debug for Error {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Driver { .. } => "Driver",
            Self::Missing { .. } => "Missing",
            Self::InvalidArgument { .. } => "InvalidArgument",
            Self::NullResult { .. } => "NullResult",
            Self::ReplySize { .. } => "ReplySize",
            Self::Unsupported { .. } => "Unsupported",
            Self::Revision { .. } => "Revision",
            Self::UnreadableVersion { .. } => "UnreadableVersion",
        })?;
        write!(f, "({self})")
    }
}

impl fmt::Display for Problem {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("is null"),
            Self::Empty => f.write_str("is empty"),
            Self::TooLong => f.write_str("is too long for its count"),
            Self::LengthMismatch { length, other, expected } => {
                write!(f, "has length {length}, but `{other}` has length {expected}")
            }
            Self::WrongLength { length, min, max } if min == max => {
                write!(f, "has length {length}, not {min}")
            }
            Self::WrongLength { length, min, max } => {
                write!(f, "has length {length}, not {min} to {max}")
            }
            Self::TooSmall { size, needed } => {
                write!(f, "has {size} bytes, but the call covers {needed}")
            }
            Self::PitchTooSmall { pitch, needed } => {
                write!(f, "is {pitch}, but must be 0 or at least {needed}")
            }
            Self::NeedsOtherForm { wrapper } => write!(f, "needs `{wrapper}`"),
            Self::RetainsBorrow { wrapper } => {
                write!(f, "would let the driver keep host memory after the call; use `{wrapper}`")
            }
            Self::UnusedHostPointer => f.write_str("is not null, but no flag asks for host memory"),
            Self::Unterminated => f.write_str("lacks a terminator; each nested list needs its own"),
            Self::WordsAfterEnd => f.write_str("goes on after its terminator"),
            Self::DuplicateKey(key) => write!(f, "has the key {key:#X} twice"),
            Self::MissingKey(name) => write!(f, "lacks {name}"),
            Self::InvalidEntry(key) => write!(f, "has an invalid entry for the key {key:#X}"),
        }
    }
}

impl fmt::Display for Version {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

impl<T> fmt::Display for Failure<T> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl core::error::Error for Error {}

impl<T: fmt::Debug> core::error::Error for Failure<T> {}

impl<T> From<Error> for Failure<T> {
    fn from(error: Error) -> Self {
        Self { error, object: None }
    }
}

impl<T> From<Failure<T>> for Error {
    fn from(failure: Failure<T>) -> Self {
        failure.error
    }
}
