//! What each command takes, gives and does, for a layer that treats all commands alike.
//!
//! [`Layer::around`](crate::layer::Layer::around) gets a [`Command`] with each call. Its facts have the same types as
//! in the generator's model and its export.

pub use super::{calling::*, effects::*, handles::*, references::*, role::*, rules::*};

use super::{names::Name, property_walk};
use crate::layer::commands::{COMMANDS, HANDLES};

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
    /// Whether its parameters have roles. If not, each is a [`Role::Value`].
    pub has_roles: bool,
    /// The parameters of its usual call, in C's order.
    pub parameters: &'static [Parameter],
    /// What its result means.
    pub outcome: Outcome<'static>,
    /// The type of a result that is no status.
    pub result: Option<&'static Shape>,
    /// What the caller must ensure beyond what the parameters imply.
    pub duties: &'static [Duty<'static>],
    /// What a caller should know, and that is no duty.
    pub notes: &'static [&'static str],
    /// How the driver uses its callback, if that is known.
    pub callback: Option<Callback>,
    /// The other legal ways to call it.
    pub variants: &'static [Variant],
    /// What it does to objects, to memory and to the order of commands.
    pub effects: &'static Effects<'static>,
    /// Error conditions of a common shape, beyond those that its roles and its effects imply.
    pub rules: &'static [Rule<'static>],
}

impl Command {
    /// Every command that a layer sees.
    pub fn all() -> &'static [Self] {
        &COMMANDS
    }

    /// The parameters of each legal way to call it, from the usual one on.
    #[inline]
    pub fn calls(&self) -> impl Iterator<Item = &'static [Parameter]> + use<> {
        [self.parameters].into_iter().chain(self.variants.iter().map(|variant| variant.parameters))
    }
}

impl Handle<'static> {
    /// The type of handle with this C name.
    #[inline]
    pub fn named(name: &str) -> Option<&'static Self> {
        HANDLES.iter().copied().find(|handle| handle.name == name)
    }
}

/// A legal way to call a command, other than the usual one.
#[derive(Debug)]
#[non_exhaustive]
pub struct Variant {
    /// The name that tells it from the command's other variants.
    pub name: &'static str,
    /// Its parameters, in C's order.
    pub parameters: &'static [Parameter],
    /// What the caller must ensure beyond what the parameters imply.
    pub duties: &'static [Duty<'static>],
    /// What a caller should know, and that is no duty.
    pub notes: &'static [&'static str],
}

/// How a driver uses the callback that a command takes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Callback {
    /// The parameter that takes the function.
    pub parameter: ParameterId<'static>,
    /// What each of the function's own parameters is given.
    pub given: &'static [Given<'static>],
    /// How often it is called, and until when.
    pub called: Called,
    /// If it is called until the new object ends, the command that sets a callback for that end.
    pub destructor: Option<&'static str>,
}

/// A parameter of a command. A program may pass null for any pointer.
#[derive(Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// Its C name.
    pub name: &'static str,
    /// Its type, as C writes it.
    pub c_type: &'static str,
    /// What it is for.
    pub role: Role<'static>,
    /// The type of its value or, if it is followed, of each element that it points to.
    pub shape: &'static Shape,
    /// Whether a layer may read what it points to. It may not if only the driver should, or if a call may ignore it.
    pub is_followed: bool,
    /// It may be followed only while the parameter at this position has one of these values.
    pub only_if: Option<(usize, &'static [u64])>,
    /// Whether the caller or the driver writes what it points to.
    pub direction: Direction,
    /// Whether null is legal for it in some call.
    pub is_nullable: bool,
    /// What the caller must ensure of it.
    pub implied: Option<Implied<'static>>,
    /// The type of the handle that it is, or of those that it points to.
    pub handle: Option<&'static Handle<'static>>,
    /// If it is the reply to a query, what the known keys answer.
    pub answers: &'static [Answer],
    /// If it is a property list, the keys that it can have.
    pub properties: &'static [Property],
    /// It is ignored if one of these commands has made the object in the first parameter.
    pub ignored_if_made_by: &'static [&'static str],
    /// The status for a wrong argument, where that is not `CL_INVALID_VALUE`.
    pub if_invalid: Option<i32>,
    /// The status for an argument that has no elements, or lacks a required key, where that is not `CL_INVALID_VALUE`.
    pub if_empty: Option<i32>,
    /// The status for a handle of its type that is not valid, unless it has a status of its own.
    pub if_invalid_handle: Option<i32>,
}

/// A parameter with no further facts.
pub(crate) const fn parameter(
    name: &'static str,
    c_type: &'static str,
    role: Role<'static>,
    shape: &'static Shape,
) -> Parameter {
    Parameter {
        name,
        c_type,
        role,
        shape,
        is_followed: false,
        only_if: None,
        direction: Direction::In,
        is_nullable: false,
        implied: None,
        handle: None,
        answers: &[],
        properties: &[],
        ignored_if_made_by: &[],
        if_invalid: None,
        if_empty: None,
        if_invalid_handle: None,
    }
}

pub(crate) const fn at(position: usize, name: &'static str) -> ParameterId<'static> {
    ParameterId { position, name }
}

pub(crate) const fn constant(value: i64, name: &'static str) -> ConstantId<'static> {
    ConstantId { value, name }
}

/// A key of a property list.
#[derive(Debug)]
#[non_exhaustive]
pub struct Property {
    /// Its value.
    pub key: u64,
    /// Its C name.
    pub name: &'static str,
    /// The type of its value, which is widened to a word of the list.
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
        property_walk::entries(|at| words.get(at).copied(), nested_end)
            .map(|entry| (entry.key, &words[entry.values]))
    }
}

/// A key of a query, with the type of its reply.
#[derive(Debug)]
#[non_exhaustive]
pub struct Answer {
    /// Its value.
    pub key: u64,
    /// The type of the reply, or of each of its elements.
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

/// A C type, as far as a layer needs it to read a value: its size, and what its bytes mean.
#[derive(Debug)]
#[non_exhaustive]
pub struct Shape {
    /// Its size in bytes.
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
    /// An integer that can be negative.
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
