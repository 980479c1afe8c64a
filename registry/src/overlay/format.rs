//! The entries of an overlay file. docs/overlay.md is their manual.

use serde::{Deserialize, Deserializer, de};
use std::{collections::BTreeMap, fmt, marker::PhantomData};
use toml::Spanned;

pub(super) type Table<T> = BTreeMap<Spanned<String>, T>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct File {
    pub format: Option<Spanned<u32>>,
    pub retaining_flags: Vec<Spanned<String>>,
    pub words: Table<String>,
    pub types: Table<String>,
    pub vectors: Table<Vec<u32>>,
    pub constants: Table<Vec<Spanned<String>>>,
    pub former_names: Table<String>,
    pub deprecated: Table<Deprecated>,
    pub extensions: Table<Extension>,
    pub commands: Table<Command>,
    pub query_prefixes: Table<String>,
    pub queries: Table<Table<Short<Query>>>,
    pub lists: Table<List>,
    pub properties: Table<Table<Short<Property>>>,
}

/// Facts about an extension as a whole.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Extension {
    /// The address of its specification.
    pub reference: Option<String>,
    /// The name under which drivers list it, if that is not its own.
    pub advertised_as: Option<String>,
    /// Whether the loader or a layer serves it, so that no platform lists it.
    pub in_library: bool,
}

/// How a command is wrapped.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Command {
    /// Why it has no wrapper.
    pub raw: Option<String>,
    /// The wrapper's name, where the derived one will not do.
    pub name: Option<String>,
    /// What its result means, where the type does not say.
    pub returns: Option<Returns>,
    /// What the caller must ensure beyond what the roles imply.
    pub safety: Option<String>,
    /// The roles of the parameters that no convention covers.
    pub params: BTreeMap<String, Role>,
}

/// The meaning of a command's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Returns {
    /// A pointer that is null on failure.
    Allocation,
    /// A pointer that may be null.
    Address,
    /// A handle that can be valid although the status is an error.
    AlsoOnFailure,
}

/// What a parameter is for. Text fields name other parameters of the command unless they say otherwise.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Role {
    /// A handle that may be null.
    Optional {},
    /// Always the same value.
    Constant {
        /// The name of a constant.
        value: String,
    },
    /// A pointer to one value that the driver reads.
    Reference {
        /// The C type behind a `void *`.
        #[serde(default)]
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
        #[serde(default)]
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
        #[serde(default)]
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
        #[serde(default)]
        size: Option<String>,
        /// The number of bytes, if no parameter gives it.
        #[serde(default)]
        length: Option<usize>,
        /// The suffix of a second wrapper that passes a size and a null pointer.
        #[serde(default)]
        null_form: Option<String>,
    },
    /// Host memory that the driver reads or, through a pointer without `const`, writes.
    Bytes {
        /// Its size in bytes.
        size: String,
        /// The flag without which the driver keeps the memory after the call.
        #[serde(default)]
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
        #[serde(default)]
        user_data: Option<String>,
        /// Whether it may be null.
        #[serde(default)]
        optional: bool,
    },
    /// A pointer that is passed on as it is. The command's `safety` says what it must point to.
    Pointer {
        /// Whether it may be null.
        #[serde(default)]
        optional: bool,
    },
}

/// A released name that the registry no longer has, or no longer has in the same extension.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Deprecated {
    /// What took its place.
    pub replacement: Option<String>,
    pub(crate) declaration: Option<String>,
    pub(crate) owners: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Query {
    pub result: String,
    pub input: Option<String>,
    pub sizes: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct List {
    pub words: Vec<String>,
    #[serde(default)]
    pub prefix: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Property {
    pub value: String,
    pub end: Option<String>,
    #[serde(default)]
    pub required: bool,
    #[serde(default)]
    pub constructors: BTreeMap<String, String>,
}

impl From<&str> for Query {
    fn from(result: &str) -> Self {
        Self { result: result.to_owned(), ..Self::default() }
    }
}

impl From<&str> for Property {
    fn from(value: &str) -> Self {
        Self { value: value.to_owned(), ..Self::default() }
    }
}

/// A table that may be written as just its type. Unlike an untagged enum, it keeps serde's
/// message about a mistyped field.
pub(super) struct Short<T>(pub T);

impl<'de, T: Deserialize<'de> + for<'a> From<&'a str>> Deserialize<'de> for Short<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ShortVisitor(PhantomData))
    }
}

struct ShortVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + for<'a> From<&'a str>> de::Visitor<'de> for ShortVisitor<T> {
    type Value = Short<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a C type or a table")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Short<T>, E> {
        Ok(Short(text.into()))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Short<T>, A::Error> {
        T::deserialize(de::value::MapAccessDeserializer::new(map)).map(Short)
    }
}
