//! A planned method of an owning type.

use crate::plan::{
    support_files::Gate,
    types::RustCode,
    wrapper::{self, Id},
};
use clbind_registry::api::Layout;

/// The methods that call the wrappers of one module.
pub struct MethodTable<'a> {
    /// The platforms that serve the extension without listing it.
    pub unlisted_on: &'a [String],
    /// One for each of the module's commands.
    pub commands: Vec<CommandMethods<'a>>,
}

pub struct CommandMethods<'a> {
    pub methods: Vec<Method<'a>>,
    /// What stands for the command, if no public method does.
    pub replacement: Option<Replacement<'a>>,
}

pub enum Replacement<'a> {
    Clone,
    Drop,
    /// This hand-written function.
    Written(&'a str),
    /// The wrapper, or the raw pointer, for this reason.
    None(&'static str),
}

pub struct Method<'a> {
    pub name: String,
    /// The type whose method or constructor it is.
    pub owner: String,
    pub is_public: bool,
    pub gate: Gate,
    /// The earlier modules that have the same command, and give the method if they are compiled.
    pub unless: Vec<String>,
    pub wrapper: Wrapper,
    pub source: TableSource<'a>,
    /// One for each of the wrapper's parameters.
    pub parameters: Vec<MethodParameter>,
    /// Whether it has buffers, which all have the elements `T`.
    pub is_typed: bool,
    pub checks: Vec<Check<'a>>,
    pub kept: Vec<Keep<'a>>,
    /// Whether the receiver keeps those, and not what is returned.
    pub records: bool,
    /// One for each value that the wrapper returns.
    pub outputs: Vec<Output<'a>>,
    /// When the call returns only after the command has ended.
    pub blocks: Blocks<'a>,
    /// Whether its error gets the compiler's log.
    pub is_building: bool,
    pub duties: Vec<Duty<'a>>,
}

/// A place among the forms of a command, or among its forms with a closure.
#[derive(Clone, Copy)]
pub enum Wrapper {
    Form(usize),
    Closure(usize),
}

/// The object whose tables serve the call.
#[derive(Clone, Copy, PartialEq)]
pub enum TableSource<'a> {
    Receiver {
        id: Id<'a>,
        is_mutable: bool,
    },
    /// The receiver is the object to which a raw handle belongs.
    Parent,
    /// The method is a constructor, or another associated function.
    Object(Id<'a>),
    FirstOf(Id<'a>),
    Listed(Id<'a>),
}

/// How a method takes one of the wrapper's parameters.
#[derive(Clone, PartialEq)]
pub enum MethodParameter {
    /// As the wrapper does, if that takes it at all.
    Same,
    Object {
        ty: RustCode,
        is_optional: bool,
    },
    Objects {
        ty: RustCode,
        handle: RustCode,
        wait_list: Option<WaitList>,
    },
    Number(RustCode),
    Text {
        is_optional: bool,
    },
    Texts,
    List(RustCode),
    Key,
    /// As the wrapper does, but with the elements of the buffers.
    Elements,
    /// A slice of pixels, which is copied if it is not aligned.
    Pixels {
        is_written: bool,
    },
    Closure,
    /// The wrapper that takes a closure has no such parameter.
    Omitted,
    NoCallback,
    NoUserData,
    /// The method returns what the driver writes there.
    Event,
    Returned,
}

/// What a wait list is given to.
#[derive(Clone, Copy, PartialEq)]
pub enum WaitList {
    OfCommand,
    /// A command on semaphores, which a user event may not hold up on every driver.
    OfSemaphores,
}

pub enum Check<'a> {
    /// The caller counts elements, and the driver bytes.
    InBytes(Id<'a>),
    /// The same of an array's first number.
    RowInBytes(Id<'a>),
    Bytes {
        buffer: Id<'a>,
        offset: Option<Id<'a>>,
        size: Size<'a>,
    },
    Rectangle {
        buffer: Id<'a>,
        origin: Id<'a>,
        layout: Layout<'a>,
    },
    Pixels {
        image: Id<'a>,
        origin: Id<'a>,
        region: Id<'a>,
    },
    PlainPixels(Id<'a>),
    /// The queues must take commands from the host.
    OnHost(Id<'a>),
    Disjoint {
        source: Id<'a>,
        target: Id<'a>,
    },
    /// No guard may map the memory until the command has ended.
    Uses {
        memory: Id<'a>,
        is_written: bool,
    },
    /// The same of what a kernel or a command buffer keeps.
    Runs(Id<'a>),
    Hook {
        function: RustCode,
        /// All parameters with objects of the hook's type.
        objects: Vec<Id<'a>>,
    },
    /// A colour must be of the kind that the image's channels take.
    FillColor {
        image: Id<'a>,
        color: Id<'a>,
    },
    /// Flags for new memory must have names.
    KnownFlags(Id<'a>),
    /// A compiler's options must be whole.
    Options(Id<'a>),
    HeaderNames(Id<'a>),
    /// A key must be one that the driver can answer for the program as it is.
    ProgramKey,
    /// A new queue gets only the flags that its driver can bear.
    QueueFlags(Id<'a>),
    QueueProperties(Id<'a>),
}

#[derive(Clone, Copy)]
pub enum Size<'a> {
    Value(Id<'a>),
    OfSlice(Id<'a>),
    OfPixels { image: Id<'a>, region: Id<'a> },
}

pub enum Keep<'a> {
    Objects(Id<'a>),
    /// All that this object keeps.
    SameAs(Id<'a>),
    /// What this object was made from.
    OriginOf(Id<'a>),
}

pub enum Output<'a> {
    Same,
    Number(RustCode),
    Object(ReturnedObject),
    Objects(ReturnedObject),
    Buffer(Size<'a>),
    /// An image or a pipe.
    Memory(RustCode),
    /// `free` is the place of a command in the same module, whose first wrapper frees it.
    Allocation {
        size: Id<'a>,
        free: usize,
    },
    Answer,
}

pub struct ReturnedObject {
    pub ty: RustCode,
    pub is_owned: bool,
    pub has_own_state: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Blocks<'a> {
    Never,
    Always,
    If(Id<'a>),
}

/// What stays for the caller to ensure.
pub enum Duty<'a> {
    OfWrapper(wrapper::Duty<'a>),
    RawHandles(Vec<Id<'a>>),
    /// As the wrapper's duty for a transfer, but in elements.
    Elements {
        pointer: Id<'a>,
        blocking: Id<'a>,
    },
    Unwritten,
    /// What a kernel or a command buffer reaches, or other memory whose use is not tracked.
    Unmapped(Id<'a>),
    Closure,
    Stated(&'static str),
}

impl<'a> MethodTable<'a> {
    pub fn methods(&self) -> impl Iterator<Item = &Method<'a>> {
        self.commands.iter().flat_map(|command| &command.methods)
    }
}

impl Method<'_> {
    pub fn parameter(&self, id: Id<'_>) -> &MethodParameter {
        &self.parameters[id.position]
    }

    pub fn is_receiver(&self, id: Id<'_>) -> bool {
        matches!(self.source, TableSource::Receiver { id: own, .. } if own.position == id.position)
    }
}
