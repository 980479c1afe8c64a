//! What a command does to objects, to memory and to the order of commands. A number is a parameter's position.

/// What a command does if it succeeds.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Effects {
    /// The object to which the caller gains a reference.
    pub retains: Option<usize>,
    /// The object to which the caller gives up a reference.
    pub releases: Option<usize>,
    /// Its result and its outputs that are handles. The keys of a query say the same of their replies.
    pub gives: &'static [ReturnedHandle],
    /// The object to which the given ones and any allocation belong. Of an array it is the first.
    pub origin: Option<usize>,
    /// The object of which the result is a copy. The copy belongs where that one does.
    pub copies: Option<usize>,
    /// The objects that the new one keeps alive. If the command records, the command buffer keeps them.
    pub keeps: &'static [usize],
    /// The object that no other thread may use during the call.
    pub exclusive: Option<usize>,
    /// The memory that it returns.
    pub allocates: Option<Allocation>,
    /// The memory that it frees.
    pub frees: Option<Freeing>,
    /// The memory that it makes available to the host.
    pub maps: Option<Mapping>,
    /// The mapping that it ends.
    pub unmaps: Option<Unmapping>,
    /// The queue, or the queues, to which it adds a command.
    pub enqueues: Option<usize>,
    /// The command buffer to which it adds a command.
    pub records: Option<usize>,
    /// The events or the synchronisation points that it, or the command that it adds, waits for.
    pub waits_for: Option<usize>,
    /// How the command that it adds is ordered with the others.
    pub fence: Option<Fence>,
    /// Whether it submits the earlier commands of its queue. A call that enqueues and blocks does so too.
    pub flushes: bool,
    /// When it returns only after its work is complete.
    pub blocks: Blocking,
    /// What the command that it adds reads.
    pub reads: &'static [Range],
    /// What that command writes.
    pub writes: &'static [Range],
    /// The memory that the command moves or hands over, without reading or writing its contents.
    pub uses: &'static [Range],
}

impl Effects {
    pub(crate) const NONE: Self = Self {
        retains: None,
        releases: None,
        gives: &[],
        origin: None,
        copies: None,
        keeps: &[],
        exclusive: None,
        allocates: None,
        frees: None,
        maps: None,
        unmaps: None,
        enqueues: None,
        records: None,
        waits_for: None,
        fence: None,
        flushes: false,
        blocks: Blocking::Never,
        reads: &[],
        writes: &[],
        uses: &[],
    };
}

/// A type of handle.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Handle {
    /// Its C name.
    pub name: &'static str,
    /// The command that adds a reference to an object.
    pub retain: Option<&'static str>,
    /// The command that gives one up.
    pub release: Option<&'static str>,
    /// The type of the object to which each of its objects belongs.
    pub parent: Option<&'static str>,
    /// Whether several threads may use an object at once in the ordinary way.
    pub thread_safe: bool,
    /// What gives the driver's count of an object's references, as a `cl_uint`.
    pub count_query: Option<InfoQuery>,
    /// What gives an object's size in bytes, as a `size_t`.
    pub size_query: Option<InfoQuery>,
    /// What gives an object's name, as text.
    pub name_query: Option<InfoQuery>,
    /// The status for one that is not valid, unless its parameter has its own.
    pub if_invalid: Option<i32>,
}

/// A query that takes nothing but an object and a key.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct InfoQuery {
    /// The command to call.
    pub command: &'static str,
    /// The key to ask for.
    pub key: u32,
}

/// Handles that a command gives to its caller.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ReturnedHandle {
    /// The parameter to which it writes them. There is none if it returns one.
    pub output: Option<usize>,
    /// Their type.
    pub handle: &'static Handle,
    /// Whether the caller has a reference to each, which it must release.
    pub is_owned: bool,
}

/// Memory that a command allocates.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Allocation {
    /// In bytes.
    pub size: usize,
    /// The commands of which one must free it.
    pub freed_by: &'static [&'static str],
}

/// Memory that a command frees.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Freeing {
    /// Its address, or an array of addresses.
    pub pointer: usize,
    /// A callback. If one is given, that must free the memory, and the command does not.
    pub unless: Option<usize>,
    /// Whether it first waits for the enqueued commands that may use the memory.
    pub waits_for_users: bool,
}

/// A mapping that a command begins. Its address is the result, or else the memory's own.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Mapping {
    /// What is mapped.
    pub range: Range,
    /// Whether the host may read it and write it.
    pub flags: usize,
    /// The command that ends it.
    pub unmapped_by: &'static str,
}

/// A mapping that a command ends.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Unmapping {
    /// Its address.
    pub pointer: usize,
    /// The memory object, if it is of one.
    pub memory: Option<usize>,
}

/// How a command is ordered with the others of its queue, even if that runs them out of order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fence {
    /// If it is given nothing to wait for, it waits for all earlier commands.
    Marker,
    /// The same, and all later commands wait for it.
    Barrier,
}

/// When a call returns only after its work is complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blocking {
    /// It need not ever.
    Never,
    /// In every call.
    Always,
    /// The driver may make the call wait, and its return says nothing of any command.
    Maybe,
    /// If this flag is true.
    If(usize),
    /// If this callback is null.
    Without(usize),
}

/// A part of some memory.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Range {
    /// A memory object, an address, or an array of either.
    pub memory: usize,
    /// Which part of it.
    pub extent: Extent,
}

/// Which part of some memory a command uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extent {
    /// Any of it.
    Whole,
    /// The parameter is a kernel or a command buffer, and the memory is that of its arguments or its commands.
    Indirect,
    /// A run of bytes.
    #[non_exhaustive]
    Bytes {
        /// Where it starts, if not at the start.
        offset: Option<usize>,
        /// Its length.
        size: usize,
    },
    /// A run of bytes from each address of an array.
    #[non_exhaustive]
    Each {
        /// Their lengths.
        sizes: usize,
        /// Whether a length of zero, or no array, stands for the whole allocation that has the address.
        zero_is_whole: bool,
    },
    /// A rectangle of bytes.
    #[non_exhaustive]
    Rectangle {
        /// Its offset.
        origin: usize,
        /// Its size and its pitches.
        layout: Layout,
    },
    /// A region of an image.
    #[non_exhaustive]
    Pixels {
        /// Its offset, in pixels.
        origin: usize,
        /// Its size, in pixels.
        region: usize,
    },
    /// Host memory for a region of an image.
    #[non_exhaustive]
    HostPixels {
        /// The image, whose format gives the size of a pixel.
        image: usize,
        /// The region's size and the pitches.
        layout: Layout,
    },
    /// The part of a buffer that holds a region of an image without gaps.
    #[non_exhaustive]
    PackedPixels {
        /// The image, whose format gives the size of a pixel.
        image: usize,
        /// Where it starts, in bytes.
        offset: usize,
        /// Its size, in pixels.
        region: usize,
    },
}

/// The parameters that lay rows and slices out in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The width, the rows and the slices.
    pub region: usize,
    /// The bytes from row to row, or zero if they are packed.
    pub row_pitch: usize,
    /// The bytes from slice to slice, or zero if they are packed.
    pub slice_pitch: usize,
}
