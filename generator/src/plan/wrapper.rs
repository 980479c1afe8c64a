//! The types that describe a planned wrapper: how each C parameter gets its value, and how the result comes back.

use super::types::RustCode;
use crate::support::{self, Support};
use clbind_registry::{
    Query, Version,
    api::{self, ImageShape, Layout, ParameterId},
};
use std::ops::{Index, IndexMut};

/// The position and the name of one of a command's parameters.
pub type Id<'a> = ParameterId<'a>;

/// One Rust wrapper of a command, which is a method of its function table. Indexing it by [`Id`] gives a parameter.
#[derive(Clone)]
pub struct Form<'a> {
    pub name: String,
    /// The name of the way of calling the command that it wraps, unless that is the usual one.
    pub variant: Option<&'a str>,
    pub params: Vec<Param<'a>>,
    pub outcome: Returned<'a>,
    pub kind: FormKind<'a>,
    /// The overlay's advice for callers.
    pub notes: Vec<&'a str>,
    pub duties: Vec<Duty<'a>>,
}

/// One parameter of the C function, with the way in which the wrapper supplies it.
#[derive(Clone)]
pub struct Param<'a> {
    pub id: Id<'a>,
    pub name: String,
    /// The C parameter's type.
    pub ty: RustCode,
    /// Whether that points to what is `const`.
    pub read_only: bool,
    pub pass: Pass<'a>,
}

/// What a parameter points to, as the wrapper takes it.
#[derive(Clone)]
pub struct Element {
    pub ty: RustCode,
    /// Whether the C parameter is a `void *`, and so needs a cast.
    pub is_cast: bool,
}

