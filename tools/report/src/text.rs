//! Formats a `Value` as text for people to read.

use crate::Value;
use clbind_observe::memory::word;
use std::fmt::{self, Display, Write};

const MAX_ELEMENTS: usize = 16;
const MAX_CHARACTERS: usize = 120;
const MAX_BYTES: usize = 32;

/// Appends values to a line. For the common ones it avoids `std::fmt`, which costs several times as much.
pub struct Printer<'a> {
    pub out: &'a mut String,
    /// Whether long arrays and strings are written whole.
    pub is_uncut: bool,
}

impl Printer<'_> {
    #[inline]
    pub fn number(&mut self, number: impl itoa::Integer) {
        self.out.push_str(itoa::Buffer::new().format(number));
    }

    /// Appends `number / UNIT` with all its decimal places. `UNIT` is a power of ten.
    #[inline]
    pub fn decimal<const UNIT: u64>(&mut self, number: u64) {
        self.number(number / UNIT);
        self.out.push('.');
        self.out.push_str(&itoa::Buffer::new().format(UNIT + number % UNIT)[1..]);
    }

    pub fn value(&mut self, value: &Value<'_>) {
        match *value {
            Value::Unsigned(number) => self.number(number),
            Value::Signed(number) => self.number(number),
            Value::Float(number) => self.displayed(format_args!("{number:?}")),
            Value::Double(number) => self.displayed(format_args!("{number:?}")),
            Value::Named(name) => match name.as_str() {
                Some(name) => self.out.push_str(name),
                None => self.displayed(name),
            },
            Value::Version(version) => self.displayed(version),
            Value::Address(0) => self.out.push_str("NULL"),
            Value::Address(address) => self.displayed(format_args!("{:#x}", address as usize)),
            Value::Object(object) if object.name.is_some() => self.displayed(object),
            Value::Object(object) => {
                self.out.push_str(object.kind);
                self.out.push('#');
                self.number(object.ordinal);
            }
            Value::Text { bytes, is_cut } => {
                let shown = self.cut(bytes, MAX_CHARACTERS);
                let rest = if is_cut || shown.len() < bytes.len() { ".." } else { "" };
                self.displayed(format_args!("\"{}\"{rest}", shown.escape_ascii()));
            }
            Value::Bytes { first, size } => self.bytes(first, size),
            Value::Array { ref first, count } => self.array(first, count),
            Value::Struct(ref members) => {
                self.out.push('{');
                self.members(members);
                self.out.push('}');
            }
            Value::Properties { ref known, unknown_key } => {
                self.out.push('[');
                self.members(known);
                if let Some(key) = unknown_key {
                    self.separate(known.len());
                    self.displayed(format_args!("{key:#x} .."));
                }
                self.out.push(']');
            }
        }
    }

    /// Appends the comma before an item, if there are any `earlier` items.
    #[inline]
    pub fn separate(&mut self, earlier: usize) {
        if earlier > 0 {
            self.out.push_str(", ");
        }
    }

    fn displayed(&mut self, value: impl Display) {
        _ = write!(self.out, "{value}");
    }

    fn cut<'v, T>(&self, items: &'v [T], most: usize) -> &'v [T] {
        if self.is_uncut { items } else { &items[..items.len().min(most)] }
    }

    fn array(&mut self, first: &[Value<'_>], count: u64) {
        let shown = self.cut(first, MAX_ELEMENTS);
        self.out.push('[');
        for (earlier, element) in shown.iter().enumerate() {
            self.separate(earlier);
            self.value(element);
        }
        if count > shown.len() as u64 {
            self.displayed(format_args!(", .. {count} in all"));
        }
        self.out.push(']');
    }

    fn members(&mut self, members: &[(&str, Value<'_>)]) {
        for (earlier, (name, value)) in members.iter().enumerate() {
            self.separate(earlier);
            self.out.extend([name, ": "]);
            self.value(value);
        }
    }

    /// Appends untyped bytes: as one number if they have the size of one, and otherwise byte by byte.
    fn bytes(&mut self, first: &[u8], size: u64) {
        if matches!(size, 1 | 2 | 4 | 8) {
            return self.displayed(format_args!("<{:#x}>", word(first)));
        }
        let shown = self.cut(first, MAX_BYTES);
        let digits = Vec::from_iter(shown.iter().map(|byte| format!("{byte:02x}"))).join(" ");
        let rest = if size > shown.len() as u64 { " .." } else { "" };
        self.displayed(format_args!("<{digits}{rest}>"));
    }
}

/// Long arrays and strings are truncated, unless the format is `{:#}`.
impl Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        Printer { out: &mut text, is_uncut: formatter.alternate() }.value(self);
        formatter.write_str(&text)
    }
}
