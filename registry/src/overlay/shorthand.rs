//! Lets an overlay entry be written as a string in the place of a table.

use serde::{Deserialize, Deserializer, de};
use std::{fmt, marker::PhantomData};

/// A table that may be written as just its first field. Unlike an untagged enum, it keeps serde's
/// message about a mistyped field.
#[derive(Clone, Debug)]
pub(crate) struct Shorthand<T>(pub T);

impl<'de, T: Deserialize<'de> + for<'a> From<&'a str>> Deserialize<'de> for Shorthand<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ShorthandVisitor(PhantomData))
    }
}

/// The serde visitor that takes either a string or a table.
struct ShorthandVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + for<'a> From<&'a str>> de::Visitor<'de> for ShorthandVisitor<T> {
    type Value = Shorthand<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a table")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Shorthand<T>, E> {
        Ok(Shorthand(text.into()))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Shorthand<T>, A::Error> {
        T::deserialize(de::value::MapAccessDeserializer::new(map)).map(Shorthand)
    }
}
