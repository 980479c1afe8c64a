//! Plans the Rust form of a C struct or union: its fields' names, and the traits that it can have.

use super::{
    provenance::Condition,
    types::{RustCode, TypeMapper},
};
use crate::names;
use clbind_registry::{
    Model,
    c::{Declaration, Member, Primitive, Type},
};

/// A struct or a union as Rust declares it.
pub struct Aggregate<'a> {
    pub is_union: bool,
    pub fields: Vec<Field<'a>>,
    pub equality: Equality,
    /// Whether it gets `Eq` and `Hash`, which needs equality and only integers and handles as members.
    pub is_hashable: bool,
    pub has_no_padding: bool,
}

/// A field of a generated struct or union.
pub struct Field<'a> {
    pub name: String,
    pub summary: Option<String>,
    pub content: Content<'a>,
    /// Whether it is an array of `char`, which ends at a NUL.
    pub is_text: bool,
    pub when: Vec<Condition<'a>>,
}

/// The type of a field: one that C declares, or a union type that we name for an anonymous union.
pub enum Content<'a> {
    /// An ordinary member. An anonymous union whose members all have one type is such a field too, and `also_called`
    /// has its other names.
    Declared {
        in_c: String,
        ty: RustCode,
        also_called: Vec<&'a str>,
    },
    Union {
        name: String,
        fields: Vec<Field<'a>>,
    },
}

impl<'a> Field<'a> {
    pub fn new(name: String, in_c: String, ty: RustCode) -> Self {
        let content = Content::Declared { in_c, ty, also_called: Vec::new() };
        Self { name, summary: None, content, is_text: false, when: Vec::new() }
    }
}

/// How a struct gets `PartialEq`, if it does.
pub enum Equality {
    None,
    Derived,
    /// By a written `impl`, which compares `char` arrays only up to their NUL.
    ByText,
}

/// Plans a union like a struct, except that no member is read as text and it cannot be compared.
pub fn of_union<'a>(types: TypeMapper<'_>, owner: &str, members: &'a [Member]) -> Aggregate<'a> {
    let mut planned = of_struct(types, owner, members);
    planned.fields.iter_mut().for_each(|field| field.is_text = false);
    Aggregate { is_union: true, equality: Equality::None, is_hashable: false, ..planned }
}

pub fn of_struct<'a>(types: TypeMapper<'_>, owner: &str, members: &'a [Member]) -> Aggregate<'a> {
    let model = types.model;
    let declarations = || members.iter().flat_map(Member::fields);
    let mut rust_names =
        names::distinct(declarations().map(|field| field.name.as_str()), names::field).into_iter();
    let (mut fields, mut unions) = (Vec::new(), 0);
    for member in members {
        let mut own: Vec<Field<'a>> = member
            .fields()
            .iter()
            .zip(&mut rust_names)
            .map(|(declaration, name)| Field {
                summary: model.member_summary(owner, &declaration.name).map(str::to_owned),
                is_text: matches!(member, Member::Field(_)) && is_text(&declaration.ty),
                ..Field::new(name, declaration.to_string(), types.of(&declaration.ty))
            })
            .collect();
        fields.push(match member.fields() {
            [others @ .., declaration] if others.iter().all(|other| other.ty == declaration.ty) => {
                let last = own.remove(others.len());
                let names = others.iter().map(|other| other.name.as_str());
                let also_called = names.filter(|name| *name != last.name).collect();
                let (in_c, ty) = (declaration.to_string(), types.of(&declaration.ty));
                Field { content: Content::Declared { in_c, ty, also_called }, ..last }
            }
            _ => {
                let name = names::unique(format!("union{unions}"), |name| {
                    declarations().all(|field| field.name != name)
                });
                let type_name = names::unique(format!("{owner}_{name}"), |name| {
                    !model.registry().items.contains_key(name)
                });
                unions += 1;
                let content = Content::Union { name: type_name, fields: own };
                Field { name, summary: None, content, is_text: false, when: Vec::new() }
            }
        });
    }
    let equality = match () {
        _ if unions > 0 || !declarations().all(|field| is_comparable(model, &field.ty)) => {
            Equality::None
        }
        _ if fields.iter().any(|field| field.is_text) => Equality::ByText,
        _ => Equality::Derived,
    };
    let primitive =
        |field: &Declaration| field.ty.name().and_then(|name| model.registry().primitive(name));
    let first = declarations().next().and_then(primitive);
    let has_no_padding = first.is_some() && declarations().all(|field| primitive(field) == first);
    let is_whole = |field: &Declaration| {
        let ty = model.innermost(&field.ty);
        let primitive = ty.name().and_then(|name| model.registry().primitive(name));
        model.is_handle(ty) || primitive.is_some_and(Primitive::is_integer)
    };
    let is_hashable = !matches!(equality, Equality::None) && declarations().all(is_whole);
    Aggregate { is_union: false, fields, equality, is_hashable, has_no_padding }
}

fn is_text(ty: &Type) -> bool {
    matches!(ty, Type::Array(element, _) if element.name() == Some("char"))
}

fn is_comparable(model: &Model, ty: &Type) -> bool {
    let ty = model.innermost(ty);
    !model.is_callback(ty) && model.members(ty).is_none()
}
