//! Decides which of C's function-like macros can be Rust functions, and translates those.

use super::types::{RustCode, TypeMapper};
use crate::names;
use clbind_registry::{
    Definition, Item, Model,
    c::{Expr, Primitive, Value},
};

/// The deepest expression that is translated. A deeper one could overflow the formatter's stack.
const MAX_DEPTH: u32 = 32;

/// Whether the item is no macro, or one that has an integer type and integer operations only.
pub fn is_emitted(model: &Model, item: &Item) -> bool {
    let Definition::Macro { params, body } = &item.definition else { return true };
    model.macro_type(&item.name).is_some_and(|ty| {
        Macro { model, types: TypeMapper::in_sys(model), params, ty }
            .is_translatable(body, MAX_DEPTH)
    })
}

/// A C macro as a Rust `const fn`.
pub struct ConstFn {
    /// The type of the parameters and of the result.
    pub ty: RustCode,
    pub params: Vec<String>,
    pub body: RustCode,
    pub ignores_a_parameter: bool,
}

/// Translates a macro, for which [`is_emitted`] must be true.
pub fn function(
    types: TypeMapper<'_>,
    name: &str,
    params: &[String],
    body: &Expr,
) -> Option<ConstFn> {
    let of = Macro { model: types.model, types, params, ty: types.model.macro_type(name)? };
    let rust_names = names::distinct(params.iter().map(String::as_str), names::parameter);
    let definition = Definition::Constant(body.clone());
    let used = definition.references();
    Some(ConstFn {
        ty: types.named(of.ty),
        body: RustCode(of.translate(body, &rust_names)?),
        ignores_a_parameter: params.iter().any(|param| !used.contains(&param.as_str())),
        params: rust_names,
    })
}

/// A macro that is being translated, with the integer type of its parameters and its result.
struct Macro<'a> {
    model: &'a Model,
    types: TypeMapper<'a>,
    params: &'a [String],
    ty: &'a str,
}

impl Macro<'_> {
    fn is_translatable(&self, expr: &Expr, depth: u32) -> bool {
        let is_operand = |expr: &Expr| depth > 0 && self.is_translatable(expr, depth - 1);
        match expr {
            Expr::Name(name) => {
                self.params.contains(name)
                    || (self.model.constant(name).is_some() && self.integer(expr).is_some())
            }
            Expr::Unary('~', operand) => is_operand(operand),
            // It becomes a literal of the macro's type, which must hold it.
            Expr::Number(_) => {
                self.integer(expr).is_some() && self.integer(expr) == self.converted(expr)
            }
            Expr::Binary(left, operator, right) if is_operand(left) && is_operand(right) => {
                // Rust refuses to compile what it sees will overflow.
                let bits = match self.model.registry().primitive(self.ty) {
                    Some(Primitive::Int { bits, .. }) => bits.into(),
                    Some(Primitive::Size { .. }) => 32,
                    _ => 8,
                };
                match (self.converted(left), operator.symbol(), self.converted(right)) {
                    (_, "<<" | ">>", Some(by)) => (0..bits).contains(&by),
                    (_, "/" | "%", Some(0)) => false,
                    (Some(left), "+", Some(right)) => self.converted(expr) == Some(left + right),
                    (Some(left), "-", Some(right)) => self.converted(expr) == Some(left - right),
                    (Some(left), "*", Some(right)) => {
                        self.converted(expr) == left.checked_mul(right)
                    }
                    _ => true,
                }
            }
            _ => false,
        }
    }

    fn translate(&self, expr: &Expr, rust_names: &[String]) -> Option<String> {
        let operand = |expr: &Expr| {
            let text = self.translate(expr, rust_names)?;
            Some(if matches!(expr, Expr::Binary(..)) { format!("({text})") } else { text })
        };
        let primitive = |ty| self.model.registry().primitive(ty);
        Some(match expr {
            Expr::Name(name) => match self.params.iter().position(|param| param == name) {
                Some(position) => rust_names[position].clone(),
                None if primitive(&self.model.constant(name)?.type_name) == primitive(self.ty) => {
                    self.types.named(name).0
                }
                None => format!("({} as {})", self.types.named(name), self.types.named(self.ty)),
            },
            Expr::Binary(left, operator, right) => {
                format!("{} {} {}", operand(left)?, operator.symbol(), operand(right)?)
            }
            Expr::Unary(_, inner) => format!("!{}", operand(inner)?),
            _ => self.integer(expr)?.to_string(),
        })
    }

    /// The value, unless it depends on a parameter.
    fn integer(&self, expr: &Expr) -> Option<i128> {
        self.model.evaluate(expr).ok().and_then(Value::integer)
    }

    fn converted(&self, expr: &Expr) -> Option<i128> {
        self.integer(&Expr::Cast(self.ty.to_owned(), expr.clone().into()))
    }
}
