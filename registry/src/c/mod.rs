//! The part of C that the registry is written in: declarations and constant expressions.

mod declarator;
mod define;
mod definition;
mod eval;
mod expr;
mod lexer;
mod types;

pub(crate) use define::parse_define;
pub(crate) use definition::{Further, Reader};
pub use eval::{Scope, Value};
pub use expr::{Expr, Operator};
pub(crate) use lexer::check_name;
pub use lexer::is_identifier;
pub use types::{Declaration, Member, Native, Primitive, Signature, Type, is_builtin};

/// A parser's result; the error is the cause, for the caller to place.
pub type Parsed<T> = Result<T, String>;
