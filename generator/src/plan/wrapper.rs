//! A planned wrapper: how each C parameter gets its value, and how the result comes back.
//! Numbers in these types are positions in [`Form::params`].

use crate::support::{self, Support};
use clbind_registry::c::Type;

/// One method of a table. A command has up to three.
#[derive(Clone)]
pub struct Form<'a> {
    pub name: String,
    pub params: Vec<Param<'a>>,
    pub outcome: Outcome<'a>,
    pub purpose: Purpose<'a>,
    /// The overlay's own sentence for the `# Safety` section.
    pub safety: Option<&'a str>,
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
    /// Creates a memory object.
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
    Pointer,
}

#[derive(Clone)]
pub enum Pass<'a> {
    Value,
    /// Memory flags, which [`Purpose::Host`] checks.
    Flags,
    Bool,
    Handle {
        optional: bool,
    },
    Pointer {
        optional: bool,
    },
    Constant(&'a str),
    True,
    Null,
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
        holds_handles: bool,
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

    pub fn has_handles(&self) -> bool {
        matches!(
            self,
            Self::Handle { .. } | Self::Slice { holds_handles: true, written: false, .. }
        )
    }
}

impl Form<'_> {
    /// Whether anything is left for the caller to ensure.
    pub fn is_unsafe(&self) -> bool {
        let is_trusted = |param: &Param<'_>| {
            param.pass.has_handles()
                || matches!(
                    param.pass,
                    Pass::Pointer { .. } | Pass::Properties { .. } | Pass::Callback { .. }
                )
        };
        self.safety.is_some() || self.params.iter().any(is_trusted)
    }

    /// The support files that it needs beyond those that are always there.
    pub fn support(&self) -> &'static [Support] {
        let unit = self.params.iter().find_map(|param| match &param.pass {
            Pass::Bytes { bound: Some(bound), .. } => Some(&bound.unit),
            _ => None,
        });
        match (&self.purpose, unit) {
            (Purpose::Host { memory: HostMemory::Image { .. }, .. }, _) => {
                &[support::HOST, support::IMAGE, support::EXTENT]
            }
            (Purpose::Host { .. }, _) => &[support::HOST],
            (_, Some(Unit::Pixels { .. })) => &[support::IMAGE, support::EXTENT],
            (_, Some(Unit::Bytes { .. })) => &[support::EXTENT],
            _ => &[],
        }
    }
}
