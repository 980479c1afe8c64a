//! Which of C's function-like macros can be Rust functions.

use clbind_registry::{
    Definition, Item, Model,
    c::{Expr, Primitive, Value},
};

/// It bounds the recursion of the formatter.
const MAX_DEPTH: u32 = 32;

/// Whether the item is no macro, or one that has an integer type and integer operations only.
pub fn is_emitted(model: &Model, item: &Item) -> bool {
    let Definition::Macro { params, body } = &item.definition else { return true };
    model
        .macro_type(&item.name)
        .is_some_and(|ty| Macro { model, params, ty }.is_translatable(body, MAX_DEPTH))
}

struct Macro<'a> {
    model: &'a Model,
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

    /// The value, unless it depends on a parameter.
    fn integer(&self, expr: &Expr) -> Option<i128> {
        self.model.evaluate(expr).ok().and_then(Value::integer)
    }

    fn converted(&self, expr: &Expr) -> Option<i128> {
        self.integer(&Expr::Cast(self.ty.to_owned(), expr.clone().into()))
    }
}
