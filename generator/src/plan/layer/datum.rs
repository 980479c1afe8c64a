//! A constant value of any of the types that describe a command.

use clbind_registry::api::ParameterId;
use std::collections::{HashMap, HashSet};

pub type Fields = Vec<(&'static str, Datum)>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Datum {
    Number(i128),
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
    Pair(Box<[Datum; 2]>),
    /// The description of this type of handle.
    Handle(String),
    /// One of [`Constants`], by its name.
    Constant(String),
}

/// Values that many commands have, each written once.
#[derive(Default)]
pub struct Constants {
    by_value: HashMap<Datum, String>,
    names: HashSet<String>,
    /// Each with its name and its type.
    pub planned: Vec<(String, &'static str, Datum)>,
}

impl Constants {
    /// The constant for `value`. A new one is named after its type and `word`.
    pub fn of(&mut self, ty: &'static str, word: &str, value: Datum) -> Datum {
        let name = self.by_value.entry(value).or_insert_with_key(|value| {
            let word = word.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let stem = format!("{ty}_{word}").to_uppercase();
            let numbered = (2..).map(|number| format!("{stem}_{number}"));
            let mut names = [stem.clone()].into_iter().chain(numbered);
            let name =
                names.find(|name| self.names.insert(name.clone())).expect("numbers do not run out");
            self.planned.push((name.clone(), ty, value.clone()));
            name
        });
        Datum::Constant(name.clone())
    }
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
        Self::Number(number as i128)
    }
}

impl From<i128> for Datum {
    fn from(number: i128) -> Self {
        Self::Number(number)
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
