//! Constant expressions and their parser.

use super::{Primitive, StringResult, is_identifier, lexer::Cursor, specifier, value::literal};
use std::fmt;

/// An operator between two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operator(&'static str);

/// Binary operators, the loosest first.
const PRECEDENCE: [&[&str]; 6] =
    [&["|"], &["^"], &["&"], &["<<", ">>"], &["+", "-"], &["*", "/", "%"]];

impl Operator {
    /// How C writes it: one of `| ^ & << >> + - * / %`.
    pub fn symbol(self) -> &'static str {
        self.0
    }

    fn find(token: &str) -> Option<(Self, usize)> {
        PRECEDENCE.iter().enumerate().find_map(|(level, symbols)| {
            symbols.iter().find(|symbol| **symbol == token).map(|symbol| (Self(symbol), level))
        })
    }
}

/// A constant expression.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Expr {
    /// An integer or floating-point literal, as it was written.
    Number(String),
    /// A 64-bit value with this one bit set: the registry's `bitpos`.
    Bit(u32),
    /// Another constant, or a macro's parameter.
    Name(String),
    /// `+`, `-` or `~` before an operand.
    Unary(char, Box<Expr>),
    /// Two operands.
    Binary(Box<Expr>, Operator, Box<Expr>),
    /// A conversion to the named type.
    Cast(String, Box<Expr>),
    /// The value for 32-bit pointers, then the one for 64-bit pointers.
    ByPointerWidth(Box<[Expr; 2]>),
}

impl Expr {
    /// Parses an expression. `is_type` tells `(name) - 1` the cast from the subtraction.
    pub fn parse(text: &str, is_type: &dyn Fn(&str) -> bool) -> StringResult<Self> {
        Cursor::whole(text, |cursor| expression(cursor, is_type))
    }

    pub(crate) fn references<'a>(&'a self, names: &mut Vec<&'a str>) {
        match self {
            Self::Number(_) | Self::Bit(_) => {}
            Self::Name(name) if name == "SIZE_MAX" => {}
            Self::Name(name) => names.push(name),
            Self::Unary(_, operand) => operand.references(names),
            Self::Binary(left, _, right) => {
                [left, right].into_iter().for_each(|side| side.references(names))
            }
            Self::Cast(ty, operand) => {
                if Primitive::named(ty).is_none() {
                    names.push(ty);
                }
                operand.references(names);
            }
            Self::ByPointerWidth(both) => both.iter().for_each(|value| value.references(names)),
        }
    }
}

pub(super) fn expression(
    cursor: &mut Cursor<'_>,
    is_type: &dyn Fn(&str) -> bool,
) -> StringResult<Expr> {
    binary(cursor, is_type, 0)
}

fn binary(
    cursor: &mut Cursor<'_>,
    is_type: &dyn Fn(&str) -> bool,
    loosest: usize,
) -> StringResult<Expr> {
    let mut left = operand(cursor, is_type)?;
    while let Some((operator, level)) =
        Operator::find(cursor.peek(0)).filter(|(_, level)| *level >= loosest)
    {
        cursor.next();
        left =
            Expr::Binary(Box::new(left), operator, Box::new(binary(cursor, is_type, level + 1)?));
    }
    Ok(left)
}

fn operand(cursor: &mut Cursor<'_>, is_type: &dyn Fn(&str) -> bool) -> StringResult<Expr> {
    let inner =
        |cursor: &mut Cursor<'_>| cursor.nested(|cursor| operand(cursor, is_type)).map(Box::new);
    let token = cursor.peek(0);
    if let Some(sign) =
        ['+', '-', '~'].into_iter().find(|sign| token.strip_prefix(*sign) == Some(""))
    {
        cursor.next();
        return Ok(Expr::Unary(sign, inner(cursor)?));
    }
    if cursor.eat("(") {
        let first = cursor.peek(0);
        if is_type(first)
            || Primitive::named(first).is_some()
            || specifier::starts_integer_type(first)
        {
            let mut is_const = false;
            let ty = specifier::base_type(cursor, &mut is_const)?;
            cursor.expect(")")?;
            return Ok(Expr::Cast(ty, inner(cursor)?));
        }
        let grouped = cursor.nested(|cursor| expression(cursor, is_type))?;
        cursor.expect(")")?;
        return Ok(grouped);
    }
    if is_identifier(token) {
        Ok(Expr::Name(cursor.next().to_owned()))
    } else if token.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        literal(token)?;
        Ok(Expr::Number(cursor.next().to_owned()))
    } else {
        Err(cursor.expected("a value"))
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let grouped = |operand: &Expr| match operand {
            Self::Number(_) | Self::Name(_) => operand.to_string(),
            _ => format!("({operand})"),
        };
        match self {
            Self::Number(text) | Self::Name(text) => f.write_str(text),
            Self::Bit(position) => write!(f, "1ULL << {position}"),
            Self::Unary(sign, operand) => write!(f, "{sign}{}", grouped(operand)),
            Self::Binary(left, operator, right) => match &**left {
                Self::Binary(_, same, _) if same == operator => {
                    write!(f, "{left} {} {}", operator.0, grouped(right))
                }
                _ => write!(f, "{} {} {}", grouped(left), operator.0, grouped(right)),
            },
            Self::Cast(ty, operand) => write!(f, "({ty}){}", grouped(operand)),
            Self::ByPointerWidth(both) => {
                write!(f, "sizeof(void *) == 4 ? {} : {}", both[0], both[1])
            }
        }
    }
}
