//! What each command takes and gives, for a layer that treats all commands alike.
//!
//! [`Layer::around`](crate::layer::Layer::around) gets a [`Command`] with each call. A number that refers to a
//! parameter is its position.

pub use super::{
    calls::{Argument, Call, Callback, Called, Direction, Duty, Given, Implied, Null, Purpose},
    effects::{
        Allocation, Blocking, Effects, Extent, Fence, Freeing, Handle, InfoQuery, Layout, Mapping,
        Range, ReturnedHandle, Unmapping,
    },
    rules::{Demand, Rule},
};

use super::{names::Name, walk};

/// A function of OpenCL.
#[derive(Debug)]
#[non_exhaustive]
pub struct Command {
    /// Its C name.
    pub name: &'static str,
    /// The extensions that have it, as drivers list them.
    pub extensions: &'static [&'static str],
    /// The first core version that has it, as its major and its minor number.
    pub version: Option<(u32, u32)>,
    /// Its position in `cl_icd_dispatch`.
    pub slot: Option<usize>,
    /// In C's order.
    pub parameters: &'static [Parameter],
    /// What it returns.
    pub result: Outcome,
    /// The usual way to call it, and then any others. There is none if its parameters have no roles.
    pub calls: &'static [Call],
    /// What it does to objects, to memory and to the order of commands.
    pub effects: &'static Effects,
    /// Error conditions of a common shape, beyond those that its roles and its effects imply.
    pub rules: &'static [Rule],
}

impl Command {
    /// Every command that a layer sees.
    pub fn all() -> &'static [Self] {
        &crate::layer::commands::COMMANDS
    }
}

/// The result of a command.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// There is none.
    Nothing,
    /// A status.
    Status,
    /// Any other value. If that is a counted handle, the caller has one reference to it.
    Value(&'static Shape),
}

/// A parameter of a command.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// Its C name.
    pub name: &'static str,
    /// What it is for.
    pub role: Role,
    /// That of its value, or else of each element that it points to.
    pub shape: &'static Shape,
    /// The failures by which a driver shows that it has read what the parameter points to.
    pub read_on_failure: &'static [i32],
    /// The role holds only while another parameter has this value.
    pub only_if: Option<(usize, u64)>,
    /// The references that the caller gains to each counted handle in it, if the call succeeds.
    pub references: i8,
}

pub(crate) const fn parameter(name: &'static str, role: Role, shape: &'static Shape) -> Parameter {
    Parameter { name, role, shape, read_on_failure: &[], only_if: None, references: 0 }
}

/// What a parameter is for. Any pointer may be null.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Role {
    /// A number, a handle, or a pointer to something that only the driver should touch.
    Value,
    /// Where the driver writes the status.
    Status,
    /// Elements that the driver reads.
    Input(Length),
    /// Elements that the driver writes.
    Output(Length),
    /// Bytes that the driver copies, of which this parameter has the number.
    Data(usize),
    /// A C string.
    Text,
    /// An array of strings.
    #[non_exhaustive]
    Texts {
        /// The parameter with their number.
        count: usize,
        /// The array of their lengths. A string without one, or with zero, ends at a NUL.
        lengths: Option<usize>,
    },
    /// A property list, with the keys that it can have.
    Properties(&'static [Property]),
    /// An array that the driver fills with as many items as it has.
    #[non_exhaustive]
    List {
        /// The parameter with its room, in elements.
        room: usize,
        /// Where the driver writes how many it has.
        count_ret: usize,
    },
    /// Memory that the driver fills with a value whose size it reports.
    #[non_exhaustive]
    Reply {
        /// The parameter with its room, in bytes.
        room: usize,
        /// Where the driver writes the value's size.
        size_ret: usize,
        /// The parameter with the key, in a query.
        key: Option<usize>,
        /// What the known keys answer.
        answers: &'static [Answer],
    },
    /// The elements that a query takes.
    #[non_exhaustive]
    QueryInput {
        /// The parameter with their size in bytes.
        size: usize,
        /// The parameter with the key.
        key: usize,
        /// The keys that read them.
        keys: &'static [u64],
    },
}

/// How many elements a pointer has.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Length {
    /// One, which is no array.
    One,
    /// This many.
    Fixed(usize),
    /// As many as this parameter says.
    Counted(usize),
}

/// A key of a property list.
#[derive(Debug)]
#[non_exhaustive]
pub struct Property {
    /// Its value.
    pub key: u64,
    /// Its C name.
    pub name: &'static str,
    /// That of its value, which is widened to a word of the list.
    pub shape: &'static Shape,
    /// Whether every list must have it.
    pub is_required: bool,
    /// The word that ends its nested list, if it has one.
    pub end: Option<i64>,
}

impl Property {
    /// Walks the `words` of a list that can have these `keys`, and gives each key with its value: one word, or a
    /// nested list without its terminator. It takes any other key to have one word.
    pub fn entries<'a>(
        keys: &'a [Self],
        words: &'a [u64],
    ) -> impl Iterator<Item = (u64, &'a [u64])> {
        let nested_end = |key| Some(keys.iter().find(|known| known.key == key)?.end? as u64);
        walk::entries(|at| words.get(at).copied(), nested_end)
            .map(|entry| (entry.key, &words[entry.values]))
    }
}

/// A key of a query.
#[derive(Debug)]
#[non_exhaustive]
pub struct Answer {
    /// Its value.
    pub key: u64,
    /// That of the reply, or of each of its elements.
    pub shape: &'static Shape,
    /// Whether the reply has any number of elements.
    pub is_array: bool,
    /// Whether the caller has a reference to each handle in the reply.
    pub is_owned: bool,
    /// If the reply is a property list, the keys that it can have.
    pub properties: Option<&'static [Property]>,
}

pub(crate) const fn answer(key: u64, shape: &'static Shape) -> Answer {
    Answer { key, shape, is_array: false, is_owned: false, properties: None }
}

/// A C type.
#[derive(Debug)]
#[non_exhaustive]
pub struct Shape {
    /// In bytes.
    pub size: usize,
    /// What its bytes mean.
    pub kind: Kind,
}

impl Shape {
    pub(crate) const fn of<T>(kind: Kind) -> Self {
        Self { size: size_of::<T>(), kind }
    }
}

/// What the bytes of a type mean.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Kind {
    /// An integer that cannot be negative.
    Unsigned,
    /// An integer that can.
    Signed,
    /// An integer whose values have names.
    Named(fn(u64) -> Name),
    /// A `cl_version`.
    Version,
    /// A `float` or a `double`.
    Real,
    /// A `char`. An array of them is text, which ends at a NUL.
    Character,
    /// A pointer, or a handle whose references are not counted.
    Address,
    /// A handle of this type, whose references are counted.
    Counted(&'static str),
    /// Elements of this shape.
    Array(&'static Shape),
    /// Members, each with its name and its offset.
    Struct(&'static [(&'static str, usize, &'static Shape)]),
    /// Anything else, such as a union.
    Bytes,
}
