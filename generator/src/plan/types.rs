//! Translates C types into Rust types.

use crate::names;
use clbind_registry::{
    Model,
    c::{Expr, Native, Primitive, Signature, Type},
};
use std::{collections::HashMap, fmt};

/// A piece of Rust source, such as a type, a path or a literal. Emitters turn it into tokens as it is.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct RustCode(pub String);

impl fmt::Display for RustCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A function's signature in Rust.
#[derive(Clone)]
pub struct Function {
    /// The name and the type of each parameter.
    pub params: Vec<(String, RustCode)>,
    pub result: Option<RustCode>,
}

/// What stands before the parameters of a function pointer, unless a style says otherwise.
pub const FUNCTION_POINTER: &str = "unsafe extern \"system\" fn";

/// How a stand-in crate writes types differently from `sys`.
pub struct Style {
    pub callback: String,
    /// What is written in the place of a name.
    pub spellings: HashMap<String, RustCode>,
}

/// Writes C types as Rust, for code inside `sys`, outside it, or in a stand-in.
#[derive(Clone, Copy)]
pub struct TypeMapper<'a> {
    pub model: &'a Model,
    is_in_sys: bool,
    style: Option<&'a Style>,
}

impl<'a> TypeMapper<'a> {
    pub fn in_sys(model: &'a Model) -> Self {
        Self { model, is_in_sys: true, style: None }
    }

    pub fn outside_sys(model: &'a Model) -> Self {
        Self { model, is_in_sys: false, style: None }
    }

    pub fn styled(model: &'a Model, style: &'a Style) -> Self {
        Self { model, is_in_sys: true, style: Some(style) }
    }

    /// The Rust name of a C primitive, or the path of an item of `sys`.
    pub fn named(self, name: &str) -> RustCode {
        if let Some(spelling) = self.style.and_then(|style| style.spellings.get(name)) {
            return spelling.clone();
        }
        let sign = |signed| if signed { 'i' } else { 'u' };
        RustCode(match (Primitive::named(name), Native::named(name)) {
            (Some(Primitive::Void), _) => "c_void".to_owned(),
            (Some(Primitive::Char), _) => "c_char".to_owned(),
            (Some(Primitive::Int { bits, signed }), _) => format!("{}{bits}", sign(signed)),
            (Some(Primitive::Size { signed }), _) => format!("{}size", sign(signed)),
            (Some(Primitive::Float), _) => "f32".to_owned(),
            (Some(Primitive::Double), _) => "f64".to_owned(),
            (_, Some(Native::Bool)) => "bool".to_owned(),
            (_, Some(Native::Long)) => "core::ffi::c_long".to_owned(),
            (_, Some(_)) => "core::ffi::c_ulong".to_owned(),
            (None, None) if self.is_in_sys => name.to_owned(),
            (None, None) => ["sys::", name].concat(),
        })
    }

    pub fn of(self, ty: &Type) -> RustCode {
        RustCode(match ty {
            Type::Named(name) => return self.named(name),
            Type::Pointer { to, .. } if self.model.is_callback(ty) => {
                format!("Option<{}>", self.of(to))
            }
            Type::Pointer { to, read_only } => {
                format!("*{} {}", if *read_only { "const" } else { "mut" }, self.of(to))
            }
            Type::Array(element, length) => {
                format!("[{}; {}]", self.of(element), self.length(length.as_ref()))
            }
            Type::Function(signature) => {
                let Function { params, result } = self.function(signature);
                let pointer = self.style.map_or(FUNCTION_POINTER, |style| &style.callback);
                let params: Vec<_> =
                    params.iter().map(|(name, ty)| format!("{name}: {ty}")).collect();
                let result = result.map(|ty| format!(" -> {ty}")).unwrap_or_default();
                format!("{pointer}({}){result}", params.join(", "))
            }
        })
    }

    /// The type of a callback that cannot be null, which is not wrapped in an `Option`.
    pub fn required_callback(self, ty: &Type) -> RustCode {
        self.of(self.model.registry().underlying(ty).pointee().map_or(ty, |(function, _)| function))
    }

    pub fn function(self, signature: &Signature) -> Function {
        // Only `sys` may break Rust's rules for letter case.
        let convert: fn(&str) -> String = match self.is_in_sys {
            true => names::field,
            false => |name| {
                if name.is_empty() || names::is_method(name) {
                    name.to_owned()
                } else {
                    names::parameter(name)
                }
            },
        };
        let rust_names =
            names::distinct(signature.params.iter().map(|param| param.name.as_str()), convert);
        self.with_names(signature, rust_names)
    }

    /// A function whose parameters have these names. An empty one is `_`.
    pub fn with_names(
        self,
        Signature { params, result }: &Signature,
        names: Vec<String>,
    ) -> Function {
        let names = names.into_iter().map(|name| if name.is_empty() { "_".into() } else { name });
        Function {
            params: names.zip(params.iter().map(|param| self.of(&param.ty))).collect(),
            result: (!result.is_void()).then(|| self.of(result)),
        }
    }

    fn length(self, length: Option<&Expr>) -> RustCode {
        let is_usize = |name: &str| {
            self.model.constant(name).is_some_and(|constant| constant.type_name == "size_t")
        };
        match length {
            Some(Expr::Name(name)) if is_usize(name) && self.style.is_none() => self.named(name),
            _ => RustCode(
                self.model.array_length(length).expect("the model checks lengths").to_string(),
            ),
        }
    }

    /// Whether a driver may fill a value of this type: zeros are valid, and so is whatever C can write.
    /// Every type counts as fillable when it is a member of a struct.
    pub fn is_fillable(self, ty: &Type) -> bool {
        let ty = self.model.innermost(ty);
        !self.model.is_callback(ty) && self.model.registry().native(ty) != Some(Native::Bool)
    }
}
