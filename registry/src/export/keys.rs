//! Queries and property lists.

use super::shape::Typed;
use crate::{
    Diagnostic, Location, Model, Result,
    api::{self, Closure, Encoding},
    c::Type,
};
use serde::Serialize;
use std::collections::BTreeMap;

/// A key of a `clGet*Info` command.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Query<'a> {
    result: Typed,
    answer: Answer,
    /// The type of its argument, if it takes one.
    input: Option<Typed>,
    /// For `buffers`, the key that gives their sizes.
    sizes: Option<&'a str>,
    /// Whether the reply may have no bytes although its type has a size.
    may_be_empty: bool,
    /// Whether the caller has a reference to each handle in the reply. Null if the reply has no handles.
    is_owned: Option<bool>,
    /// If the reply is a property list, its entry in `property_lists`.
    property_list: Option<&'a str>,
}

/// What the bytes of a reply are.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
enum Answer {
    /// One value of the result's type.
    One,
    /// Any number of the result's elements.
    Many,
    /// A `cl_bool`.
    Boolean,
    /// Characters, up to a NUL.
    Text,
    /// Pointers to C strings that the driver owns.
    Texts,
    /// Pointers that the caller supplies, to buffers that the driver fills.
    Buffers,
}

/// A kind of list in which each key is followed by its value. A zero in the place of a key ends it.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PropertyList<'a> {
    /// The C types that its words have in one command or another, all the same underneath.
    types: Vec<&'a str>,
    keys: BTreeMap<&'a str, Property<'a>>,
}

/// What follows a key in a property list.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Property<'a> {
    /// The type of its value, or of each one in its nested list.
    #[serde(flatten)]
    value: Typed,
    encoding: Encoding,
    /// The constant that ends its nested list. Null if it takes one value.
    terminator: Option<&'a str>,
    /// Whether every list must have it.
    required: bool,
}

fn require<'n>(
    closure: &mut Closure<'_>,
    types: impl IntoIterator<Item = &'n Type>,
    names: impl IntoIterator<Item = &'n String>,
    location: &Location,
) -> Result<()> {
    let mut names: Vec<&str> = names.into_iter().map(String::as_str).collect();
    types.into_iter().for_each(|ty| ty.references(&mut names));
    names.into_iter().try_for_each(|name| closure.require(name, location))
}

pub fn queries<'a>(
    model: &'a Model,
    closure: &mut Closure<'a>,
    misfits: &mut Vec<Diagnostic>,
) -> Result<BTreeMap<&'a str, BTreeMap<&'a str, Query<'a>>>> {
    let mut queries: BTreeMap<&str, BTreeMap<_, _>> = BTreeMap::new();
    let is_wanted = |query: &&crate::Query| {
        closure.contains(&query.key)
            || (closure.contains(&query.key_type)
                && !model.is_core(&query.key_type)
                && model.is_core(&query.key))
    };
    for query in model.queries().iter().filter(is_wanted).collect::<Vec<_>>() {
        let answer = match model.answer(query) {
            Ok(api::Answer::One(_)) => Answer::One,
            Ok(api::Answer::Many(_)) => Answer::Many,
            Ok(api::Answer::Boolean) => Answer::Boolean,
            Ok(api::Answer::Text) => Answer::Text,
            Ok(api::Answer::Texts) => Answer::Texts,
            Ok(api::Answer::Buffers) => Answer::Buffers,
            Err(cause) => {
                misfits.push(query.location.error(format!("`{}`: {cause}", query.key)));
                continue;
            }
        };
        let names = [&query.key, &query.key_type]
            .into_iter()
            .chain(&query.sizes)
            .chain(&query.property_list);
        require(closure, query.input.iter().chain([&query.result]), names, &query.location)?;
        let exported = Query {
            result: Typed::new(model, &query.result),
            answer,
            input: query.input.as_ref().map(|ty| Typed::new(model, ty)),
            sizes: query.sizes.as_deref(),
            may_be_empty: query.may_be_empty,
            is_owned: model
                .is_handle(model.innermost(&query.result))
                .then(|| query.is_owned == Some(true)),
            property_list: query.property_list.as_deref(),
        };
        queries.entry(&query.key_type).or_default().insert(query.key.as_str(), exported);
    }
    Ok(queries)
}

/// The lists whose words or keys are in `closure`, each with those keys and the core ones.
pub fn lists<'a>(
    model: &'a Model,
    closure: &mut Closure<'a>,
    misfits: &mut Vec<Diagnostic>,
) -> Result<BTreeMap<&'a str, PropertyList<'a>>> {
    let mut lists = BTreeMap::new();
    let is_wanted = |list: &&crate::PropertyList| {
        list.keys
            .iter()
            .map(|property| &property.key)
            .chain(&list.words)
            .any(|name| closure.contains(name))
    };
    for list in model.property_lists().iter().filter(is_wanted).collect::<Vec<_>>() {
        let mut keys = BTreeMap::new();
        require(closure, [], &list.words[..1], &list.location)?;
        for property @ crate::Property { key, value, end, required, location, .. } in &list.keys {
            match model.encoding(property) {
                _ if !closure.contains(key) && !model.is_core(key) => {}
                Ok(encoding) => {
                    require(closure, [value], end.iter().chain([key]), location)?;
                    let exported = Property {
                        value: Typed::new(model, value),
                        encoding,
                        terminator: end.as_deref(),
                        required: *required,
                    };
                    keys.insert(key.as_str(), exported);
                }
                Err(cause) => misfits.push(location.error(format!("`{key}`: {cause}"))),
            }
        }
        let types =
            list.words.iter().map(String::as_str).filter(|word| closure.contains(word)).collect();
        lists.insert(list.words[0].as_str(), PropertyList { types, keys });
    }
    Ok(lists)
}
