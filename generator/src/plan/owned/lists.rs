//! Plans the builders of property lists whose setters take owning types.

use super::{numbers::showing_features, types::TypeCatalog};
use crate::{
    plan::{
        lists::{Conversion, List, Setter},
        support_files::Gate,
    },
    support::owned::PLATFORM,
};
use clbind_registry::{Model, api::Encoding};

/// The methods that every builder of `owned` has, whose names no setter can take.
const TAKEN: [&str; 3] = ["first", "foreign", "holding"];

/// The builder in `owned` for one kind of property list. [`TypeCatalog::lists`] has its name, unless another type has
/// taken that.
pub struct Builder {
    /// One for each of the wrappers' setters, unless its name is taken.
    pub setters: Vec<Option<SetterValue>>,
    /// See [`showing_features`].
    pub shown_with: Vec<String>,
}

/// The type of the value that a setter takes.
pub enum SetterValue {
    /// The same as the wrappers' setter.
    Same,
    Number(String),
    Object {
        ty: String,
        gate: Gate,
    },
    /// An address, or a handle that no type owns. It is taken as by the wrappers' setter, and makes the setter
    /// `unsafe`.
    Address,
}

pub fn plan<'a>(
    model: &'a Model,
    catalog: &mut TypeCatalog<'a>,
    lists: &[List<'a>],
) -> Vec<Builder> {
    let mut builders = Vec::new();
    for list in lists {
        let kind = list.facts.name.as_str();
        let name = format!("{kind}Properties");
        if catalog.reserve(&name) {
            catalog.lists.insert(kind, name);
        }
        let mut values = list.setters.iter().map(|setter| &setter.property.value);
        if values.any(|ty| model.handle_name(ty) == Some(PLATFORM)) {
            catalog.lists_with_platform.insert(kind);
        }
        let is_free = |setter: &Setter<'_>| {
            let constructors = setter.constructors.iter().map(|constructor| constructor.name);
            constructors.chain([setter.name.as_str()]).all(|name| !TAKEN.contains(&name))
        };
        let setters = list
            .setters
            .iter()
            .map(|setter| is_free(setter).then(|| value(model, catalog, setter)));
        let shown_with = showing_features(model, list.facts.words.iter().map(String::as_str));
        builders.push(Builder { setters: setters.collect(), shown_with });
    }
    builders
}

fn value(model: &Model, catalog: &TypeCatalog<'_>, setter: &Setter<'_>) -> SetterValue {
    let property = setter.property;
    if let Some(owning) = catalog.shared(model, &property.value) {
        return SetterValue::Object { ty: owning.name.clone(), gate: owning.gate.clone() };
    }
    match (&setter.conversion, model.encoding(property)) {
        (Conversion::FromBool | Conversion::FromFloat, _) => SetterValue::Same,
        (Conversion::Cast, Ok(Encoding::Integer)) => catalog
            .number(model, &property.key, &property.value)
            .map_or(SetterValue::Same, |number| SetterValue::Number(number.name.clone())),
        _ => SetterValue::Address,
    }
}
