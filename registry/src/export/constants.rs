//! Constants, their groups, and macros.

use super::interfaces::{Owner, owners};
use crate::{
    Definition, Item, Model,
    api::{Closure, Group},
    c::Value,
};
use serde::Serialize;
use std::collections::BTreeMap;

/// A constant.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Constant<'a> {
    /// What it means, in a sentence or two in which backticks mark C names. Null if the overlay does not say.
    summary: Option<&'a str>,
    /// The name of its C type.
    #[serde(rename = "type")]
    type_name: &'a str,
    /// Its value in that type, as text, because a JSON number may lose bits. An integer is decimal.
    /// Any other number is exact as a `double`, or is `NaN`, `Infinity` or `-Infinity`.
    value: String,
    /// The same where pointers have 32 bits. It is left out unless it differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    value_32: Option<String>,
    owners: Vec<Owner<'a>>,
    /// What whoever uses it as a key or a flag must ensure.
    duties: Vec<&'a str>,
    /// Whether it is a memory flag with which the driver keeps the host pointer of a new object.
    retains_host_pointer: bool,
}

/// A macro that takes parameters.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Macro<'a> {
    /// What it means, in a sentence or two in which backticks mark C names. Null if the overlay does not say.
    summary: Option<&'a str>,
    parameters: &'a [String],
    /// A C expression.
    body: String,
    /// The name of the C type of its parameters and its result, if that is known.
    #[serde(rename = "type")]
    type_name: Option<&'a str>,
}

fn text(value: Value) -> String {
    match value {
        Value::Int { value, .. } => value.to_string(),
        Value::Float(value) => text(Value::Double(value.into())),
        Value::Double(value) => format!("{value:?}").replace("inf", "Infinity"),
    }
}

pub fn constant<'a>(model: &'a Model, item: &Item) -> Option<Constant<'a>> {
    let facts = model.constant(&item.name)?;
    let [value, value_32] = [facts.value, facts.value_32].map(text);
    Some(Constant {
        summary: model.summary(&item.name),
        type_name: &facts.type_name,
        value_32: (value_32 != value).then_some(value_32),
        value,
        owners: owners(model, &item.name),
        duties: model.constant_duties(&item.name).collect(),
        retains_host_pointer: model.overlay.retaining_flags.contains_key(&item.name),
    })
}

pub fn function<'a>(model: &'a Model, item: &'a Item) -> Option<Macro<'a>> {
    let Definition::Macro { params, body } = &item.definition else { return None };
    Some(Macro {
        summary: model.summary(&item.name),
        parameters: params,
        body: body.to_string(),
        type_name: model.macro_type(&item.name),
    })
}

/// The groups of the types in `closure`, which gains their core members: an extension's commands take those too.
pub fn groups<'a>(model: &'a Model, closure: &mut Closure<'a>) -> BTreeMap<&'a str, Group<'a>> {
    let mut groups = model.groups();
    // Core queries are no part of an extension that merely adds a key.
    let is_of_values = |name: &str| model.queries().iter().all(|query| query.key_type != name);
    let wanted: Vec<_> = groups
        .iter()
        .filter(|group| closure.contains(group.name) && is_of_values(group.name))
        .collect();
    for member in
        wanted.iter().flat_map(|group| &group.members).filter(|member| model.is_core(member))
    {
        _ = closure.require(member, &model.registry.items[*member].location);
    }
    groups.iter_mut().for_each(|group| group.members.retain(|member| closure.contains(member)));
    groups.retain(|group| {
        closure.contains(group.name) || (group.name != group.type_name && !group.members.is_empty())
    });
    groups.into_iter().map(|group| (group.name, group)).collect()
}