/// One thing that the caller of a wrapper must ensure, because no check can.
#[derive(Clone)]
pub enum Duty<'a> {
    LiveHandles(Vec<Id<'a>>),
    /// The driver must have this core version, unless the table comes from a constructor that checks versions.
    Version(Version),
    DeviceHasExtension,
    /// The pointers and handles inside a value, in these members if it has any.
    Contents {
        of: Id<'a>,
        members: Vec<&'a str>,
    },
    Properties(Id<'a>),
    Callback {
        function: Id<'a>,
        user_data: Option<Id<'a>>,
    },
    Transfer {
        pointer: Id<'a>,
        size: Option<Id<'a>>,
        blocking: Id<'a>,
    },
    HostPointer(Id<'a>),
    /// The memory for a raw key's reply holds pointers to buffers.
    ReplyBuffers {
        room: Id<'a>,
        query: &'a Query,
    },
    /// The sizes of those buffers do not change.
    StableSizes(&'a Query),
    /// A raw pointer. What it must point to is in a [`Self::Stated`] duty.
    StatedElsewhere,
    Stated(api::Duty<'a>),
    /// Duties that hold only where one of these keys or flags is used.
    With {
        constants: Vec<&'a str>,
        texts: Vec<&'a str>,
    },
}

/// What sets a wrapper apart from the others of its command.
#[derive(Clone)]
pub enum FormKind<'a> {
    /// Nothing does, or it is the ordinary one.
    Only,
    /// Blocks, so that the host memory can be borrowed.
    Blocking { from_ptr: String },
    /// Takes host memory that the driver may keep after a call that does not block.
    Transfer { pointer: Id<'a>, size: Option<Id<'a>>, blocking: Id<'a> },
    /// Passes a null pointer for this parameter, and a size.
    NullData(Id<'a>),
    /// Creates a memory object from memory that the driver may keep.
    HostPointer(Creation<'a>),
    /// Creates a memory object from a slice that the driver copies, or without host memory.
    Host { creation: Creation<'a>, memory: HostMemory<'a>, from_slice: String, from_ptr: String },
}

/// The parameters with which a command that creates a memory object is given host memory.
#[derive(Clone, Copy)]
pub struct Creation<'a> {
    pub pointer: Id<'a>,
    pub flags: Id<'a>,
    /// A property list, which may hold flags too, and its kind.
    pub list: Option<(Id<'a>, &'a str)>,
}

/// The slice that a new memory object is filled from: none, a buffer's contents, or an image's pixels.
#[derive(Clone)]
pub enum HostMemory<'a> {
    None,
    Buffer,
    Image { format: Id<'a>, shape: ImageShape<'a> },
}

/// How a wrapper supplies one argument of the C function: what it takes from its caller, if anything, and how it
/// converts that.
#[derive(Clone)]
pub enum Pass<'a> {
    Value,
    Bool,
    Handle(Handle),
    Pointer {
        optional: bool,
    },
    Constant {
        name: &'a str,
        path: RustCode,
    },
    True,
    Null,
    Zero,
    Reference {
        element: Element,
        optional: bool,
    },
    /// An optional output, which the wrapper takes as an `Option<&mut T>`.
    OptionalOut {
        element: RustCode,
        is_event: bool,
        /// Whether it must be null for now.
        is_reserved: bool,
    },
    /// The wrapper returns the value, which starts as zeros or, if it is C's `bool`, as false.
    Out {
        element: RustCode,
        is_bool: bool,
    },
    Array {
        element: RustCode,
        length: usize,
        optional: bool,
    },
    /// A slice of `min` to `max` elements, which is copied and padded with zeros to `max`.
    Padded {
        element: RustCode,
        min: usize,
        max: usize,
    },
    Slice {
        element: Element,
        optional: bool,
        written: bool,
        may_be_empty: bool,
    },
    Count(Count<'a>),
    String {
        optional: bool,
    },
    Strings,
    Buffers {
        lengths: Id<'a>,
    },
    /// The lengths that go with [`Pass::Buffers`].
    Lengths,
    Offsets {
        into: Id<'a>,
    },
    Data {
        length: Option<usize>,
    },
    /// Plain data of one of these sizes, in rising order.
    PaddedData {
        lengths: Vec<usize>,
    },
    /// A slice of any plain type. A transfer of nothing is legal, but not with a null pointer.
    Bytes {
        written: bool,
        is_transfer: bool,
        bound: Option<TransferRegion<'a>>,
    },
    SizeOf(Id<'a>),
    Properties {
        list: &'a str,
        nonempty: bool,
    },
    /// A function pointer. `required` is its type if it cannot be null.
    Callback {
        required: Option<RustCode>,
    },
    /// The argument of a typed query.
    Input,
    /// The argument of a query with a raw key, as a slice of `usize`.
    InputWords,
    /// A typed key for the object that has this marker.
    Key {
        object: String,
        takes_input: bool,
    },
    /// The memory that a reply is written to.
    ReplyMemory,
    /// An argument that the support code for a query or a list supplies. [`Returned`] says which code that is.
    Supplied,
    Status,
}

/// A count that the wrapper computes: the length of the first of some slices, which the others must have too.
#[derive(Clone)]
pub struct Count<'a> {
    pub of: Vec<Id<'a>>,
    pub nonzero: bool,
}

/// How a wrapper treats a null handle.
#[derive(Clone, Copy, PartialEq)]
pub enum Handle {
    /// Refused if it is null.
    Required,
    /// Taken as an `Option`.
    Optional,
    /// Passed on even if it is null.
    Nullable,
}

/// The part of a host slice that a rectangular or an image transfer uses. The wrapper checks that the slice covers it.
#[derive(Clone)]
pub struct TransferRegion<'a> {
    pub layout: Layout<'a>,
    pub unit: RegionUnit<'a>,
}

/// What a transfer's region counts: bytes, or the pixels of an image whose format the command `query` gives.
#[derive(Clone)]
pub enum RegionUnit<'a> {
    Bytes { origin: Id<'a> },
    Pixels { image: Id<'a>, query: &'a str },
}

/// The three parameters of memory that a driver fills: its capacity, the pointer, and where the driver reports how much
/// it has.
#[derive(Clone, Copy)]
pub struct OutputBuffer<'a> {
    pub room: Id<'a>,
    pub memory: Id<'a>,
    pub used: Id<'a>,
}

/// What a wrapper returns, and how it learns whether the call has succeeded.
#[derive(Clone)]
pub enum Returned<'a> {
    Status,
    Nothing,
    /// A result whose status comes through `errcode_ret`.
    Created {
        status: Id<'a>,
        is_handle: bool,
    },
    AlsoOnFailure {
        status: Id<'a>,
    },
    Allocation,
    Address,
    Query {
        key_type: &'a str,
        key: Id<'a>,
        reply: OutputBuffer<'a>,
    },
    Reply(OutputBuffer<'a>),
    List {
        element: RustCode,
        items: OutputBuffer<'a>,
    },
}

impl<'a> Index<Id<'_>> for Form<'a> {
    type Output = Param<'a>;

    fn index(&self, id: Id<'_>) -> &Param<'a> {
        &self.params[id.position]
    }
}

impl IndexMut<Id<'_>> for Form<'_> {
    fn index_mut(&mut self, id: Id<'_>) -> &mut Self::Output {
        &mut self.params[id.position]
    }
}

impl<'a> Form<'a> {
    /// A name like `wish` that no parameter has.
    pub fn free_name(&self, wish: String) -> String {
        crate::names::unique(wish, |name| self.params.iter().all(|param| param.name != name))
    }

    /// Splits off the required handles that the parameters start with. The wrapper checks those and the function
    /// pointer in one call.
    pub fn split_at_handles(&self) -> (&[Param<'a>], &[Param<'a>]) {
        let is_handle = |param: &&Param<'_>| matches!(param.pass, Pass::Handle(Handle::Required));
        self.params.split_at(self.params.iter().take_while(is_handle).count())
    }

    pub fn is_unsafe(&self) -> bool {
        !self.duties.is_empty()
    }

    /// The parameters whose values the wrapper returns, with their types.
    pub fn outputs(&self) -> impl Iterator<Item = (&Param<'a>, &RustCode)> {
        self.params.iter().filter_map(|param| match &param.pass {
            Pass::Out { element, .. } => Some((param, element)),
            _ => None,
        })
    }

    /// The support files that it needs beyond those that are always there.
    pub fn support(&self) -> Vec<Support> {
        let for_parameters = self.params.iter().map(|param| match &param.pass {
            Pass::Bytes {
                bound: Some(TransferRegion { unit: RegionUnit::Pixels { .. }, .. }),
                ..
            } => &[support::IMAGE, support::EXTENT][..],
            Pass::Bytes { bound: Some(_), .. } => &[support::EXTENT],
            Pass::Padded { .. } | Pass::PaddedData { .. } => &[support::PADDING],
            Pass::Strings | Pass::Buffers { .. } | Pass::Offsets { .. } => &[support::POINTERS],
            _ => &[],
        });
        let for_kind = match self.kind {
            FormKind::Host { memory: HostMemory::Image { .. }, .. } => {
                &[support::HOST, support::IMAGE, support::EXTENT][..]
            }
            FormKind::Host { .. } | FormKind::HostPointer(_) => &[support::HOST],
            _ => &[],
        };
        for_parameters.chain([for_kind]).flatten().copied().collect()
    }
}
