//! The part of C that the registry is written in: declarations and constant expressions.

mod declarator;
mod define;
mod definition;
mod eval;
mod expr;
mod lexer;
mod primitive;
mod specifier;
mod types;
mod value;

pub(crate) use define::parse_define;
pub(crate) use definition::{DefinitionParser, InnerDeclarations};
pub use eval::Scope;
pub use expr::{Expr, Operator};
pub(crate) use lexer::check_name;
pub use lexer::{StringResult, is_identifier};
pub(crate) use primitive::is_builtin;
pub use primitive::{Native, Primitive};
pub use types::{Declaration, Member, Signature, Type};
pub use value::Value;
