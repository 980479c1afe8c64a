//! What a parameter is for, once that has been fitted to its C type.

use super::{list::List, references::ParameterId};

/// What a parameter is for.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Role<'a> {
    /// A number or a struct.
    Value,
    /// A `cl_bool`.
    Boolean,
    /// The flags that say what becomes of the host memory of a new object.
    MemoryFlags,
    /// A handle of OpenCL.
    #[non_exhaustive]
    Handle {
        /// What null means.
        null: Null,
    },
    /// A handle of another API.
    ForeignHandle,
    /// A pointer that is passed on as it is. The command's duties say what it must point to.
    #[non_exhaustive]
    Pointer {
        /// Whether it may be null.
        #[serde(skip)]
        nullable: bool,
    },
    /// Always the same value.
    #[non_exhaustive]
    Constant {
        /// Its name.
        constant: &'a str,
    },
    /// Always null, or zero.
    Zero,
    /// A pointer to one value that the driver reads.
    #[non_exhaustive]
    Reference {
        /// Whether it may be null.
        #[serde(skip)]
        nullable: bool,
    },
    /// A pointer to one value that the driver writes.
    #[non_exhaustive]
    Out {
        /// Whether the caller chooses to ask for it.
        optional: bool,
    },
    /// An array of fixed length that the driver reads.
    #[non_exhaustive]
    Array {
        /// The number of elements.
        #[serde(skip)]
        length: usize,
        /// The most that the driver reads, if that can be more; the rest are zeros.
        max_length: Option<usize>,
        /// Whether it may be null.
        #[serde(skip)]
        nullable: bool,
    },
    /// An array with a count.
    #[non_exhaustive]
    Slice {
        /// The number of elements, which several arrays may share.
        #[serde(skip)]
        count: ParameterId<'a>,
        /// Whether it may be null although the count is not zero.
        optional: bool,
        /// Whether the driver fills it.
        written: bool,
    },
    /// The number of elements of some arrays.
    #[non_exhaustive]
    Count {
        /// The arrays, of which the first is not optional.
        of: List<'a, ParameterId<'a>>,
        /// Whether they need an element.
        nonzero: bool,
    },
    /// The bytes of another parameter.
    #[non_exhaustive]
    Size {
        /// That parameter.
        of: ParameterId<'a>,
    },
    /// An array that the driver fills with as many items as it has.
    #[non_exhaustive]
    List {
        /// The room, in elements.
        #[serde(skip)]
        count: ParameterId<'a>,
        /// Where the driver writes how many it has.
        count_ret: ParameterId<'a>,
    },
    /// Memory that the driver fills with a value whose size it reports.
    #[non_exhaustive]
    Reply {
        /// The room, in bytes.
        #[serde(skip)]
        count: ParameterId<'a>,
        /// Where the driver writes the value's size.
        count_ret: ParameterId<'a>,
        /// The key that chooses the value, in a query.
        key: Option<ParameterId<'a>>,
    },
    /// The room in a list or a reply.
    #[non_exhaustive]
    Capacity {
        /// The list or the reply.
        of: ParameterId<'a>,
    },
    /// Where the driver writes the size of a list or a reply.
    #[non_exhaustive]
    CountRet {
        /// The list or the reply.
        of: ParameterId<'a>,
    },
    /// The key of a query.
    #[non_exhaustive]
    Key {
        /// Its C type, which stands for the kind of object.
        key_type: &'a str,
    },
    /// The argument of a query.
    #[non_exhaustive]
    Input {
        /// Its size in bytes.
        #[serde(skip)]
        count: ParameterId<'a>,
    },
    /// A C string.
    #[non_exhaustive]
    String {
        /// Whether it may be null.
        #[serde(skip)]
        nullable: bool,
    },
    /// An array of C strings.
    #[non_exhaustive]
    Strings {
        /// Their number.
        #[serde(skip)]
        count: ParameterId<'a>,
    },
    /// An array of byte strings.
    #[non_exhaustive]
    Buffers {
        /// Their number.
        #[serde(skip)]
        count: ParameterId<'a>,
        /// The array of their sizes.
        lengths: ParameterId<'a>,
    },
    /// The sizes of some byte strings.
    #[non_exhaustive]
    Lengths {
        /// Their number.
        #[serde(skip)]
        count: ParameterId<'a>,
        /// The byte strings.
        of: ParameterId<'a>,
    },
    /// An array of pointers into another parameter's bytes.
    #[non_exhaustive]
    Offsets {
        /// Their number.
        #[serde(skip)]
        count: ParameterId<'a>,
        /// The bytes.
        into: ParameterId<'a>,
    },
    /// Plain data that the driver copies during the call.
    #[non_exhaustive]
    Data {
        /// Its size in bytes.
        #[serde(skip)]
        count: ParameterId<'a>,
        /// Whether a size may go with a null pointer.
        #[serde(skip)]
        nullable: bool,
    },
    /// Plain data of one of a few sizes, of which a driver may read the largest.
    #[non_exhaustive]
    FixedData {
        /// The sizes in bytes, in rising order.
        sizes: List<'a, usize>,
    },
    /// Host memory that the driver reads or writes.
    #[non_exhaustive]
    Bytes {
        /// Its size in bytes.
        #[serde(skip)]
        count: ParameterId<'a>,
        /// The flag that makes the call block; if it is false, the driver keeps the memory. Without such a flag
        /// it never does.
        blocking: Option<ParameterId<'a>>,
    },
    /// Host memory of which a rectangular part is transferred.
    #[non_exhaustive]
    Rectangle {
        /// The offset of the part.
        origin: ParameterId<'a>,
        /// Its size and its pitches.
        layout: Layout<'a>,
        /// The flag without which the driver keeps it after the call.
        blocking: ParameterId<'a>,
    },
    /// Host memory for a region of an image.
    #[non_exhaustive]
    Pixels {
        /// The image.
        image: ParameterId<'a>,
        /// The command that describes an image.
        query: &'a str,
        /// The region's size and its pitches.
        layout: Layout<'a>,
        /// The flag without which the driver keeps it after the call.
        blocking: ParameterId<'a>,
    },
    /// The host memory of a new buffer, which the flags tell the driver to copy or to keep.
    #[non_exhaustive]
    HostBuffer {
        /// The memory flags.
        flags: ParameterId<'a>,
        /// The buffer's size in bytes.
        #[serde(skip)]
        count: ParameterId<'a>,
    },
    /// The same of a new image.
    #[non_exhaustive]
    HostImage {
        /// The memory flags.
        flags: ParameterId<'a>,
        /// The image format.
        format: ParameterId<'a>,
        /// What gives its size.
        dimensions: ImageShape<'a>,
    },
    /// The same of a new object whose size no parameter gives.
    #[non_exhaustive]
    HostPointer {
        /// The memory flags.
        flags: ParameterId<'a>,
    },
    /// A property list.
    #[non_exhaustive]
    Properties {
        /// The C type of the words of its kind of list.
        list: &'a str,
        /// Whether it needs an entry.
        nonempty: bool,
    },
    /// A function that the driver calls.
    #[non_exhaustive]
    Callback {
        /// The pointer that it is given.
        user_data: Option<ParameterId<'a>>,
        /// Whether it may be null.
        #[serde(skip)]
        nullable: bool,
    },
    /// The pointer that a callback is given.
    #[non_exhaustive]
    UserData {
        /// The callback.
        of: ParameterId<'a>,
    },
    /// Where the driver writes the call's status.
    Status,
}

