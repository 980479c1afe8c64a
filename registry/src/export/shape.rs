//! C types, as text and taken apart.

use crate::{
    Model,
    c::{Native, Primitive, Type},
};
use serde::Serialize;

/// A C type.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Typed {
    /// As C writes it.
    #[serde(rename = "type")]
    text: String,
    shape: TypeTree,
}

/// A C type, taken apart.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Shape"))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum TypeTree {
    /// An entry of `types` or of `structs`.
    Named {
        name: String,
    },
    Void,
    /// A character of text.
    Char,
    /// C's own `bool`.
    Bool,
    Integer {
        bits: u32,
        signed: bool,
    },
    /// An integer that is as wide as a pointer.
    Size {
        signed: bool,
    },
    /// C's `long`, whose width depends on the system.
    Long {
        signed: bool,
    },
    Float {
        bits: u32,
    },
    Pointer {
        to: Box<TypeTree>,
        /// Whether what it points to is `const`.
        read_only: bool,
    },
    Array {
        of: Box<TypeTree>,
        /// Null in a query whose reply has any number of elements.
        length: Option<usize>,
    },
    /// It has the system's calling convention.
    Function {
        result: Box<TypeTree>,
        parameters: Vec<TypeTree>,
    },
}

impl Typed {
    pub fn new(model: &Model, ty: &Type) -> Self {
        Self { text: ty.to_string(), shape: TypeTree::new(model, ty) }
    }
}

impl TypeTree {
    fn new(model: &Model, ty: &Type) -> Self {
        let of = |ty| Box::new(Self::new(model, ty));
        match ty {
            Type::Named(name) => Self::named(name),
            Type::Pointer { to, read_only } => Self::Pointer { to: of(to), read_only: *read_only },
            Type::Array(element, length) => {
                Self::Array { of: of(element), length: model.array_length(length.as_ref()).ok() }
            }
            Type::Function(signature) => Self::Function {
                result: of(&signature.result),
                parameters: signature
                    .params
                    .iter()
                    .map(|param| Self::new(model, &param.ty))
                    .collect(),
            },
        }
    }

    fn named(name: &str) -> Self {
        match (Primitive::named(name), Native::named(name)) {
            (Some(Primitive::Void), _) => Self::Void,
            (Some(Primitive::Char), _) => Self::Char,
            (Some(Primitive::Int { bits, signed }), _) => Self::Integer { bits, signed },
            (Some(Primitive::Size { signed }), _) => Self::Size { signed },
            (Some(Primitive::Float), _) => Self::Float { bits: 32 },
            (Some(Primitive::Double), _) => Self::Float { bits: 64 },
            (None, Some(Native::Bool)) => Self::Bool,
            (None, Some(long)) => Self::Long { signed: long == Native::Long },
            (None, None) => Self::Named { name: name.to_owned() },
        }
    }
}
