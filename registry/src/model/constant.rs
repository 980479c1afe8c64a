//! A constant with its type and its value.

use crate::c::Value;

/// A constant, evaluated and typed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Constant {
    /// The C name of its type.
    pub type_name: String,
    /// Its value in that type, where pointers have 64 bits.
    pub value: Value,
    /// Its value in that type, where pointers have 32 bits.
    pub value_32: Value,
    /// Whether it is a status that commands return.
    pub is_status: bool,
    /// Whether neither the registry nor the overlay gives a type, so that it has its literal's.
    pub is_untyped: bool,
    /// The values that C computes with, which keep the literal's type.
    pub(crate) natural: [Value; 2],
}
