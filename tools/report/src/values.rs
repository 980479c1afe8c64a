//! The values in a call's arguments, decoded by each parameter's role and shape. Text and JSON are made from these.

use clbind::{
    Version,
    layer::description::{Answer, Kind, Property, Role, Shape},
    names::Name,
};
use clbind_observe::{
    Contents, Object, ObjectTable, ObservedCall, Text, answer,
    memory::{signed, word},
};

/// An argument, a result, or a part of one.
pub enum Value<'a> {
    Unsigned(u64),
    Signed(i64),
    Float(f32),
    Double(f64),
    /// A constant or a set of flags, shown by name.
    Named(Name),
    Version(Version),
    /// A pointer, or a handle of no known object.
    Address(u64),
    Object(&'a Object),
    /// A string, and whether it was truncated.
    Text {
        bytes: &'a [u8],
        is_cut: bool,
    },
    /// The first of `size` bytes of no known type.
    Bytes {
        first: &'a [u8],
        size: u64,
    },
    /// The first of `count` elements.
    Array {
        first: Vec<Self>,
        count: u64,
    },
    Struct(Vec<(&'static str, Self)>),
    /// A property list. It stops at the first unknown key, whose value could have any length.
    Properties {
        known: Vec<(&'static str, Self)>,
        unknown_key: Option<u64>,
    },
}

/// The position and the name of each parameter that is shown, which is all but `errcode_ret`.
pub fn shown_parameters(
    call: &ObservedCall<'_>,
) -> impl Iterator<Item = (usize, &'static str)> + use<> {
    let parameters = call.command.parameters.iter().enumerate();
    let shown = parameters.filter(|(_, parameter)| !matches!(parameter.role, Role::Status));
    shown.map(|(position, parameter)| (position, parameter.name))
}

impl<'a> Value<'a> {
    /// The argument at `position`. Handles are looked up among `objects`.
    #[inline]
    pub fn argument(call: &'a ObservedCall<'_>, position: usize, objects: &'a ObjectTable) -> Self {
        let (parameter, word) = (&call.command.parameters[position], call.words[position]);
        let shape = parameter.shape;
        match &call.contents[position] {
            _ if !parameter.is_followed => Self::scalar(shape, word, objects),
            Contents::NotCopied => Self::Address(word),
            Contents::Text(text) => Self::text(text),
            Contents::Texts { first, count } => {
                let first = first.iter().map(|(address, text)| {
                    text.as_ref().map_or(Self::Address(*address), Self::text)
                });
                Self::Array { first: first.collect(), count: *count }
            }
            Contents::Elements { bytes, count } => match parameter.role {
                Role::Reference { .. } | Role::Out { .. } | Role::CountRet { .. } => {
                    Self::stored(shape, bytes, objects)
                }
                Role::Data { .. } => Self::untyped(bytes, *count, objects),
                Role::Properties { .. } => {
                    Self::properties(parameter.properties, shape, bytes, objects)
                }
                Role::Reply { .. } => {
                    Self::reply(answer(parameter, call.words), bytes, *count, objects)
                }
                _ => Self::array(shape, bytes, *count, objects),
            },
        }
    }

    /// Decodes a number, a handle or a pointer.
    #[inline]
    pub fn scalar(shape: &Shape, word: u64, objects: &'a ObjectTable) -> Self {
        let object = match shape.kind {
            Kind::Unsigned | Kind::Character => return Self::Unsigned(word),
            Kind::Signed => return Self::Signed(signed(word, shape.size)),
            Kind::Named(name) => return Self::Named(name(word)),
            Kind::Version => return Self::Version(Version::from_packed(word as u32)),
            Kind::Real if shape.size == 4 => return Self::Float(f32::from_bits(word as u32)),
            Kind::Real => return Self::Double(f64::from_bits(word)),
            _ if word == 0 => None,
            Kind::Counted(ty) => objects.get((ty, word)),
            _ => objects.find_usable(word),
        };
        object.map_or(Self::Address(word), |object| Self::Object(object))
    }

    fn text(text: &'a Text) -> Self {
        Self::Text { bytes: &text.bytes, is_cut: text.is_cut }
    }

    /// Decodes one value of this `shape` from its `bytes`.
    fn stored(shape: &Shape, bytes: &'a [u8], objects: &'a ObjectTable) -> Self {
        match shape.kind {
            Kind::Array(element) => {
                Self::array(element, bytes, (shape.size / element.size.max(1)) as u64, objects)
            }
            Kind::Struct(members) => {
                let members = members.iter().map(|&(name, offset, member)| {
                    (name, Self::stored(member, &bytes[offset..][..member.size], objects))
                });
                Self::Struct(members.collect())
            }
            Kind::Bytes => Self::untyped(bytes, shape.size as u64, objects),
            _ => Self::scalar(shape, word(bytes), objects),
        }
    }

    /// Decodes an array of `count` elements, whose start is in `bytes`. An array of characters becomes a string.
    fn array(element: &Shape, bytes: &'a [u8], count: u64, objects: &'a ObjectTable) -> Self {
        if let Kind::Character = element.kind {
            return Self::Text {
                bytes: bytes.split(|byte| *byte == 0).next().unwrap_or_default(),
                is_cut: false,
            };
        }
        let elements = bytes.chunks_exact(element.size.max(1));
        Self::Array {
            first: elements.map(|bytes| Self::stored(element, bytes, objects)).collect(),
            count,
        }
    }

    /// Decodes bytes of no known type, such as a kernel's argument. If they equal a live handle, they are shown as that
    /// object.
    fn untyped(first: &'a [u8], size: u64, objects: &'a ObjectTable) -> Self {
        let handle = (size == size_of::<usize>() as u64).then(|| word(first));
        let object = handle.and_then(|handle| objects.find_usable(handle));
        object.map_or(Self::Bytes { first, size }, |object| Self::Object(object))
    }

    /// Decodes the reply to a query. If its size does not fit its type, it is shown as bytes.
    fn reply(
        answer: Option<&Answer>,
        bytes: &'a [u8],
        size: u64,
        objects: &'a ObjectTable,
    ) -> Self {
        let Some(&Answer { shape, is_array, properties, .. }) = answer else {
            return Self::untyped(bytes, size, objects);
        };
        let one = shape.size as u64;
        match properties {
            _ if !is_array && size == one => Self::stored(shape, bytes, objects),
            _ if !is_array || size.checked_rem(one) != Some(0) => {
                Self::untyped(bytes, size, objects)
            }
            Some(keys) => Self::properties(keys, shape, bytes, objects),
            None => Self::array(shape, bytes, size / one, objects),
        }
    }

    /// Decodes a property list whose elements have this `shape`.
    fn properties(
        keys: &[Property],
        shape: &Shape,
        bytes: &[u8],
        objects: &'a ObjectTable,
    ) -> Self {
        let widened = |bytes| signed(word(bytes), shape.size) as u64;
        let words: Vec<u64> = bytes.chunks_exact(shape.size).map(widened).collect();
        let (mut known, mut next_key) = (Vec::new(), 0);
        for (key, values) in Property::entries(keys, &words) {
            let Some(property) = keys.iter().find(|property| property.key == key) else { break };
            let value = |word: &u64| Self::scalar(property.shape, *word, objects);
            let value = match property.end {
                None => value(&values[0]),
                Some(_) => Self::Array {
                    first: values.iter().map(value).collect(),
                    count: values.len() as u64,
                },
            };
            known.push((property.name, value));
            next_key += 1 + values.len() + usize::from(property.end.is_some());
        }
        Self::Properties {
            known,
            unknown_key: words.get(next_key).copied().filter(|key| *key != 0),
        }
    }
}
