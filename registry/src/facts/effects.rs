//! What a command does to objects, to memory and to the order of commands.

use super::{list::List, references::ParameterId, role::Layout};

/// What a command does if it succeeds.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Effects<'a> {
    /// Whether the overlay states them. If not, nothing is known: not even who owns the handles that it gives.
    pub is_stated: bool,
    /// Why it has none.
    pub none: Option<&'a str>,
    /// The object to which the caller gains a reference.
    pub retains: Option<ParameterId<'a>>,
    /// The object to which the caller gives up a reference.
    pub releases: Option<ParameterId<'a>>,
    /// Its result and its outputs that are handles. The keys of a query say the same of their replies.
    pub gives: List<'a, ReturnedHandle<'a>>,
    /// The object to which the given ones and any allocation belong. Of an array it is the first.
    pub origin: Option<ParameterId<'a>>,
    /// The object of which the result is a copy. The copy belongs where that one does.
    pub copies: Option<ParameterId<'a>>,
    /// The objects that the new one keeps alive. If the command records, the command buffer keeps them.
    pub keeps: List<'a, ParameterId<'a>>,
    /// The object that no other thread may use during the call.
    pub exclusive: Option<ParameterId<'a>>,
    /// The memory that it returns.
    pub allocates: Option<Allocation<'a>>,
    /// The memory that it frees.
    pub frees: Option<Freeing<'a>>,
    /// The memory that it makes available to the host.
    pub maps: Option<Mapping<'a>>,
    /// The mapping that it ends.
    pub unmaps: Option<Unmapping<'a>>,
    /// The queue, or the queues, to which it adds a command. The objects that this uses live until it completes.
    pub enqueues: Option<ParameterId<'a>>,
    /// The command buffer to which it adds a command, which runs whenever that is enqueued.
    pub records: Option<ParameterId<'a>>,
    /// The events or the synchronisation points that it, or the command that it adds, waits for.
    pub waits_for: Option<ParameterId<'a>>,
    /// How the command that it adds is ordered with the others.
    pub fence: Option<Fence>,
    /// Whether it submits the earlier commands of its queue. A call that enqueues and blocks does so too.
    pub flushes: bool,
    /// When it returns only after its work is complete.
    pub blocks: Blocking<'a>,
    /// What the command that it adds reads.
    pub reads: List<'a, Range<'a>>,
    /// What that command writes.
    pub writes: List<'a, Range<'a>>,
    /// The memory that the command moves or hands over, without reading or writing its contents.
    pub uses: List<'a, Range<'a>>,
}

/// Handles that a command gives to its caller.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ReturnedHandle<'a> {
    /// The parameter to which it writes them. There is none if it returns one.
    pub output: Option<ParameterId<'a>>,
    /// Their C type.
    pub handle: &'a str,
    /// Whether the caller has a reference to each, which it must release.
    pub is_owned: bool,
}

/// Memory that a command allocates.
#[derive(Clone, Debug, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Allocation<'a> {
    /// In bytes.
    pub size: ParameterId<'a>,
    /// The commands of which one must free it.
    pub freed_by: List<'a, &'a str>,
}

/// Memory that a command frees.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Freeing<'a> {
    /// Its address, or an array of addresses.
    pub pointer: ParameterId<'a>,
    /// A callback. If one is given, that must free the memory, and the command does not.
    pub unless: Option<ParameterId<'a>>,
    /// Whether it first waits for the enqueued commands that may use the memory.
    pub waits_for_users: bool,
}

/// A mapping that a command begins. Its address is the result, or else the memory's own.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Mapping<'a> {
    /// What is mapped.
    pub range: Range<'a>,
    /// Whether the host may read it and write it.
    pub flags: ParameterId<'a>,
    /// The command that ends it.
    pub unmapped_by: &'a str,
}

/// A mapping that a command ends.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Unmapping<'a> {
    /// Its address.
    pub pointer: ParameterId<'a>,
    /// The memory object, if it is of one.
    pub memory: Option<ParameterId<'a>>,
}

/// How a command is ordered with the others of its queue, even if that runs them out of order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Fence {
    /// If it is given nothing to wait for, it waits for all earlier commands.
    Marker,
    /// The same, and all later commands wait for it.
    Barrier,
}

/// When a call returns only after its work is complete.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Blocking<'a> {
    /// It need not ever.
    #[default]
    Never,
    /// In every call.
    Always,
    /// The driver may make the call wait, and its return says nothing of any command.
    Maybe,
    /// If a flag is true.
    #[non_exhaustive]
    If {
        /// The flag.
        flag: ParameterId<'a>,
    },
    /// If it is given no callback.
    #[non_exhaustive]
    Without {
        /// The callback.
        callback: ParameterId<'a>,
    },
}

/// A part of some memory.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Range<'a> {
    /// A memory object, an address, or an array of either.
    pub memory: ParameterId<'a>,
    /// Which part of it.
    pub extent: Extent<'a>,
}

/// Which part of some memory a command uses.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Extent<'a> {
    /// Any of it.
    Whole,
    /// The parameter is a kernel or a command buffer, and the memory is that of its arguments or its commands.
    Indirect,
    /// A run of bytes.
    #[non_exhaustive]
    Bytes {
        /// Where it starts, if not at the start.
        offset: Option<ParameterId<'a>>,
        /// Its length.
        size: ParameterId<'a>,
    },
    /// A run of bytes from each address of an array.
    #[non_exhaustive]
    Each {
        /// Their lengths.
        sizes: ParameterId<'a>,
        /// Whether a length of zero, or no array, stands for the whole allocation that has the address.
        zero_is_whole: bool,
    },
    /// A rectangle of bytes.
    #[non_exhaustive]
    Rectangle {
        /// Its offset.
        origin: ParameterId<'a>,
        /// Its size and its pitches.
        layout: Layout<'a>,
    },
    /// A region of an image.
    #[non_exhaustive]
    Pixels {
        /// Its offset, in pixels.
        origin: ParameterId<'a>,
        /// Its size, in pixels.
        region: ParameterId<'a>,
    },
    /// Host memory for a region of an image.
    #[non_exhaustive]
    HostPixels {
        /// The image, whose format gives the size of a pixel.
        image: ParameterId<'a>,
        /// The region's size and the pitches.
        layout: Layout<'a>,
    },
    /// The part of a buffer that holds a region of an image without gaps.
    #[non_exhaustive]
    PackedPixels {
        /// The image, whose format gives the size of a pixel.
        image: ParameterId<'a>,
        /// Where it starts, in bytes.
        offset: ParameterId<'a>,
        /// Its size, in pixels.
        region: ParameterId<'a>,
    },
}
