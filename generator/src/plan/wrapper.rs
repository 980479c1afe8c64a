//! A planned wrapper: how each C parameter gets its value, and how the result comes back.

use super::types::RustCode;
use crate::support::{self, Support};
use clbind_registry::{
    Query, Version,
    api::{self, ImageShape, Layout, ParameterId},
};
use std::ops::{Index, IndexMut};

pub type Id<'a> = ParameterId<'a>;

/// One method of a table. It is indexed by [`Id`].
#[derive(Clone)]
pub struct Form<'a> {
    pub name: String,
    /// The word of the call that it is a form of, if that is not the usual one.
    pub variant: Option<&'a str>,
    pub params: Vec<Param<'a>>,
    pub outcome: Returned<'a>,
    pub purpose: Purpose<'a>,
    /// What the overlay tells its callers.
    pub notes: Vec<&'a str>,
    pub duties: Vec<Duty<'a>>,
}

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

/// One thing that a caller must ensure.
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

/// What sets a form apart from the others of its call.
#[derive(Clone)]
pub enum Purpose<'a> {
    Only,
    /// Blocks, so that the host memory can be borrowed.
    Blocking {
        from_ptr: String,
    },
    /// Takes host memory that the driver may keep after a call that does not block.
    Transfer {
        pointer: Id<'a>,
        size: Option<Id<'a>>,
        blocking: Id<'a>,
    },
    /// Passes a null pointer for this parameter, and a size.
    NullData(Id<'a>),
    /// Creates a memory object from memory that the driver may keep.
    HostPointer(Creation<'a>),
    /// Creates one from borrowed memory, or from none.
    Host {
        creation: Creation<'a>,
        memory: HostMemory<'a>,
        from_slice: String,
        from_ptr: String,
    },
}

#[derive(Clone, Copy)]
pub struct Creation<'a> {
    pub pointer: Id<'a>,
    pub flags: Id<'a>,
    /// A property list, which may hold flags too, and its kind.
    pub list: Option<(Id<'a>, &'a str)>,
}

#[derive(Clone)]
pub enum HostMemory<'a> {
    None,
    Buffer,
    Image { format: Id<'a>, shape: ImageShape<'a> },
}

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
    /// `required` is its type if it cannot be null.
    Callback {
        required: Option<RustCode>,
    },
    /// The argument of a typed query.
    Input,
    /// The same, as the words that a raw key takes.
    InputWords,
    /// A typed key for the object that has this marker.
    Key {
        object: String,
        takes_input: bool,
    },
    /// The memory that a reply is written to.
    Room,
    /// Supplied by the code that [`Returned`] names.
    Supplied,
    Status,
}

#[derive(Clone, Copy)]
pub enum TypeBound {
    /// One value or a slice, which the driver copies.
    Data,
    /// Elements that the driver reads, so that none of their bytes may be uninitialised.
    NoPadding,
    /// Elements that the driver writes, so that any bytes must be a valid one.
    AnyBytes,
}

/// The length of the first of some parameters, which the others must have too.
#[derive(Clone)]
pub struct Count<'a> {
    pub of: Vec<Id<'a>>,
    pub nonzero: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Handle {
    Required,
    /// Taken as an `Option`.
    Optional,
    /// Passed on even if it is null.
    Nullable,
}

/// The part of a slice that a transfer covers.
#[derive(Clone)]
pub struct TransferRegion<'a> {
    pub layout: Layout<'a>,
    pub unit: RegionUnit<'a>,
}

#[derive(Clone)]
pub enum RegionUnit<'a> {
    Bytes { origin: Id<'a> },
    Pixels { image: Id<'a>, query: &'a str },
}

/// Memory that a driver fills, with the parameters for its room and for how much it has used.
#[derive(Clone, Copy)]
pub struct OutputBuffer<'a> {
    pub room: Id<'a>,
    pub memory: Id<'a>,
    pub used: Id<'a>,
}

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

impl Pass<'_> {
    /// What the wrapper demands of the type that its caller chooses, if the caller chooses one.
    pub fn type_bound(&self) -> Option<TypeBound> {
        match self {
            Self::Data { .. } | Self::PaddedData { .. } => Some(TypeBound::Data),
            Self::Bytes { written: false, .. } => Some(TypeBound::NoPadding),
            Self::Bytes { written: true, .. } | Self::Room => Some(TypeBound::AnyBytes),
            _ => None,
        }
    }
}

impl<'a> Form<'a> {
    /// A name like `wish` that no parameter has.
    pub fn free_name(&self, wish: String) -> String {
        crate::names::unique(wish, |name| self.params.iter().all(|param| param.name != name))
    }

    /// The required handles that it starts with, which one call checks together with the function; and the rest.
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
        let for_purpose = match self.purpose {
            Purpose::Host { memory: HostMemory::Image { .. }, .. } => {
                &[support::HOST, support::IMAGE, support::EXTENT][..]
            }
            Purpose::Host { .. } | Purpose::HostPointer(_) => &[support::HOST],
            _ => &[],
        };
        for_parameters.chain([for_purpose]).flatten().copied().collect()
    }
}
