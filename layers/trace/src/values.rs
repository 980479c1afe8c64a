//! Values as text, by their shapes.

use clbind::{
    Version,
    layer::description::{Kind, Property, Shape},
    names::Name,
};
use clbind_observe::memory::{signed, word};
use std::fmt::{self, Write};

const MAX_ELEMENTS: usize = 16;
const MAX_CHARACTERS: usize = 120;
const MAX_BYTES: usize = 32;

pub fn address(out: &mut String, word: u64) -> fmt::Result {
    if word == 0 { out.write_str("NULL") } else { write!(out, "{:#x}", word as usize) }
}

/// Most values have one name, which needs no formatting.
pub fn named(out: &mut String, name: Name) -> fmt::Result {
    match name.as_str() {
        Some(name) => out.write_str(name),
        None => write!(out, "{name}"),
    }
}

/// A value that fits a word.
pub fn scalar(out: &mut String, shape: &Shape, word: u64) -> fmt::Result {
    match shape.kind {
        Kind::Unsigned | Kind::Character => write!(out, "{word}"),
        Kind::Signed => write!(out, "{}", signed(word, shape.size)),
        Kind::Named(name) => named(out, name(word)),
        Kind::Version => write!(out, "{}", Version::from_packed(word as u32)),
        Kind::Real if shape.size == 4 => write!(out, "{:?}", f32::from_bits(word as u32)),
        Kind::Real => write!(out, "{:?}", f64::from_bits(word)),
        _ => address(out, word),
    }
}

/// The value that has these `bytes`.
pub fn stored(out: &mut String, shape: &Shape, bytes: &[u8]) -> fmt::Result {
    match shape.kind {
        Kind::Array(element) => {
            array(out, element, bytes, (shape.size / element.size.max(1)) as u64)
        }
        Kind::Struct(members) => {
            out.push('{');
            for (position, (name, offset, member)) in members.iter().enumerate() {
                write!(out, "{}{name}: ", if position == 0 { "" } else { ", " })?;
                stored(out, member, &bytes[*offset..][..member.size])?;
            }
            out.write_char('}')
        }
        Kind::Bytes => untyped(out, bytes, shape.size as u64),
        _ => scalar(out, shape, word(bytes)),
    }
}

/// `bytes` has the first of its `count` elements.
pub fn array(out: &mut String, element: &Shape, bytes: &[u8], count: u64) -> fmt::Result {
    if let Kind::Character = element.kind {
        return quoted(out, bytes.split(|byte| *byte == 0).next().unwrap_or_default());
    }
    let elements = bytes.chunks_exact(element.size.max(1));
    sequence(out, elements, count, |out, bytes| stored(out, element, bytes))
}

/// The first few of `count` items, each of which `write` writes.
pub fn sequence<T>(
    out: &mut String,
    items: impl IntoIterator<Item = T>,
    count: u64,
    mut write: impl FnMut(&mut String, T) -> fmt::Result,
) -> fmt::Result {
    out.push('[');
    let mut shown = 0;
    for item in items.into_iter().take(MAX_ELEMENTS) {
        out.push_str(if shown == 0 { "" } else { ", " });
        write(out, item)?;
        shown += 1;
    }
    if count > shown {
        write!(out, ", .. {count} in all")?;
    }
    out.write_char(']')
}

/// In quotes and in ASCII.
pub fn quoted(out: &mut String, text: &[u8]) -> fmt::Result {
    let (shown, rest) = text.split_at(text.len().min(MAX_CHARACTERS));
    write!(out, "\"{}\"{}", shown.escape_ascii(), if rest.is_empty() { "" } else { ".." })
}

/// The first of `size` bytes of no known type: as one number if they have the size of one, or else byte by byte.
pub fn untyped(out: &mut String, bytes: &[u8], size: u64) -> fmt::Result {
    if matches!(size, 1 | 2 | 4 | 8) {
        return write!(out, "<{:#x}>", word(bytes));
    }
    out.push('<');
    for (index, byte) in bytes.iter().take(MAX_BYTES).enumerate() {
        write!(out, "{}{byte:02x}", if index == 0 { "" } else { " " })?;
    }
    out.write_str(if size > MAX_BYTES as u64 { " ..>" } else { ">" })
}

/// A property list whose words have this `shape`. It stops at an unknown key, whose value may have any length.
pub fn properties(out: &mut String, keys: &[Property], shape: &Shape, bytes: &[u8]) -> fmt::Result {
    let widened = |bytes| signed(word(bytes), shape.size) as u64;
    let words: Vec<u64> = bytes.chunks_exact(shape.size).map(widened).collect();
    let mut next_key = 0;
    out.push('[');
    for (key, values) in Property::entries(keys, &words).take(MAX_ELEMENTS) {
        let Some(property) = keys.iter().find(|property| property.key == key) else { break };
        write!(out, "{}{}: ", if next_key == 0 { "" } else { ", " }, property.name)?;
        let value = |out: &mut String, word: &u64| scalar(out, property.shape, *word);
        match property.end {
            None => value(out, &values[0])?,
            Some(_) => sequence(out, values, values.len() as u64, value)?,
        }
        next_key += 1 + values.len() + usize::from(property.end.is_some());
    }
    if let Some(key) = words.get(next_key).filter(|key| **key != 0) {
        write!(out, "{}{key:#x} ..", if next_key == 0 { "" } else { ", " })?;
    }
    out.write_char(']')
}
