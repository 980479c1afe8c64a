//! A planned wrapper: how each C parameter gets its value, and how the result comes back.
//! Numbers in these types are positions in [`Form::params`].

use crate::support::{self, Support};
use clbind_registry::{Query, Version, c::Type};

/// One method of a table.
#[derive(Clone)]
pub struct Form<'a> {
    pub name: String,
    pub params: Vec<Param<'a>>,
    pub outcome: Outcome<'a>,
    pub purpose: Purpose<'a>,
    /// What the overlay tells its callers.
    pub notes: Vec<&'a str>,
    pub duties: Vec<Duty<'a>>,
}

/// One thing that a caller must ensure.
#[derive(Clone)]
pub enum Duty<'a> {
    LiveHandles(Vec<usize>),
    /// The driver has this core version, unless the table was cut to its own.
    Version(Version),
    DeviceHasExtension,
    /// The pointers and handles inside a value, in these members if it has any.
    Contents {
        at: usize,
        members: Vec<String>,
    },
    Properties(usize),
    Callback {
        at: usize,
        user_data: Option<usize>,
    },
    Transfer {
        pointer: usize,
        size: Option<usize>,
        blocking: usize,
    },
    HostPointer(usize),
    /// The memory for a raw key's reply holds pointers to buffers.
    ReplyBuffers {
        room: usize,
        query: &'a Query,
    },
    /// The sizes of those buffers do not change.
    StableSizes(&'a Query),
    /// A raw pointer, of which only a [`Self::Stated`] duty can speak.
    StatedElsewhere,
    Stated(&'a str),
    /// It holds only where one of these keys or flags is used.
    With {
        constants: Vec<&'a str>,
        texts: Vec<&'a str>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Handle {
    Required,
    /// Taken as an `Option`.
    Optional,
    /// Passed on even if it is null.
    Nullable,
    /// Required, and of another API.
    Foreign,
}

#[derive(Clone)]
pub struct Param<'a> {
    pub name: String,
    pub ty: &'a Type,
    pub pass: Pass<'a>,
}

/// What sets a form apart from the others of its command.
#[derive(Clone)]
pub enum Purpose<'a> {
    Only,
    /// Blocks, so that the host memory can be borrowed.
    Blocking {
        from_ptr: String,
    },
    /// Takes host memory that the driver may keep after a call that does not block.
    Transfer {
        pointer: usize,
        size: Option<usize>,
        blocking: usize,
    },
    /// Passes a null pointer for this parameter, and a size.
    NullData(usize),
    /// Creates a memory object from memory that the driver may keep.
    HostPointer {
        pointer: usize,
        flags: usize,
    },
    /// Creates one from borrowed memory, or from none.
    Host {
        memory: HostMemory<'a>,
        pointer: usize,
        flags: usize,
        from_slice: String,
        from_ptr: String,
    },
}

#[derive(Clone)]
pub enum HostMemory<'a> {
    None,
    Buffer,
    Image { format: usize, shape: Vec<usize>, constructor: &'a str },
}

#[derive(Clone)]
pub enum Pass<'a> {
    Value,
    /// Memory flags, which the form's [`Purpose`] checks.
    Flags,
    Bool,
    Handle(Handle),
    Pointer {
        optional: bool,
    },
    Constant(&'a str),
    True,
    Null,
    Zero,
    Reference {
        element: Type,
        optional: bool,
    },
    Out {
        optional: bool,
    },
    Array {
        length: usize,
        optional: bool,
    },
    Padded {
        min: usize,
        max: usize,
    },
    Slice {
        element: Type,
        optional: bool,
        written: bool,
    },
    /// The length of the first of these parameters, which the others must have too.
    Count {
        of: Vec<usize>,
        nonzero: bool,
    },
    String {
        optional: bool,
    },
    Strings,
    Buffers {
        lengths: usize,
    },
    /// The lengths that go with [`Pass::Buffers`].
    Lengths,
    Offsets {
        into: usize,
    },
    Data {
        length: Option<usize>,
    },
    /// Plain data of one of these sizes, in rising order.
    PaddedData {
        lengths: Vec<usize>,
    },
    Bytes {
        written: bool,
        bound: Option<Bound<'a>>,
    },
    SizeOf(usize),
    Properties {
        list: &'a str,
        nonempty: bool,
    },
    Callback {
        user_data: Option<usize>,
        optional: bool,
    },
    /// The argument of a typed query.
    Input,
    /// The same, as the words that a raw key takes.
    InputWords,
    Key,
    /// The memory that a reply is written to.
    Room,
    /// Supplied by the code that [`Outcome`] names.
    Supplied,
    Status,
}

/// The part of a slice that a transfer covers.
#[derive(Clone)]
pub struct Bound<'a> {
    pub region: usize,
    pub row_pitch: usize,
    pub slice_pitch: usize,
    pub unit: Unit<'a>,
}

#[derive(Clone)]
pub enum Unit<'a> {
    Bytes { origin: usize },
    Pixels { image: usize, query: &'a str },
}

#[derive(Clone)]
pub enum Outcome<'a> {
    Status,
    Nothing,
    /// A result whose status comes through `errcode_ret`.
    Created {
        status: usize,
        is_handle: bool,
    },
    AlsoOnFailure {
        status: usize,
    },
    Allocation,
    Address,
    /// The key, the room, the reply and its size.
    Query {
        object: &'a str,
        supplied: [usize; 4],
    },
    /// The room, the reply and its size.
    Reply {
        supplied: [usize; 3],
    },
    /// The room, the items and their number.
    List {
        element: &'a Type,
        supplied: [usize; 3],
    },
}

impl Pass<'_> {
    /// Whether the wrapper takes it as an `Option`.
    pub fn is_optional_slice(&self) -> bool {
        matches!(self, Self::Slice { optional: true, .. })
    }
}

impl Form<'_> {
    pub fn is_unsafe(&self) -> bool {
        !self.duties.is_empty()
    }

    /// The support files that it needs beyond those that are always there.
    pub fn support(&self) -> Vec<Support> {
        let for_parameters = self.params.iter().map(|param| match &param.pass {
            Pass::Bytes { bound: Some(Bound { unit: Unit::Pixels { .. }, .. }), .. } => {
                &[support::IMAGE, support::EXTENT][..]
            }
            Pass::Bytes { bound: Some(_), .. } => &[support::EXTENT],
            Pass::Padded { .. } | Pass::PaddedData { .. } => &[support::PADDING],
            _ => &[],
        });
        let for_purpose = match self.purpose {
            Purpose::Host { memory: HostMemory::Image { .. }, .. } => {
                &[support::HOST, support::IMAGE, support::EXTENT][..]
            }
            Purpose::Host { .. } | Purpose::HostPointer { .. } => &[support::HOST],
            _ => &[],
        };
        for_parameters.chain([for_purpose]).flatten().copied().collect()
    }
}
