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
    /// Whether neither the registry nor the overlay gives it a type, so that it has the type of its literal.
    pub is_untyped: bool,
    /// Its values for 32-bit and 64-bit pointers in the literal's own type, which C uses in other constants'
    /// expressions.
    pub(crate) natural: [Value; 2],
}
