//! How the answer to a query is read, and how the value of a property is written.

use crate::{
    Interface, Model, Property, Query,
    c::{Primitive, StringResult, Type},
};
use serde::Serialize;

/// How the bytes that a query returns are to be read.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Answer<'a> {
    /// A `cl_bool`.
    Boolean,
    /// Characters, up to a NUL.
    Text,
    /// Pointers to C strings that the driver owns.
    Texts,
    /// Pointers that the caller supplies, to buffers of the sizes that [`Query::sizes`] answers.
    Buffers,
    /// One value of this type.
    One(&'a Type),
    /// Any number of them.
    Many(&'a Type),
}

/// How a value becomes a word of a property list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Encoding {
    /// A `cl_bool`.
    Boolean,
    /// A number, converted as by a cast.
    Integer,
    /// The bits of a `float`, in the low half.
    Float,
    /// The address that a handle is.
    Handle,
    /// The address of data.
    Pointer,
    /// The address of a function.
    Callback,
}

impl Model {
    /// What the reply to `query` is, or why its entry makes no sense.
    pub fn answer<'a>(&self, query: &'a Query) -> StringResult<Answer<'a>> {
        let points_to =
            |ty: &Type, name| ty.pointee().is_some_and(|(to, _)| to.name() == Some(name));
        match (&query.result, &query.sizes) {
            (Type::Array(element, None), Some(_)) if points_to(element, "unsigned char") => {
                Ok(Answer::Buffers)
            }
            (_, Some(_)) => Err("`sizes` goes with the result `unsigned char *[]`".into()),
            (Type::Array(element, None), _) if element.name() == Some("char") => Ok(Answer::Text),
            (Type::Array(element, None), _) if points_to(element, "char") => Ok(Answer::Texts),
            (Type::Array(element, None), _) => Ok(Answer::Many(element)),
            (ty, _) if self.is_bool(ty) => Ok(Answer::Boolean),
            (ty, _) => Ok(Answer::One(ty)),
        }
    }

    /// The core versions and extensions that bring a query. A core constant that an extension's own
    /// command takes as a key belongs with that command.
    pub fn query_owners(&self, query: &Query) -> Vec<&Interface> {
        let owners =
            |name: &str| self.requirements(name).map(|(owner, _)| owner).collect::<Vec<_>>();
        let (of_key, of_object) = (owners(&query.key), owners(&query.key_type));
        if self.is_core(&query.key) && !self.is_core(&query.key_type) && !of_object.is_empty() {
            of_object
        } else {
            of_key
        }
    }

    /// How the value of `property` is written, or why it cannot be.
    pub fn encoding(&self, property: &Property) -> StringResult<Encoding> {
        let (registry, ty) = (self.registry(), &property.value);
        match registry.primitive_of(ty) {
            _ if self.is_bool(ty) => Ok(Encoding::Boolean),
            Some(Primitive::Float) => Ok(Encoding::Float),
            Some(primitive) if primitive.is_integer() => Ok(Encoding::Integer),
            _ if registry.native(ty).is_some() => Ok(Encoding::Integer),
            _ if self.is_handle(ty) => Ok(Encoding::Handle),
            _ if self.is_callback(ty) => Ok(Encoding::Callback),
            _ if registry.underlying(ty).pointee().is_some() => Ok(Encoding::Pointer),
            _ => Err(format!("`{ty}` does not fit a word")),
        }
    }
}
