//! The part of C that the registry is written in: declarations and constant expressions.

mod declarator;
mod define;
mod eval;
mod expr;
mod lexer;
mod types;

pub(crate) use declarator::{parse_members, parse_typedef};
pub(crate) use define::parse_define;
pub use eval::{Scope, Value};
pub use expr::{Expr, Operator};
pub use lexer::is_identifier;
pub use types::{Declaration, Member, Primitive, Signature, Type};

/// A parser's result; the error is the cause, for the caller to place.
pub type Parsed<T> = Result<T, String>;
