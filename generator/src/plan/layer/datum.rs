//! A constant value of any of the types that describe a command.

use clbind_registry::api::ParameterId;

pub type Fields = Vec<(&'static str, Datum)>;

#[derive(Clone, PartialEq)]
pub enum Datum {
    Number(u64),
    Bool(bool),
    Text(String),
    /// A variant without fields, or a constant.
    Path(&'static str),
    /// A variant with unnamed fields, or what a function makes.
    Applied(&'static str, Vec<Datum>),
    Struct(&'static str, Fields),
    /// A struct that has the other fields of this one.
    Changed(&'static str, Fields, Box<Datum>),
    Slice(Vec<Datum>),
    /// The description of this type of handle.
    Handle(String),
}

impl Datum {
    pub fn of(path: &'static str, field: impl Into<Self>) -> Self {
        Self::Applied(path, vec![field.into()])
    }

    pub fn slice<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::Slice(items.into_iter().map(Into::into).collect())
    }

    /// `base`, but for those of `fields` that are not false, empty or absent.
    pub fn changed(path: &'static str, mut fields: Fields, base: Self) -> Self {
        let blanks = [Self::Bool(false), Self::Slice(Vec::new()), Self::Path("None")];
        fields.retain(|(_, value)| !blanks.contains(value));
        if fields.is_empty() { base } else { Self::Changed(path, fields, base.into()) }
    }
}

/// The fields of a struct, written as in Rust. Each value is anything that turns into a [`Datum`].
macro_rules! fields {
    ($($name:ident $(: $value:expr)?),* $(,)?) => {
        vec![$((stringify!($name), Datum::from(fields!(@value $name $(, $value)?)))),*]
    };
    (@value $name:ident) => { $name };
    (@value $name:ident, $value:expr) => { $value };
}
pub(super) use fields;

impl From<usize> for Datum {
    fn from(number: usize) -> Self {
        Self::Number(number as u64)
    }
}

impl From<ParameterId<'_>> for Datum {
    fn from(parameter: ParameterId<'_>) -> Self {
        parameter.position.into()
    }
}

impl From<bool> for Datum {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<&str> for Datum {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl<T: Into<Self>> From<Option<T>> for Datum {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::Path("None"), |value| Self::of("Some", value))
    }
}
