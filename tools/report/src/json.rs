//! Serializes a `Value` as JSON. One that has no JSON equivalent becomes a string.

use crate::Value;
use serde::{Serialize, Serializer};

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Unsigned(number) => serializer.serialize_u64(number),
            Self::Signed(number) => serializer.serialize_i64(number),
            Self::Float(number) if number.is_finite() => serializer.serialize_f32(number),
            Self::Double(number) if number.is_finite() => serializer.serialize_f64(number),
            Self::Address(0) => serializer.serialize_none(),
            Self::Object(object) => {
                let name = object.name.as_ref().map(|name| format!(" {name}")).unwrap_or_default();
                serializer.collect_str(&format_args!("{}#{}{name}", object.kind, object.ordinal))
            }
            Self::Text { bytes, .. } => serializer.serialize_str(&String::from_utf8_lossy(bytes)),
            Self::Array { ref first, count } => {
                let rest = (count > first.len() as u64).then(|| format!(".. {count} in all"));
                let rest = rest.as_deref().map(string);
                serializer.collect_seq(first.iter().chain(&rest))
            }
            Self::Struct(ref members) => {
                serializer.collect_map(members.iter().map(|(name, value)| (name, value)))
            }
            Self::Properties { ref known, unknown_key } => {
                let (unknown_key, rest) =
                    (unknown_key.map(|key| format!("{key:#x}")), string(".."));
                let known = known.iter().map(|(name, value)| (*name, value));
                serializer.collect_map(known.chain(unknown_key.as_deref().map(|key| (key, &rest))))
            }
            Self::Float(_)
            | Self::Double(_)
            | Self::Named(_)
            | Self::Version(_)
            | Self::Address(_)
            | Self::Bytes { .. } => serializer.collect_str(&format_args!("{self:#}")),
        }
    }
}

fn string(text: &str) -> Value<'_> {
    Value::Text { bytes: text.as_bytes(), is_cut: false }
}
