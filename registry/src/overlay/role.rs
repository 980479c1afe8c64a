//! The roles that an overlay gives to parameters.

use serde::Deserialize;

/// What a parameter is for, as the overlay writes it. Text fields name other parameters of the command unless they say
/// otherwise.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum RoleEntry {
    /// A handle that may be null.
    Optional {},
    /// A handle whose null value is passed on like any other.
    Nullable {},
    /// A handle of another API. The command's duties say what it must be.
    Foreign {},
    /// Always null, or zero.
    Zero {},
    /// An output that must be null, and that the specification keeps for later extensions.
    Reserved {},
    /// Always the same value.
    Constant {
        /// The name of a constant.
        value: String,
    },
    /// A pointer to one value that the driver reads.
    Reference {
        /// The C type behind a `void *`.
        element: Option<String>,
        /// Whether it may be null.
        #[serde(default)]
        optional: bool,
    },
    /// A pointer to one value that the driver writes.
    Out {
        /// Whether the caller chooses to ask for it.
        #[serde(default)]
        optional: bool,
    },
    /// An array of fixed length that the driver reads.
    Array {
        /// The number of elements.
        length: usize,
        /// The most that the driver reads, if that can be more.
        max_length: Option<usize>,
        /// Whether it may be null.
        #[serde(default)]
        optional: bool,
    },
    /// An array with a count.
    Slice {
        /// The number of elements, which several slices may share.
        count: String,
        /// The C type behind a `void *`.
        element: Option<String>,
        /// Whether it may be null although the count is not zero.
        #[serde(default)]
        optional: bool,
        /// Whether it needs an element.
        #[serde(default)]
        nonempty: bool,
        /// Whether the driver fills it.
        #[serde(default)]
        written: bool,
    },
    /// An array that the driver fills with as many items as it has.
    List {
        /// The room in the array.
        capacity: String,
        /// Where the driver writes the number of items.
        count: String,
    },
    /// A C string.
    String {
        /// Whether it may be null.
        #[serde(default)]
        optional: bool,
    },
    /// An array of C strings.
    Strings {
        /// The number of strings.
        count: String,
    },
    /// An array of byte strings.
    Buffers {
        /// The number of buffers.
        count: String,
        /// The array of their sizes.
        lengths: String,
    },
    /// An array of pointers into another parameter's bytes.
    Offsets {
        /// The number of pointers.
        count: String,
        /// The bytes that they point into.
        into: String,
    },
    /// Plain data that the driver copies during the call.
    Value {
        /// Its size in bytes.
        size: Option<String>,
        /// The number of bytes, if no parameter gives it.
        length: Option<usize>,
        /// The suffix of a second wrapper that passes a size and a null pointer.
        null_form: Option<String>,
    },
    /// Plain data of one of a few sizes, of which a driver may read the largest.
    PaddedValue {
        /// The sizes in bytes.
        lengths: Vec<usize>,
    },
    /// Host memory that the driver reads or, through a pointer without `const`, writes.
    Bytes {
        /// Its size in bytes.
        size: String,
        /// The flag without which the driver keeps the memory after the call.
        blocking: Option<String>,
    },
    /// Host memory of which a rectangular part is transferred.
    Rectangle {
        /// The offset of the part.
        origin: String,
        /// The size of the part.
        region: String,
        /// The bytes from row to row.
        row_pitch: String,
        /// The bytes from slice to slice.
        slice_pitch: String,
        /// The flag without which the driver keeps the memory after the call.
        blocking: String,
    },
    /// Host memory for a region of an image.
    Pixels {
        /// The image.
        image: String,
        /// The name of the command that describes an image.
        query: String,
        /// The size of the region.
        region: String,
        /// The bytes from row to row.
        row_pitch: String,
        /// The bytes from slice to slice.
        slice_pitch: String,
        /// The flag without which the driver keeps the memory after the call.
        blocking: String,
    },
    /// The host memory of a new buffer, which the flags tell the driver to copy or to keep.
    HostBuffer {
        /// The memory flags.
        flags: String,
        /// The size in bytes.
        size: String,
    },
    /// The host memory of a new image, which the flags tell the driver to copy or to keep.
    HostImage {
        /// The memory flags.
        flags: String,
        /// The image format.
        format: String,
        /// The image descriptor; or width, height and row pitch; or width, height, depth and both pitches.
        shape: Vec<String>,
    },
    /// The host memory of a new object whose size no parameter gives.
    HostPointer {
        /// The memory flags.
        flags: String,
    },
    /// Memory that the driver fills with a value whose size it reports.
    Reply {
        /// The room in bytes.
        size: String,
        /// Where the driver writes the value's size.
        size_ret: String,
    },
    /// The argument of a query.
    Input {
        /// Its size in bytes.
        size: String,
    },
    /// A property list.
    Properties {
        /// Whether it needs an entry.
        #[serde(default)]
        nonempty: bool,
    },
    /// A function that the driver calls.
    Callback {
        /// The pointer that it is given.
        user_data: Option<String>,
        /// Whether it may be null.
        #[serde(default)]
        optional: bool,
    },
    /// A pointer that is passed on as it is. The command's duties say what it must point to.
    Pointer {
        /// Whether it may be null.
        #[serde(default)]
        optional: bool,
    },
}
