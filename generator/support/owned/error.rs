//! What can go wrong with an owning type.

extern crate alloc;

use crate::{OpenError, status_names};
use alloc::{string::String, vec::Vec};
use core::fmt;

/// The result of a method of an owning type.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Why a method of an owning type has failed.
#[derive(Clone)]
#[non_exhaustive]
pub enum Error {
    /// The driver failed the call or lacks its function, or the wrapper refused an argument.
    Call(crate::Error),
    /// The driver failed the call, and the arguments show why.
    #[non_exhaustive]
    Explained {
        /// What the driver returned.
        error: crate::Error,
        /// The mistake, with the actual values.
        cause: String,
    },
    /// An owning type refused an argument, and the driver was not called.
    #[non_exhaustive]
    Refused {
        /// The C function.
        command: &'static str,
        /// The method's parameter.
        argument: &'static str,
        /// What is wrong with it.
        reason: Reason,
        /// The actual values, or nothing.
        detail: String,
    },
    /// A command failed after it had been enqueued.
    #[non_exhaustive]
    Failed {
        /// The execution status of its event.
        status: i32,
    },
    /// A program could not be built, compiled or linked.
    #[non_exhaustive]
    Build {
        /// What the driver returned.
        error: crate::Error,
        /// What the compiler wrote, for all devices.
        log: String,
    },
    /// A kernel's argument does not fit its parameter.
    #[non_exhaustive]
    Argument {
        /// The kernel's name.
        kernel: String,
        /// The parameter's place, from zero.
        index: u32,
        /// The parameter's declaration, such as `global float *y`, if the driver tells it.
        declared: Option<String>,
        /// The Rust type of the argument.
        given: &'static str,
    },
    /// A device's compiler sees a source in another way than the module of typed kernels that was generated from it.
    #[non_exhaustive]
    Mismatch {
        /// What differs, such as "the layout of `struct particle`".
        subject: String,
        /// What the compiler wrote of that.
        log: String,
    },
    /// The system has no OpenCL library.
    NoLibrary(OpenError),
    /// There is no device, or none of the wanted name.
    #[non_exhaustive]
    NoDevice {
        /// The value of `CLBIND_DEVICE`, if that is set.
        wanted: Option<String>,
        /// The devices that there are.
        found: Vec<String>,
        /// Where drivers were looked for, and why each that is registered gives no device.
        notes: Vec<String>,
    },
}

/// Why an owning type refused an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// It belongs to another platform.
    OtherPlatform,
    /// It belongs to another context or, if it is a device, is not one of the context's.
    OtherContext,
    /// The call reaches past its end.
    OutOfRange,
    /// It is not as long as the other side of a transfer or a copy.
    WrongLength,
    /// It is more than memory can hold.
    TooLarge,
    /// It shares memory with the other side of a copy.
    Overlaps,
    /// A guard maps its memory.
    Mapped,
    /// Another thread is in a call that uses its memory.
    InUse,
    /// It is a semaphore that was signalled, and not waited for since.
    Signalled,
    /// It is a semaphore with no signal to wait for.
    NotSignalled,
    /// It is a queue on a device, which takes no commands from the host.
    OnDevice,
    /// It has events to wait for, which a recorded command cannot.
    NotRecordable,
    /// It is text with a NUL inside.
    HasNul,
    /// It is another kind of memory than the call needs.
    WrongKind,
    /// Its address or its size does not suit the type of its elements.
    Misaligned,
    /// It is an image of a format whose size in host memory is not known.
    UnknownFormat,
    /// It is a kernel's argument that the driver would follow, and the driver does not tell the parameter's type.
    Unchecked,
    /// It is a region or a size with a zero in it.
    Empty,
    /// It is a colour of another kind than its image's channels take.
    WrongColor,
    /// It has flags that have no name, and so may bring a duty.
    UnknownFlags,
    /// A user event with no status may hold it up, and the driver could hang or crash before that is set.
    HeldUp,
    /// It is a buffer with too many sub-buffers that were dropped and that the driver cannot release.
    TooManySubBuffers,
    /// It is a compiler's options with one that lacks its value, a flag that is there more than four times, or a word
    /// that is no option.
    BadOptions,
    /// It has a header's name that is empty or names a folder.
    NoFileName,
    /// It is a program that is in the wrong state for the call.
    WrongState,
    /// It has an object twice.
    Repeated,
    /// It asks for the names of the kernels of a program that has none, on which this driver would crash.
    NoKernels,
    /// It is a sub-buffer, of which this driver would copy the wrong bytes.
    SubBuffer,
}

impl Error {
    /// The driver's status, if the error has one: that of the call, or of the command that has failed.
    #[inline]
    pub fn status(&self) -> Option<i32> {
        match self {
            Self::Call(error) | Self::Explained { error, .. } | Self::Build { error, .. } => {
                error.status()
            }
            Self::Failed { status } => Some(*status),
            _ => None,
        }
    }

