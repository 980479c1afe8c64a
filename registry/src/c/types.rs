//! C types and declarations, and how they are printed as C.

use super::{Expr, is_builtin};
use std::fmt;

/// A C type.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// A primitive, a typedef or `struct tag`.
    Named(String),
    /// A pointer.
    Pointer {
        /// What it points to.
        to: Box<Type>,
        /// Whether that is `const`.
        read_only: bool,
    },
    /// An array, and its length if it has one.
    Array(Box<Type>, Option<Expr>),
    /// A function. A callback is a pointer to one.
    Function(Box<Signature>),
}

/// A function's parameters and result.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// The type that it returns.
    pub result: Type,
    /// Its parameters, with arrays and functions adjusted to pointers.
    pub params: Vec<Declaration>,
}

/// A name with its type.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    /// The name; empty where C allows none.
    pub name: String,
    /// The type.
    pub ty: Type,
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq)]
pub enum Member {
    /// An ordinary field.
    Field(Declaration),
    /// An anonymous union.
    Union(Vec<Declaration>),
}

impl Member {
    /// The fields that share this member's place.
    pub fn fields(&self) -> &[Declaration] {
        match self {
            Self::Field(field) => std::slice::from_ref(field),
            Self::Union(fields) => fields,
        }
    }
}

impl Type {
    /// The name, if it is a named type and not a pointer, an array or a function.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Named(name) => Some(name),
            _ => None,
        }
    }

    /// The name, if it is `struct tag` or `union tag`. C lets those be used without a definition.
    pub(crate) fn tag(&self) -> Option<&str> {
        self.name().filter(|name| name.starts_with("struct ") || name.starts_with("union "))
    }

    /// Whether it is `void`.
    pub fn is_void(&self) -> bool {
        self.name() == Some("void")
    }

    /// What a pointer points to, and whether that is `const`.
    pub fn pointee(&self) -> Option<(&Type, bool)> {
        match self {
            Self::Pointer { to, read_only } => Some((to, *read_only)),
            _ => None,
        }
    }

    /// Adds the names of the types and constants that it is built from, primitives aside.
    pub fn references<'a>(&'a self, names: &mut Vec<&'a str>) {
        match self {
            Self::Named(name) if is_builtin(name) => {}
            Self::Named(name) => names.push(name),
            Self::Pointer { to, .. } => to.references(names),
            Self::Array(element, length) => {
                element.references(names);
                length.iter().for_each(|length| length.references(names));
            }
            Self::Function(signature) => signature.references(names),
        }
    }

    /// Lets `change` replace the type, and then each that it is built from.
    pub(crate) fn rewrite(&mut self, change: &mut dyn FnMut(&mut Self)) {
        change(self);
        match self {
            Self::Named(_) => {}
            Self::Pointer { to: inner, .. } | Self::Array(inner, _) => inner.rewrite(change),
            Self::Function(signature) => {
                signature.params.iter_mut().for_each(|param| param.ty.rewrite(change));
                signature.result.rewrite(change);
            }
        }
    }

    /// The C declaration of `name` with this type.
    pub fn declare(&self, name: &str) -> String {
        self.spell(name.to_owned(), "")
    }

    fn spell(&self, inner: String, qualifier: &str) -> String {
        match self {
            Self::Named(name) => format!("{qualifier}{name} {inner}").trim_end().to_owned(),
            Self::Pointer { to, read_only } => {
                let pointer = format!("*{qualifier}{inner}");
                let qualifier = if *read_only { "const " } else { "" };
                match **to {
                    Self::Array(..) | Self::Function(_) => {
                        to.spell(format!("({pointer})"), qualifier)
                    }
                    _ => to.spell(pointer, qualifier),
                }
            }
            Self::Array(element, length) => {
                let length = length.as_ref().map(Expr::to_string).unwrap_or_default();
                element.spell(format!("{inner}[{length}]"), qualifier)
            }
            Self::Function(signature) => signature.declare(&inner),
        }
    }
}

impl Signature {
    /// The C prototype of a function called `name`, without the semicolon.
    pub fn declare(&self, name: &str) -> String {
        let params: Vec<String> = self.params.iter().map(Declaration::to_string).collect();
        let params = if params.is_empty() { "void".to_owned() } else { params.join(", ") };
        self.result.declare(&format!("{name}({params})"))
    }

    pub(crate) fn references<'a>(&'a self, names: &mut Vec<&'a str>) {
        self.result.references(names);
        self.params.iter().for_each(|param| param.ty.references(names));
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.declare(""))
    }
}

impl fmt::Display for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.ty.declare(&self.name))
    }
}