impl<'a> Role<'a> {
    /// The parameter that says how many elements or bytes this one has.
    pub fn count(&self) -> Option<ParameterId<'a>> {
        match self {
            Self::Slice { count, .. }
            | Self::List { count, .. }
            | Self::Reply { count, .. }
            | Self::Input { count, .. }
            | Self::Strings { count, .. }
            | Self::Buffers { count, .. }
            | Self::Lengths { count, .. }
            | Self::Offsets { count, .. }
            | Self::Data { count, .. }
            | Self::Bytes { count, .. }
            | Self::HostBuffer { count, .. } => Some(*count),
            _ => None,
        }
    }
}

/// What a null handle means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Null {
    /// It is an error.
    Invalid,
    /// No object is given.
    Absent,
    /// The driver chooses one.
    DriversChoice,
}

/// The parameters that lay rows and slices out in host memory.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Layout<'a> {
    /// The width, the rows and the slices.
    pub region: ParameterId<'a>,
    /// The bytes from row to row, or zero if they are packed.
    pub row_pitch: ParameterId<'a>,
    /// The bytes from slice to slice, or zero if they are packed.
    pub slice_pitch: ParameterId<'a>,
}

/// The parameters that give the size of a new image.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ImageShape<'a> {
    /// An image of any type.
    Described {
        /// Its `cl_image_desc`.
        descriptor: ParameterId<'a>,
    },
    /// A 2D image.
    Flat {
        /// In pixels.
        width: ParameterId<'a>,
        /// In pixels.
        height: ParameterId<'a>,
        /// In bytes.
        row_pitch: ParameterId<'a>,
    },
    /// A 3D image.
    Solid {
        /// In pixels.
        width: ParameterId<'a>,
        /// In pixels.
        height: ParameterId<'a>,
        /// In pixels.
        depth: ParameterId<'a>,
        /// In bytes.
        row_pitch: ParameterId<'a>,
        /// In bytes.
        slice_pitch: ParameterId<'a>,
    },
}
