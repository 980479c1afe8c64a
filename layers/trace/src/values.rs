//! Values in the program's memory as text, by their shapes.

use clbind::{
    Version,
    layer::description::{Kind, Shape},
};
use std::fmt::{self, Write};

pub const MAX_ELEMENTS: u64 = 16;
const MAX_CHARACTERS: u64 = 120;
const MAX_BYTES: u64 = 32;

pub fn pointer(address: u64) -> *mut u8 {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

/// A number of 1, 2, 4 or 8 bytes, which need not be aligned.
pub unsafe fn read(address: u64, size: usize) -> u64 {
    let at = pointer(address);
    unsafe {
        match size {
            1 => at.read().into(),
            2 => at.cast::<u16>().read_unaligned().into(),
            4 => at.cast::<u32>().read_unaligned().into(),
            _ => at.cast::<u64>().read_unaligned(),
        }
    }
}

pub fn signed(word: u64, size: usize) -> i64 {
    let unused = 64 - 8 * size.clamp(1, 8);
    (word << unused) as i64 >> unused
}

pub fn address(out: &mut String, word: u64) -> fmt::Result {
    if word == 0 { out.write_str("NULL") } else { write!(out, "{word:#x}") }
}

/// A value that fits a word.
pub fn scalar(out: &mut String, shape: &Shape, word: u64) -> fmt::Result {
    match shape.kind {
        Kind::Unsigned | Kind::Character => write!(out, "{word}"),
        Kind::Signed => write!(out, "{}", signed(word, shape.size)),
        Kind::Named(name) => write!(out, "{}", name(word)),
        Kind::Version => write!(out, "{}", Version::from_packed(word as u32)),
        Kind::Real if shape.size == 4 => write!(out, "{:?}", f32::from_bits(word as u32)),
        Kind::Real => write!(out, "{:?}", f64::from_bits(word)),
        _ => address(out, word),
    }
}

/// The value at `at`.
pub unsafe fn stored(out: &mut String, shape: &Shape, at: u64) -> fmt::Result {
    unsafe {
        match shape.kind {
            Kind::Array(element) => {
                array(out, element, at, (shape.size / element.size.max(1)) as u64)
            }
            Kind::Struct(members) => {
                out.push('{');
                for (position, (name, offset, member)) in members.iter().enumerate() {
                    write!(out, "{}{name}: ", if position == 0 { "" } else { ", " })?;
                    stored(out, member, at + *offset as u64)?;
                }
                out.write_char('}')
            }
            Kind::Bytes => bytes(out, at, shape.size as u64),
            _ => scalar(out, shape, read(at, shape.size)),
        }
    }
}

pub unsafe fn array(out: &mut String, element: &Shape, at: u64, count: u64) -> fmt::Result {
    match element.kind {
        Kind::Character => unsafe { text(out, at, count) },
        _ => sequence(out, count, |out, index| unsafe {
            stored(out, element, at + index * element.size as u64)
        }),
    }
}

/// The first few of `count` items, each of which `item` writes.
pub fn sequence(
    out: &mut String,
    count: u64,
    mut item: impl FnMut(&mut String, u64) -> fmt::Result,
) -> fmt::Result {
    out.push('[');
    for index in 0..count.min(MAX_ELEMENTS) {
        out.push_str(if index == 0 { "" } else { ", " });
        item(out, index)?;
    }
    if count > MAX_ELEMENTS {
        write!(out, ", .. {count} in all")?;
    }
    out.write_char(']')
}

/// Characters up to a NUL, or until there are `most`.
pub unsafe fn text(out: &mut String, at: u64, most: u64) -> fmt::Result {
    quoted(
        out,
        (0..most).map(|index| unsafe { pointer(at + index).read() }).take_while(|byte| *byte != 0),
    )
}

/// `length` characters, among which a NUL is one like any other.
pub unsafe fn counted_text(out: &mut String, at: u64, length: u64) -> fmt::Result {
    quoted(out, (0..length).map(|index| unsafe { pointer(at + index).read() }))
}

/// In quotes and in ASCII.
fn quoted(out: &mut String, mut characters: impl Iterator<Item = u8>) -> fmt::Result {
    out.push('"');
    for byte in characters.by_ref().take(MAX_CHARACTERS as usize) {
        write!(out, "{}", byte.escape_ascii())?;
    }
    out.write_str(if characters.next().is_some() { "\".." } else { "\"" })
}

/// Memory of no known type: as one number if it has the size of one, or else byte by byte.
pub unsafe fn bytes(out: &mut String, at: u64, size: u64) -> fmt::Result {
    if matches!(size, 1 | 2 | 4 | 8) {
        return write!(out, "<{:#x}>", unsafe { read(at, size as usize) });
    }
    out.push('<');
    for index in 0..size.min(MAX_BYTES) {
        write!(out, "{}{:02x}", if index == 0 { "" } else { " " }, unsafe { read(at + index, 1) })?;
    }
    out.write_str(if size > MAX_BYTES { " ..>" } else { ">" })
}
