//! Named types, structs and unions.

use super::shape::Typed;
use crate::{Definition, Item, Model, c};
use serde::Serialize;

/// A type that is no struct or union.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum NamedType<'a> {
    /// Another name for a type.
    Alias(Typed),
    /// A pointer to something that only the driver knows.
    Handle,
    /// It can only be pointed to.
    Opaque,
    /// An array that is aligned to its whole size.
    Vector { element: &'a str, lanes: u32 },
}

/// A struct or a union, which has C's usual layout.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Struct<'a> {
    /// What it means, in a sentence or two in which backticks mark C names. Null if the overlay does not say.
    summary: Option<&'a str>,
    is_union: bool,
    members: Vec<Member<'a>>,
}

/// A member of a struct.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
enum Member<'a> {
    Field(Field<'a>),
    /// An anonymous union.
    Union {
        union: Vec<Field<'a>>,
    },
}

/// A named member of a struct or a union.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Field<'a> {
    name: &'a str,
    /// What it means, in a sentence or two in which backticks mark C names. Null if the overlay does not say.
    summary: Option<&'a str>,
    #[serde(flatten)]
    ty: Typed,
    /// The member that counts what it points to: elements or, behind a `void *`, bytes.
    count: Option<&'a str>,
    /// How much it points to, in words, if no member always tells.
    count_varies: Option<&'a str>,
}

pub fn named_type<'a>(model: &Model, item: &'a Item) -> Option<NamedType<'a>> {
    match &item.definition {
        Definition::Alias(ty) => Some(NamedType::Alias(Typed::new(model, ty))),
        Definition::Handle => Some(NamedType::Handle),
        Definition::Opaque => Some(NamedType::Opaque),
        Definition::Vector { element, lanes } => Some(NamedType::Vector { element, lanes: *lanes }),
        Definition::Struct(_)
        | Definition::Union(_)
        | Definition::Constant(_)
        | Definition::Macro { .. }
        | Definition::Command(_) => None,
    }
}

pub fn aggregate<'a>(model: &'a Model, item: &'a Item) -> Option<Struct<'a>> {
    let field = |field: &'a c::Declaration| Field {
        name: &field.name,
        summary: model.member_summary(&item.name, &field.name),
        ty: Typed::new(model, &field.ty),
        count: model.count_in(&item.name, &field.name),
        count_varies: model.varying_count_in(&item.name, &field.name),
    };
    let members = item.definition.members()?.iter().map(|member| match member {
        c::Member::Field(only) => Member::Field(field(only)),
        c::Member::Union(fields) => Member::Union { union: fields.iter().map(field).collect() },
    });
    Some(Struct {
        summary: model.summary(&item.name),
        is_union: matches!(item.definition, Definition::Union(_)),
        members: members.collect(),
    })
}
