//! Values as text or as JSON, by their shapes.

use clbind::{
    Version,
    layer::description::{Kind, Property, Shape},
    names::Name,
};
use clbind_observe::{
    Object, Objects,
    memory::{signed, word},
};
use std::fmt::{Display, Write};

const MAX_ELEMENTS: usize = 16;
const MAX_CHARACTERS: usize = 120;
const MAX_BYTES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Cut,
    Uncut,
    /// Uncut too. What is no number, array or object there is a string.
    Json,
}

pub struct Printer<'a> {
    pub out: &'a mut String,
    pub form: Form,
    /// With the table, objects are printed by their names, and without it by their handles.
    pub objects: Option<&'a Objects>,
}

impl Printer<'_> {
    fn most(&self, if_cut: usize) -> usize {
        if self.form == Form::Cut { if_cut } else { usize::MAX }
    }

    /// The formatting of std costs several times as much, and most of a line is numbers.
    #[inline]
    pub fn number(&mut self, number: impl itoa::Integer) {
        self.out.push_str(itoa::Buffer::new().format(number));
    }

    /// `number` divided by `UNIT`, which is a power of ten, with all its places.
    #[inline]
    pub fn decimal<const UNIT: u64>(&mut self, number: u64) {
        self.number(number / UNIT);
        self.out.push('.');
        self.out.push_str(&itoa::Buffer::new().format(UNIT + number % UNIT)[1..]);
    }

    /// What `write` writes, which needs no escapes, as a string if that is JSON.
    #[inline(always)]
    fn bare(&mut self, write: impl FnOnce(&mut Self)) {
        if self.form != Form::Json {
            return write(self);
        }
        self.out.push('"');
        write(self);
        self.out.push('"');
    }

    fn displayed(&mut self, value: impl Display) {
        self.bare(|own| _ = write!(own.out, "{value}"));
    }

    /// The name of a member, with what follows it in text.
    #[inline(always)]
    pub fn key(&mut self, name: &str, is_first: bool, after: &str) {
        if !is_first {
            self.out.push_str(", ");
        }
        if self.form == Form::Json {
            return self.out.extend(["\"", name, "\": "]);
        }
        self.out.push_str(name);
        self.out.push_str(after);
    }

    pub fn address(&mut self, word: u64) {
        match word {
            0 if self.form == Form::Json => self.out.push_str("null"),
            0 => self.out.push_str("NULL"),
            _ => self.displayed(format_args!("{:#x}", word as usize)),
        }
    }

    pub fn object(&mut self, object: &Object) {
        match &object.name {
            Some(name) if self.form == Form::Json => {
                self.quoted(format!("{}#{} {name}", object.kind, object.ordinal).as_bytes());
            }
            Some(_) => self.displayed(object),
            None => self.bare(|own| {
                own.out.push_str(object.kind);
                own.out.push('#');
                own.number(object.ordinal);
            }),
        }
    }

    /// Most values have one name, which needs no formatting.
    pub fn named(&mut self, name: Name) {
        match name.as_str() {
            Some(name) => self.bare(|own| own.out.push_str(name)),
            None => self.displayed(name),
        }
    }

    fn real(&mut self, number: impl std::fmt::Debug, is_finite: bool) {
        match is_finite {
            true => _ = write!(self.out, "{number:?}"),
            false => self.displayed(format_args!("{number:?}")),
        }
    }

    /// A value that fits a word.
    pub fn scalar(&mut self, shape: &Shape, word: u64) {
        let object = match shape.kind {
            Kind::Unsigned | Kind::Character => return self.number(word),
            Kind::Signed => return self.number(signed(word, shape.size)),
            Kind::Named(name) => return self.named(name(word)),
            Kind::Version => return self.displayed(Version::from_packed(word as u32)),
            Kind::Real if shape.size == 4 => {
                let number = f32::from_bits(word as u32);
                return self.real(number, number.is_finite());
            }
            Kind::Real => return self.real(f64::from_bits(word), f64::from_bits(word).is_finite()),
            Kind::Counted(ty) => self.objects.and_then(|all| Some(all.find((ty, word))?.0)),
            _ => self.objects.filter(|_| word != 0).and_then(|all| all.find_usable(word)),
        };
        match object {
            Some(object) => self.object(object),
            None => self.address(word),
        }
    }

    /// The value that has these `bytes`.
    pub fn stored(&mut self, shape: &Shape, bytes: &[u8]) {
        match shape.kind {
            Kind::Array(element) => {
                self.array(element, bytes, (shape.size / element.size.max(1)) as u64)
            }
            Kind::Struct(members) => {
                self.out.push('{');
                for (position, (name, offset, member)) in members.iter().enumerate() {
                    self.key(name, position == 0, ": ");
                    self.stored(member, &bytes[*offset..][..member.size]);
                }
                self.out.push('}');
            }
            Kind::Bytes => self.untyped(bytes, shape.size as u64),
            _ => self.scalar(shape, word(bytes)),
        }
    }

    /// `bytes` has the first of its `count` elements.
    pub fn array(&mut self, element: &Shape, bytes: &[u8], count: u64) {
        if let Kind::Character = element.kind {
            return self.quoted(bytes.split(|byte| *byte == 0).next().unwrap_or_default());
        }
        let elements = bytes.chunks_exact(element.size.max(1));
        self.sequence(elements, count, |own, bytes| own.stored(element, bytes));
    }

    /// The first of `count` items, each of which `write` writes.
    pub fn sequence<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        count: u64,
        mut write: impl FnMut(&mut Self, T),
    ) {
        self.out.push('[');
        let mut shown = 0;
        for item in items.into_iter().take(self.most(MAX_ELEMENTS)) {
            self.out.push_str(if shown == 0 { "" } else { ", " });
            write(self, item);
            shown += 1;
        }
        if count > shown {
            self.out.push_str(", ");
            self.displayed(format_args!(".. {count} in all"));
        }
        self.out.push(']');
    }

    /// In quotes, and in ASCII unless it is JSON.
    pub fn quoted(&mut self, text: &[u8]) {
        let (shown, rest) = text.split_at(text.len().min(self.most(MAX_CHARACTERS)));
        _ = match self.form {
            Form::Json => {
                write!(self.out, "{}", serde_json::Value::from(String::from_utf8_lossy(text)))
            }
            _ => write!(
                self.out,
                "\"{}\"{}",
                shown.escape_ascii(),
                if rest.is_empty() { "" } else { ".." }
            ),
        };
    }

    /// The first of `size` bytes of no known type: as an object if they are its handle, as one number if they have
    /// the size of one, or else byte by byte.
    pub fn untyped(&mut self, bytes: &[u8], size: u64) {
        let objects = self.objects.filter(|_| size == size_of::<usize>() as u64);
        if let Some(object) = objects.and_then(|all| all.find_usable(word(bytes))) {
            return self.object(object);
        }
        if matches!(size, 1 | 2 | 4 | 8) {
            return self.displayed(format_args!("<{:#x}>", word(bytes)));
        }
        let shown = &bytes[..bytes.len().min(self.most(MAX_BYTES))];
        let digits = Vec::from_iter(shown.iter().map(|byte| format!("{byte:02x}"))).join(" ");
        self.displayed(format_args!(
            "<{digits}{}>",
            if size > shown.len() as u64 { " .." } else { "" }
        ));
    }

    /// A property list whose words have this `shape`. It stops at an unknown key, whose value may have any length.
    pub fn properties(&mut self, keys: &[Property], shape: &Shape, bytes: &[u8]) {
        let widened = |bytes| signed(word(bytes), shape.size) as u64;
        let words: Vec<u64> = bytes.chunks_exact(shape.size).map(widened).collect();
        let (mut next_key, is_json) = (0, self.form == Form::Json);
        self.out.push(if is_json { '{' } else { '[' });
        for (key, values) in Property::entries(keys, &words).take(self.most(MAX_ELEMENTS)) {
            let Some(property) = keys.iter().find(|property| property.key == key) else { break };
            self.key(property.name, next_key == 0, ": ");
            let value = |own: &mut Self, word: &u64| own.scalar(property.shape, *word);
            match property.end {
                None => value(self, &values[0]),
                Some(_) => self.sequence(values, values.len() as u64, value),
            }
            next_key += 1 + values.len() + usize::from(property.end.is_some());
        }
        if let Some(key) = words.get(next_key).filter(|key| **key != 0) {
            self.key(&format!("{key:#x}"), next_key == 0, " ");
            self.displayed("..");
        }
        self.out.push(if is_json { '}' } else { ']' });
    }
}
