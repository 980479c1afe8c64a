//! Evaluates constant expressions by C's rules. Signed overflow wraps, as in GCC and Clang.

use super::{Expr, Primitive, StringResult, Value, value::literal};

/// What the names in an expression mean.
pub trait Scope {
    /// The width of a pointer: 32 or 64.
    fn pointer_bits(&self) -> u32;
    /// The value of a constant.
    fn constant(&self, name: &str) -> Option<Value>;
    /// The primitive that a type name stands for.
    fn primitive(&self, name: &str) -> Option<Primitive>;
}

impl Expr {
    /// The value that a C compiler gives the expression.
    pub fn evaluate(&self, scope: &dyn Scope) -> StringResult<Value> {
        match self {
            Self::Number(text) => literal(text),
            Self::Bit(position @ ..64) => Ok(Value::wrapping(1 << position, 64, false)),
            Self::Bit(position) => Err(format!("bit {position} does not fit 64 bits")),
            Self::Name(name) if name == "SIZE_MAX" => {
                Ok(Value::wrapping(-1, scope.pointer_bits(), false))
            }
            Self::Name(name) => {
                scope.constant(name).ok_or_else(|| format!("`{name}` is not a constant"))
            }
            Self::Unary(sign, operand) => unary(*sign, operand.evaluate(scope)?.promoted()),
            Self::Binary(left, operator, right) => binary(
                left.evaluate(scope)?.promoted(),
                operator.symbol(),
                right.evaluate(scope)?.promoted(),
            ),
            Self::Cast(name, operand) => {
                let to = scope
                    .primitive(name)
                    .ok_or_else(|| format!("`{name}` is not a number type"))?;
                operand.evaluate(scope)?.convert(to, scope.pointer_bits())
            }
            Self::ByPointerWidth(both) => {
                both[usize::from(scope.pointer_bits() == 64)].evaluate(scope)
            }
        }
    }
}

fn unary(sign: char, operand: Value) -> StringResult<Value> {
    match (sign, operand) {
        ('+', _) => Ok(operand),
        ('-', Value::Int { value, bits, signed }) => Ok(Value::wrapping(-value, bits, signed)),
        ('-', Value::Float(value)) => Ok(Value::Float(-value)),
        ('-', Value::Double(value)) => Ok(Value::Double(-value)),
        (_, Value::Int { value, bits, signed }) => Ok(Value::wrapping(!value, bits, signed)),
        _ => Err(format!("`{sign}` needs an integer")),
    }
}

fn binary(left: Value, operator: &str, right: Value) -> StringResult<Value> {
    let (
        Value::Int { value: a, bits, signed },
        Value::Int { value: b, bits: b_bits, signed: b_signed },
    ) = (left, right)
    else {
        return real_binary(left, operator, right);
    };
    if matches!(operator, "<<" | ">>") {
        if !(0..i128::from(bits)).contains(&b) {
            return Err(format!("a {bits}-bit value cannot be shifted by {b}"));
        }
        return Ok(Value::wrapping(if operator == "<<" { a << b } else { a >> b }, bits, signed));
    }
    // The wider type wins, and between equals the unsigned one.
    let (bits, unsigned) = (bits, !signed).max((b_bits, !b_signed));
    let common = |value| Value::wrapping(value, bits, !unsigned);
    let [a, b] = [a, b].map(|value| common(value).integer().unwrap_or_default());
    Ok(common(match operator {
        "/" | "%" if b == 0 => return Err("division by zero".into()),
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a / b,
        "%" => a % b,
        "&" => a & b,
        "^" => a ^ b,
        _ => a | b,
    }))
}

fn real_binary(left: Value, operator: &str, right: Value) -> StringResult<Value> {
    let is_double = matches!(left, Value::Double(_)) || matches!(right, Value::Double(_));
    let ty = if is_double { Primitive::Double } else { Primitive::Float };
    let (a, b) = (left.convert(ty, 64)?.real(), right.convert(ty, 64)?.real());
    let result = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        _ => return Err(format!("`{operator}` needs integers")),
    };
    Value::Double(result).convert(ty, 64)
}
