//! C's numbers: their literals and their conversions.

use super::{Primitive, StringResult};
use std::fmt;

/// A number with its C type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// An integer.
    Int {
        /// The number, within the range of its type.
        value: i128,
        /// The width of its type.
        bits: u32,
        /// Whether its type has a sign.
        signed: bool,
    },
    /// A `float`.
    Float(f32),
    /// A `double`.
    Double(f64),
}

impl Value {
    pub(super) fn wrapping(value: i128, bits: u32, signed: bool) -> Self {
        let least = if signed { -(1 << (bits - 1)) } else { 0 };
        let value = value.wrapping_sub(least).rem_euclid(1 << bits) + least;
        Self::Int { value, bits, signed }
    }

    /// The number, if it is an integer.
    pub fn integer(self) -> Option<i128> {
        match self {
            Self::Int { value, .. } => Some(value),
            _ => None,
        }
    }

    pub(super) fn real(self) -> f64 {
        match self {
            Self::Int { value, .. } => value as f64,
            Self::Float(value) => value.into(),
            Self::Double(value) => value,
        }
    }

    /// The result of a C cast.
    pub fn convert(self, to: Primitive, pointer_bits: u32) -> StringResult<Self> {
        let whole = self.integer().unwrap_or(self.real() as i128);
        // An integer wraps, but C gives no value to a real number that does not fit.
        let integer = |bits, signed| match Self::wrapping(whole, bits, signed) {
            value if self.integer().is_some() => Ok(value),
            value if value.integer() == Some(whole) && !self.real().is_nan() => Ok(value),
            _ => Err(format!("{self} does not fit the integer type that it is cast to")),
        };
        match to {
            Primitive::Int { bits, signed } => integer(bits, signed),
            Primitive::Size { signed } => integer(pointer_bits, signed),
            // By way of `double`, an integer would be rounded twice.
            Primitive::Float => {
                Ok(Self::Float(self.integer().map_or(self.real() as f32, |value| value as f32)))
            }
            Primitive::Double => Ok(Self::Double(self.real())),
            Primitive::Void | Primitive::Char => {
                Err("a cast to `void` or `char` has no portable value".into())
            }
        }
    }

    /// Integer promotion: anything narrower than `int` becomes one.
    pub(super) fn promoted(self) -> Self {
        match self {
            Self::Int { value, bits: ..32, .. } => Self::Int { value, bits: 32, signed: true },
            _ => self,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int { value: value @ 256.., .. } => write!(f, "{value:#X}"),
            Self::Int { value, .. } => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Double(value) => write!(f, "{value:?}"),
        }
    }
}

pub(super) fn literal(text: &str) -> StringResult<Value> {
    let invalid = || format!("`{text}` is not a number that C accepts");
    let lower = text.to_ascii_lowercase();
    let hex = lower.strip_prefix("0x");
    if hex.is_none() && lower.contains(['.', 'e']) {
        let real = match lower.strip_suffix('f') {
            Some(digits) => digits.parse().map(Value::Float),
            None => lower.parse().map(Value::Double),
        };
        return real.map_err(|_| invalid());
    }
    let body = hex.unwrap_or(&lower);
    let (digits, suffix) = body.split_at(body.find(['u', 'l']).unwrap_or(body.len()));
    let radix = if hex.is_some() {
        16
    } else if digits.starts_with('0') {
        8
    } else {
        10
    };
    let value = i128::from(u64::from_str_radix(digits, radix).map_err(|_| invalid())?);
    if !["", "u", "l", "ul", "lu", "ll", "ull", "llu"].contains(&suffix) {
        return Err(invalid());
    }
    let allowed = |&(bits, signed): &(u32, bool)| {
        let sign_allowed =
            if signed { !suffix.contains('u') } else { suffix.contains('u') || radix != 10 };
        sign_allowed && (bits == 64 || !suffix.contains('l'))
    };
    [(32, true), (32, false), (64, true), (64, false)]
        .into_iter()
        .filter(allowed)
        .map(|(bits, signed)| Value::wrapping(value, bits, signed))
        .find(|candidate| candidate.integer() == Some(value))
        .ok_or_else(invalid)
}
