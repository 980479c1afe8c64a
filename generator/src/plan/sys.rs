//! The module `sys`: the Rust form of each item, and the file that it is in.

use super::{
    about::About,
    aggregates::{self, Aggregate},
    macros,
    types::{Function, Rust, Types},
};
use clbind_registry::{
    Definition, Item, Model, Version,
    c::{Expr, Primitive, Type, Value, is_identifier},
};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Sys<'a> {
    pub commands: Vec<SysItem<'a>>,
    pub constants: Vec<SysItem<'a>>,
    pub types: Vec<SysItem<'a>>,
    pub vectors: Vec<SysItem<'a>>,
    /// The vector types of one size share a struct, because one for each slows every build.
    pub vector_sizes: BTreeSet<u32>,
    /// The core's functions, if the output can link them.
    pub linked: Vec<Linked<'a>>,
    /// Constants with what older releases call them.
    pub former_names: Vec<[&'a str; 2]>,
}

pub struct SysItem<'a> {
    pub name: &'a str,
    pub about: About<'a>,
    pub kind: Kind<'a>,
}

pub enum Kind<'a> {
    Alias {
        in_c: &'a Type,
        target: Rust,
    },
    Handle,
    Opaque,
    Aggregate(Aggregate<'a>),
    /// Two C names can be one Rust type, which gets its traits with the first.
    Vector {
        element: &'a str,
        lanes: u32,
        size: u32,
        is_first_name: bool,
    },
    Constant {
        ty: Rust,
        meaning: Meaning<'a>,
        value: Number,
    },
    Macro(macros::Function),
    /// It gets the type of a pointer to it.
    Command(Function),
}

pub enum Meaning<'a> {
    Status,
    Bit {
        position: u32,
        of: &'a str,
    },
    /// A literal of this C type.
    Literal(&'a str),
    Expression(&'a Expr),
}

pub enum Number {
    Fixed(Rust),
    /// For pointers of 32 bits, and of 64.
    ByPointerWidth([Rust; 2]),
}

pub struct Linked<'a> {
    pub name: &'a str,
    pub about: About<'a>,
    pub function: Function,
    pub version: Version,
}

pub fn plan<'a>(model: &'a Model, items: &[&'a Item], can_link: bool) -> Sys<'a> {
    let (mut sys, mut shapes, types) = (Sys::default(), Vec::new(), Types::in_sys(model));
    for item in items {
        let name = item.name.as_str();
        let (part, kind) = match &item.definition {
            Definition::Alias(ty) => {
                let is_vector =
                    matches!(model.registry().definition_of(ty), Some(Definition::Vector { .. }));
                (
                    if is_vector { &mut sys.vectors } else { &mut sys.types },
                    Some(Kind::Alias { in_c: ty, target: types.of(ty) }),
                )
            }
            Definition::Handle => (&mut sys.types, Some(Kind::Handle)),
            Definition::Struct(members) | Definition::Union(members) => {
                (&mut sys.types, Some(Kind::Aggregate(aggregates::plan(model, item, members))))
            }
            Definition::Vector { element, lanes } => {
                let shape = (model.registry().primitive(element), *lanes);
                let (size, is_first_name) = (lanes * lane_size(shape.0), !shapes.contains(&shape));
                shapes.push(shape);
                sys.vector_sizes.insert(size);
                (
                    &mut sys.vectors,
                    Some(Kind::Vector { element, lanes: *lanes, size, is_first_name }),
                )
            }
            Definition::Constant(expr) => {
                let former = model
                    .overlay()
                    .former_name(name)
                    .filter(|former| *former != name && is_identifier(former));
                sys.former_names.extend(former.map(|former| [name, former]));
                (&mut sys.constants, constant(model, name, expr))
            }
            Definition::Macro { params, body } => {
                (&mut sys.constants, macros::function(model, name, params, body).map(Kind::Macro))
            }
            Definition::Command(signature) => {
                let version = model
                    .requirements(name)
                    .filter_map(|(owner, _)| owner.core)
                    .min()
                    .filter(|_| can_link);
                sys.linked.extend(version.map(|version| Linked {
                    name,
                    about: About::of(model, name),
                    function: types.function(signature),
                    version,
                }));
                (&mut sys.commands, Some(Kind::Command(types.function(signature))))
            }
            _ => (&mut sys.types, Some(Kind::Opaque)),
        };
        part.extend(kind.map(|kind| SysItem { name, about: About::of(model, name), kind }));
    }
    sys
}

fn lane_size(element: Option<Primitive>) -> u32 {
    match element {
        Some(Primitive::Int { bits, .. }) => bits / 8,
        Some(Primitive::Float) => 4,
        _ => 8,
    }
}

fn constant<'a>(model: &'a Model, name: &str, expr: &'a Expr) -> Option<Kind<'a>> {
    let facts = model.constant(name)?;
    let meaning = match expr {
        _ if facts.is_status => Meaning::Status,
        Expr::Bit(position) => Meaning::Bit { position: *position, of: &facts.type_name },
        Expr::Number(_) | Expr::ByPointerWidth(_) => Meaning::Literal(&facts.type_name),
        Expr::Unary(_, operand) if matches!(**operand, Expr::Number(_)) => {
            Meaning::Literal(&facts.type_name)
        }
        _ => Meaning::Expression(expr),
    };
    let value = match [facts.value_32, facts.value].map(|value| number(value, expr)) {
        [narrow, wide] if narrow == wide => Number::Fixed(wide),
        both => Number::ByPointerWidth(both),
    };
    Some(Kind::Constant { ty: Types::in_sys(model).named(&facts.type_name), meaning, value })
}

/// A value, in the notation of the expression that it comes from.
fn number(value: Value, expr: &Expr) -> Rust {
    let real = |ty: &str, value: f64, digits: String| match value {
        _ if value.is_nan() => format!("{ty}::NAN"),
        f64::INFINITY => format!("{ty}::INFINITY"),
        f64::NEG_INFINITY => format!("{ty}::NEG_INFINITY"),
        _ => digits,
    };
    Rust(match (value, expr) {
        (Value::Float(value), _) => real("f32", value.into(), format!("{value:?}")),
        (Value::Double(value), _) => real("f64", value, format!("{value:?}")),
        (Value::Int { value: value @ 0.., .. }, Expr::Bit(_)) => format!("{value:#X}"),
        (Value::Int { value, .. }, Expr::Number(text)) if !text.contains(['x', 'X']) => {
            value.to_string()
        }
        (Value::Int { value: value @ ..10, .. }, _) => value.to_string(),
        (Value::Int { value, .. }, _) => format!("{value:#X}"),
    })
}
