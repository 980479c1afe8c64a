//! The types of handle: how their references are counted, and where their objects belong.

use super::references::ConstantId;

/// A type of handle.
#[derive(Clone, Debug, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Handle<'a> {
    /// Its C type.
    #[serde(skip)]
    pub name: &'a str,
    /// The command that adds a reference to an object.
    pub retain: Option<&'a str>,
    /// The command that gives one up.
    pub release: Option<&'a str>,
    /// Why it has neither.
    pub uncounted: Option<&'a str>,
    /// The type of the object to which each of its objects belongs.
    pub parent: Option<&'a str>,
    /// Whether several threads may use an object at once in the ordinary way. The effects of a command say
    /// whether it needs an object to itself.
    pub thread_safe: bool,
    /// What gives the driver's count of an object's references. That may include the driver's own.
    pub count_query: Option<InfoQuery<'a>>,
    /// What gives an object's size in bytes, as a `size_t`.
    pub size_query: Option<InfoQuery<'a>>,
    /// What gives an object's name, as text.
    pub name_query: Option<InfoQuery<'a>>,
    /// Whether the overlay describes it. If not, nothing is known of its references.
    pub is_stated: bool,
}

/// A query that takes nothing but an object and a key.
#[derive(Clone, Copy, Debug, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct InfoQuery<'a> {
    /// The command to call.
    pub command: &'a str,
    /// The key to ask for.
    pub key: ConstantId<'a>,
}
