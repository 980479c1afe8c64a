//! The types that describe a planned method of an owning type.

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

/// The methods for one command, or what users have in their place.
pub struct CommandMethods<'a> {
    pub methods: Vec<Method<'a>>,
    /// If the command has no public method, the sentences that say what users call instead, or why there is nothing.
    pub replacement: Option<String>,
}

/// A method or a constructor of an owning type. It calls one wrapper.
pub struct Method<'a> {
    pub name: String,
    /// The type whose method or constructor it is.
    pub owner: String,
    pub is_public: bool,
    pub gate: Gate,
    /// The earlier modules that have the same command. If one of them is compiled, it has the method and this one is
    /// left out.
    pub unless: Vec<String>,
    pub wrapper: Wrapper,
    pub source: TableSource<'a>,
    /// How it takes each of the wrapper's parameters.
    pub parameters: Vec<MethodParameter>,
    /// Whether it takes or makes buffers, which then all have the element type `T`.
    pub is_typed: bool,
    pub checks: Vec<Check<'a>>,
    pub kept: Vec<Keep<'a>>,
    /// Whether it records into its receiver, such as a command buffer. The receiver then keeps the objects of `kept`
    /// alive, in the place of what is returned.
    pub records: bool,
    /// What it makes of each value that the wrapper returns.
    pub outputs: Vec<Output<'a>>,
    /// Whether it waits for the command to end before it returns.
    pub blocks: Blocks<'a>,
    /// Whether its error gets the compiler's log.
    pub is_building: bool,
    /// The hand-written function that is called after the checks, and may do the work in the wrapper's place.
    pub interceptor: Option<RustCode>,
    /// The hand-written function that finds the cause when the wrapper has failed.
    pub explainer: Option<RustCode>,
    pub duties: Vec<MethodDuty<'a>>,
}

/// The wrapper that a method calls, by its index among the command's forms or among its forms with a closure.
#[derive(Clone, Copy)]
pub enum Wrapper {
    Form(usize),
    Closure(usize),
}

/// The object from which a method takes its function table.
#[derive(Clone, Copy, PartialEq)]
pub enum TableSource<'a> {
    Receiver {
        id: Id<'a>,
        is_mutable: bool,
    },
    /// The receiver, which is the parent of the raw handle that the command takes first.
    Parent,
    /// This parameter. The method has no receiver, as with a constructor.
    Object(Id<'a>),
    /// The first object in this array.
    FirstOf(Id<'a>),
    /// An object in this property list, such as its platform.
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
    ImageFormat {
        is_optional: bool,
    },
    Text {
        is_optional: bool,
    },
    Texts,
    List(RustCode),
    Key,
    /// As the wrapper does, but with the buffer's element type `T`.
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
    /// The command's event, which the method returns.
    Event,
    /// Another output that the method returns: the synchronisation point of a recorded command.
    Returned,
}

/// The kind of command that a wait list is for.
#[derive(Clone, Copy, PartialEq)]
pub enum WaitList {
    OfCommand,
    /// A command on semaphores, which a user event may not hold up on every driver.
    OfSemaphores,
}

/// A check or a conversion of arguments that a method makes before it calls its wrapper.
pub enum Check<'a> {
    /// Converts a number from elements, which the caller counts, to bytes.
    InBytes(Id<'a>),
    /// Converts the first number of an origin or a region in that way.
    RowInBytes(Id<'a>),
    /// The range must lie within the buffer. So must a `Rectangle`, and `Pixels` within their image.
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
    /// No guard may map the memory that this kernel or command buffer uses, until the command has ended.
    Runs(Id<'a>),
    Hook {
        function: RustCode,
        /// Whether it is given the new object after the call.
        takes_result: bool,
        /// All parameters with objects of the hook's type.
        objects: Vec<Id<'a>>,
    },
    /// A colour must be of the kind that the image's channels take.
    FillColor {
        image: Id<'a>,
        color: Id<'a>,
    },
    /// The flags for new memory must have only bits that the registry names.
    KnownFlags(Id<'a>),
    /// Checks the options for a compiler, since some drivers crash on malformed ones.
    Options(Id<'a>),
    HeaderNames(Id<'a>),
    /// A key must be one that the driver can answer for the program as it is.
    ProgramKey,
    /// Removes the out-of-order flag from a new queue where the driver is known to crash with it.
    QueueFlags(Id<'a>),
    QueueProperties(Id<'a>),
}

/// Where a method gets a number of bytes from: a parameter, the length of a slice, or a region of an image.
#[derive(Clone, Copy)]
pub enum Size<'a> {
    Value(Id<'a>),
    OfSlice(Id<'a>),
    OfPixels { image: Id<'a>, region: Id<'a> },
}

/// Objects that must stay alive for as long as the command's event or new object does.
pub enum Keep<'a> {
    Objects(Id<'a>),
    /// All that this object keeps.
    SameAs(Id<'a>),
    /// What this object was made from.
    OriginOf(Id<'a>),
}

/// What a method makes of one value that its wrapper returns.
pub enum Output<'a> {
    Same,
    Number(RustCode),
    ImageFormats,
    Object(ReturnedObject),
    Objects(ReturnedObject),
    Buffer(Size<'a>),
    /// An image or a pipe.
    Memory(RustCode),
    /// Memory that is freed on drop. `free` is the index of a command in the same module, whose first wrapper frees it.
    Allocation {
        size: Id<'a>,
        free: usize,
    },
    Answer,
}

/// A handle that a command returns, with the owning type that wraps it.
pub struct ReturnedObject {
    pub ty: RustCode,
    /// Whether the command gives its caller a reference to release.
    pub is_owned: bool,
    pub has_own_state: bool,
}

/// When a method waits for its command to end: never, always, or if a flag is set.
#[derive(Clone, Copy, PartialEq)]
pub enum Blocks<'a> {
    Never,
    Always,
    If(Id<'a>),
}

/// A safety condition that is left to the caller of a method.
pub enum MethodDuty<'a> {
    OfWrapper(wrapper::Duty<'a>),
    RawHandles(Vec<Id<'a>>),
    /// As the wrapper's duty for a transfer, but in elements.
    Elements {
        pointer: Id<'a>,
        blocking: Id<'a>,
    },
    /// New memory must be written before it is read.
    Unwritten,
    /// No guard may map the memory that is used through this parameter, since the method cannot track that use.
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