    /// Why an owning type refused an argument, if that is the error.
    #[inline]
    pub fn reason(&self) -> Option<Reason> {
        match self {
            Self::Refused { reason, .. } => Some(*reason),
            _ => None,
        }
    }
}

impl Reason {
    #[cold]
    #[inline]
    pub(crate) fn refuse<T>(self, command: &'static str, argument: &'static str) -> Result<T> {
        self.refuse_with(command, argument, String::new())
    }

    #[cold]
    #[inline]
    pub(crate) fn refuse_with<T>(
        self,
        command: &'static str,
        argument: &'static str,
        detail: String,
    ) -> Result<T> {
        Err(Error::Refused { command, argument, reason: self, detail })
    }
}

impl From<crate::Error> for Error {
    #[inline]
    fn from(error: crate::Error) -> Self {
        Self::Call(error)
    }
}

impl fmt::Display for Error {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Call(error) => error.fmt(f),
            Self::Explained { error: crate::Error::Driver { command, status }, cause } => {
                let name = status_names(*status).next().unwrap_or("unknown status");
                write!(f, "{command} failed: {name} ({status}): {cause}")
            }
            Self::Explained { error, cause } => write!(f, "{error}: {cause}"),
            Self::Refused { command, argument, reason, detail } => {
                write!(f, "{command} was not called: `{argument}` {reason}")?;
                if detail.is_empty() { Ok(()) } else { write!(f, ": {detail}") }
            }
            Self::Failed { status } => {
                let name = status_names(*status).next().unwrap_or("unknown status");
                write!(f, "an enqueued command failed: {name} ({status})")
            }
            Self::Build { error, log } => write!(f, "{error}\n{log}"),
            Self::Argument { kernel, index, declared: Some(declared), given } => {
                write!(
                    f,
                    "argument {index}, `{declared}`, of kernel \"{kernel}\" cannot be a `{given}`"
                )
            }
            Self::Argument { kernel, index, given, .. } => {
                write!(f, "kernel \"{kernel}\" has no argument {index} that can be a `{given}`")
            }
            Self::Mismatch { subject, log } => {
                write!(
                    f,
                    "the device's compiler disagrees with the generated module on {subject}"
                )?;
                if log.is_empty() { Ok(()) } else { write!(f, "\n{log}") }
            }
            Self::NoLibrary(error) => error.fmt(f),
            Self::NoDevice { wanted, found, notes } => {
                match wanted {
                    _ if found.is_empty() => {
                        f.write_str("there is no OpenCL device; is a driver installed?")?
                    }
                    Some(name) => write!(
                        f,
                        "CLBIND_DEVICE is {name:?}, but no available device has that name or number"
                    )?,
                    None => f.write_str("no OpenCL device is available")?,
                }
                for (number, title) in found.iter().enumerate() {
                    write!(f, "\n  {number}: {title}")?;
                }
                notes.iter().try_for_each(|note| write!(f, "\n  {note}"))
            }
        }
    }
}

/// Shows the message, with a build's log on lines of its own, since this is what `main` prints for an error.
impl fmt::Debug for Error {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Reason {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OtherPlatform => "belongs to another platform",
            Self::OtherContext => "does not belong to the same context",
            Self::OutOfRange => "is too small for the range",
            Self::WrongLength => "has the wrong length",
            Self::TooLarge => "is too large",
            Self::Overlaps => "shares memory with the source",
            Self::Mapped => "has memory that a guard maps",
            Self::InUse => "is in use by another thread",
            Self::Signalled => "has a semaphore that was signalled, and not waited for since",
            Self::NotSignalled => "has a semaphore with no signal to wait for",
            Self::OnDevice => "is a queue on a device",
            Self::NotRecordable => "cannot be recorded; use synchronisation points",
            Self::HasNul => "has a NUL",
            Self::WrongKind => "is another kind of memory",
            Self::Misaligned => "has an address or a size that does not suit its elements",
            Self::UnknownFormat => {
                "has a format of unknown size; use the form that takes a pointer"
            }
            Self::Empty => "has a zero",
            Self::WrongColor => {
                "must be four `i32` for signed integer channels, four `u32` for unsigned ones, and else four `f32`"
            }
            Self::UnknownFlags => "has flags with no name; an `unsafe` method takes them",
            Self::HeldUp => "may be held up by a user event with no status, which this driver must have first",
            Self::TooManySubBuffers => {
                "has too many sub-buffers that the driver cannot release; \
                 drop those that overlap them, also as kernels' arguments"
            }
            Self::BadOptions => {
                "has an option without its value, a flag more than four times, \
                 or a word that this driver takes for no option"
            }
            Self::NoFileName => "has a name that is not a file's",
            Self::WrongState => "is not compiled, built or linked as the call needs",
            Self::NoKernels => "asks for the names of kernels, and the program has none",
            Self::Repeated => "has an object twice",
            Self::SubBuffer => "is a sub-buffer, of which this driver would copy the wrong bytes",
            Self::Unchecked => {
                "cannot be checked; build with `-cl-kernel-arg-info`, or use `set_arg_unchecked`"
            }
        })
    }
}

impl core::error::Error for Error {}
