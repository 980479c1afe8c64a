//! The keys of queries and of property lists, each with the type of its value.

use crate::{Location, c::Type};

/// A key of a `clGet*Info` command.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Query {
    /// The constant.
    pub key: String,
    /// The type of the command's `param_name`, which stands for the kind of object.
    pub key_type: String,
    /// The start of the key's name that bindings may leave out.
    pub(crate) prefix: String,
    /// The type of the answer.
    pub result: Type,
    /// The type of its argument, if it takes one.
    pub input: Option<Type>,
    /// The key that gives the sizes of the buffers that the caller must supply.
    pub sizes: Option<String>,
    /// Whether the answer may have no bytes although its type has a size.
    pub may_be_empty: bool,
    /// Whether the caller owns a reference to each handle in the answer, if the overlay says.
    pub is_owned: Option<bool>,
    /// If the answer is a property list, the C type of that list's elements.
    pub property_list: Option<String>,
    /// Where the overlay describes it.
    pub location: Location,
}

/// A kind of property list, such as that of contexts: keys and values in an array that ends with zero.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PropertyList {
    /// Its name in the overlay.
    pub name: String,
    /// The C types of its elements in one command or another. There is at least one, and all are typedefs of the same
    /// integer.
    pub words: Vec<String>,
    /// The start of its keys' names that bindings may leave out.
    pub(crate) prefix: String,
    /// Its keys.
    pub keys: Vec<Property>,
    /// Where the overlay describes it.
    pub location: Location,
}

/// A key of a property list.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Property {
    /// The constant.
    pub key: String,
    /// The type of its value, or of one element of its nested list.
    pub value: Type,
    /// The constant that ends its nested list, if it has one.
    pub end: Option<String>,
    /// Whether every list must have it.
    pub required: bool,
    /// Names for functions that start a list with this key, each with the constant that it gives as the value.
    pub(crate) constructors: Vec<(String, String)>,
    /// Where the overlay describes it.
    pub location: Location,
}
