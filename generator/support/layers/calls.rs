//! The legal ways to call a command. A number is a parameter's position.

use super::effects::{Handle, Layout};

/// One legal way to call a command.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Call {
    /// The word that tells it from the command's usual call, which has none.
    pub variant: Option<&'static str>,
    /// One for each parameter, in C's order.
    pub arguments: &'static [Argument],
    /// Whether it can return an object although its status is an error.
    pub also_on_failure: bool,
    /// What the caller must ensure beyond what the arguments imply.
    pub duties: &'static [Duty],
    /// What a caller should know, and that is no duty.
    pub notes: &'static [&'static str],
    /// How the driver uses its callback, if that is known.
    pub callback: Option<Callback>,
}

impl Call {
    pub(crate) const PLAIN: Self = Self {
        variant: None,
        arguments: &[],
        also_on_failure: false,
        duties: &[],
        notes: &[],
        callback: None,
    };
}

/// What a call takes in one parameter.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Argument {
    /// As C writes it.
    pub c_type: &'static str,
    /// What it is for.
    pub purpose: Purpose,
    /// Who gives what it points to.
    pub direction: Direction,
    /// Whether null is legal for it in some call.
    pub is_nullable: bool,
    /// What the caller must ensure of it.
    pub implied: Option<Implied>,
    /// The type of the handle that it is, or of those that it points to.
    pub handle: Option<&'static Handle>,
    /// It is ignored if one of these commands has made the object in the first parameter.
    pub ignored_if_made_by: &'static [&'static str],
    /// The status for a wrong argument, where that is not `CL_INVALID_VALUE`.
    pub if_invalid: Option<i32>,
    /// The same for one that has no elements, or lacks a key that it must have.
    pub if_empty: Option<i32>,
}

pub(crate) const fn argument(c_type: &'static str, purpose: Purpose) -> Argument {
    Argument {
        c_type,
        purpose,
        direction: Direction::In,
        is_nullable: false,
        implied: None,
        handle: None,
        ignored_if_made_by: &[],
        if_invalid: None,
        if_empty: None,
    }
}

/// What an argument is for, where its parameter's `role` does not say it all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// The `role` says it all.
    Plain,
    /// A `cl_bool`.
    Boolean,
    /// The flags that say what becomes of the host memory of a new object.
    MemoryFlags,
    /// A handle of OpenCL, with what null means.
    Handle(Null),
    /// A handle of another API.
    ForeignHandle,
    /// A pointer. The call's duties say what it must point to.
    Pointer,
    /// Always the constant of this name.
    Constant(&'static str),
    /// Always null, or zero.
    Zero,
    /// An output that the caller may leave out.
    OptionalOutput,
    /// An array of which a driver may read up to this many elements.
    PaddedArray(usize),
    /// An array that may be null although its count is not zero.
    OptionalArray,
    /// The number of elements of some arrays.
    #[non_exhaustive]
    Count {
        /// The arrays, of which the first is not optional.
        of: &'static [usize],
        /// Whether they need an element.
        nonzero: bool,
    },
    /// The bytes of this parameter.
    Size(usize),
    /// The room in this list or reply.
    Capacity(usize),
    /// Where the driver writes the size of this list or reply.
    CountRet(usize),
    /// The key of a query.
    Key,
    /// An array of byte strings, whose sizes are in this parameter.
    Buffers(usize),
    /// The sizes of the byte strings in this parameter.
    Lengths(usize),
    /// An array of pointers into this parameter's bytes.
    Offsets(usize),
    /// Plain data of one of these sizes, of which a driver may read the largest.
    FixedData(&'static [usize]),
    /// Host memory that the driver reads or writes.
    #[non_exhaustive]
    Bytes {
        /// In bytes.
        size: usize,
        /// The flag that makes the call block; if it is false, the driver keeps the memory.
        blocking: Option<usize>,
    },
    /// Host memory of which a rectangular part is transferred.
    #[non_exhaustive]
    Rectangle {
        /// The offset of the part.
        origin: usize,
        /// Its size and its pitches.
        layout: Layout,
        /// The flag without which the driver keeps the memory after the call.
        blocking: usize,
    },
    /// Host memory for a region of an image.
    #[non_exhaustive]
    Pixels {
        /// The image.
        image: usize,
        /// The region's size and its pitches.
        layout: Layout,
        /// The flag without which the driver keeps the memory after the call.
        blocking: usize,
    },
    /// The host memory of a new buffer, which the flags tell the driver to copy or to keep.
    #[non_exhaustive]
    HostBuffer {
        /// The memory flags.
        flags: usize,
        /// In bytes.
        size: usize,
    },
    /// The same of a new image.
    #[non_exhaustive]
    HostImage {
        /// The memory flags.
        flags: usize,
        /// The image format.
        format: usize,
        /// The image descriptor; or width, height and row pitch; or width, height, depth and both pitches.
        dimensions: &'static [usize],
    },
    /// The same of a new object whose size no parameter gives.
    #[non_exhaustive]
    HostPointer {
        /// The memory flags.
        flags: usize,
    },
    /// A function that the driver calls, with the parameter for the pointer that it is given.
    Callback(Option<usize>),
    /// The pointer that this callback is given.
    UserData(usize),
}

/// What a null handle means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Null {
    /// It is an error.
    Invalid,
    /// No object is given.
    Absent,
    /// The driver chooses one.
    DriversChoice,
}

/// Who gives the data behind a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Direction {
    /// The caller.
    In,
    /// The driver.
    Out,
    /// The caller, and the driver may change it.
    InOut,
}

/// A duty that follows from what an argument is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Implied {
    /// The handles are live, and belong to the driver that is called.
    LiveHandles,
    /// The handles and pointers in these members are valid.
    ValidContents(&'static [&'static str]),
    /// The handles and pointers in the list are valid for their keys.
    ValidProperties,
    /// The function may be called later and on any thread, and its user data lives until then.
    LateCallback,
    /// The memory stays valid until the command completes, unless the call blocks.
    KeptUntilComplete,
    /// The memory stays valid until the object is destroyed, if the flags make the driver keep it.
    KeptByObject,
    /// The call's own duties say what it must point to.
    Stated,
}

/// Something that a caller must ensure.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Duty {
    /// The name under which commands share it.
    pub name: Option<&'static str>,
    /// Its words, in which backticks mark C names.
    pub text: &'static str,
}

/// The callback of a call.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Callback {
    /// The parameter that takes the function.
    pub parameter: usize,
    /// What each of the function's own parameters is given.
    pub given: &'static [Given],
    /// How often it is called, and until when.
    pub called: Called,
    /// If it is called until the new object ends, the command that sets a callback for that end.
    pub destructor: Option<&'static str>,
}

/// What a driver gives to one parameter of a callback. Here a number is the position of another of the callback's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Given {
    /// A number, a handle or an address.
    Value,
    /// The command's user data or, if it takes none, the driver's copy of its block of arguments.
    UserData,
    /// A C string.
    Text,
    /// An array of this length.
    Array(usize),
    /// The length of an array.
    Count,
    /// The execution status of this event.
    Status(usize),
}

/// How often a driver calls a callback. After a call that fails, it may not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Called {
    /// Once, on any thread.
    Once,
    /// Once when the enqueued command runs, which it does not if an event that it waits for fails.
    IfRun,
    /// Any number of times on any threads, until the object that the command creates is destroyed.
    UntilDestroyed,
    /// Any number of times, by the calling thread, before the command returns.
    BeforeReturn,
}
