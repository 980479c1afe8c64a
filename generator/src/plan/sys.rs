//! The module `sys`: the Rust form of each item, and the file that it is in.

use super::{
    about::{About, Condition},
    aggregates::{self, Aggregate},
    macros,
    types::{FUNCTION_POINTER, Function, Rust, Types},
};
use clbind_registry::{
    Definition, Item, Model, Version,
    api::Exporters,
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
    /// The functions that ICD loaders export, if the output can link them.
    pub linked: Vec<Linked<'a>>,
    /// Constants with what older releases call them.
    pub former_names: Vec<[&'a str; 2]>,
    pub flavor: Flavor,
}

/// What the declarations can rely on.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Flavor {
    /// They stand alone, so they have no trait or method that needs bytemuck or the support code.
    Bare,
    #[default]
    WithSupport,
}

pub struct SysItem<'a> {
    pub name: String,
    pub about: About<'a>,
    pub kind: Kind<'a>,
    pub when: Vec<Condition<'a>>,
}

impl<'a> SysItem<'a> {
    pub fn new(name: impl Into<String>, about: About<'a>, kind: Kind<'a>) -> Self {
        Self { name: name.into(), about, kind, when: Vec::new() }
    }
}

pub enum Kind<'a> {
    Alias {
        in_c: String,
        target: Rust,
    },
    Handle,
    Opaque,
    Aggregate(Aggregate<'a>),
    /// Two C names can stand for one Rust type, so only the first name implements its traits.
    Vector {
        /// The type of a lane in C, and in Rust.
        element: &'a str,
        lane: Rust,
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
    /// The type of a pointer to a command. `pointer` is what stands before its parameters.
    Command {
        of: &'a str,
        pointer: Rust,
        function: Function,
        is_optional: bool,
    },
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
    /// The first core version that has it.
    pub version: Option<Version>,
    pub is_in_every_loader: bool,
    pub when: Vec<Condition<'a>>,
}

impl<'a> Linked<'a> {
    pub fn new(model: &'a Model, name: &'a str, function: Function) -> Self {
        Self {
            name,
            about: About::of(model, name),
            function,
            version: model.requirements(name).filter_map(|(owner, _)| owner.core).min(),
            is_in_every_loader: model.exporters(name) == Exporters::All,
            when: Vec::new(),
        }
    }
}

pub fn plan<'a>(model: &'a Model, items: &[&'a Item]) -> Sys<'a> {
    let (mut sys, mut shapes, types) = (Sys::default(), Vec::new(), Types::in_sys(model));
    for item in items {
        let (mut name, about) = (item.name.clone(), About::of(model, &item.name));
        let Some(mut kind) = kind(model, types, item) else { continue };
        let part = match (&item.definition, &mut kind) {
            (_, Kind::Vector { element, lanes, size, is_first_name, .. }) => {
                let shape = (model.registry().primitive(element), *lanes);
                *is_first_name = !shapes.contains(&shape);
                shapes.push(shape);
                sys.vector_sizes.insert(*size);
                &mut sys.vectors
            }
            (Definition::Alias(ty), _) if is_vector(model, ty) => &mut sys.vectors,
            (_, Kind::Constant { .. }) => {
                let former = model
                    .naming()
                    .former_name(&name)
                    .filter(|former| *former != name && is_identifier(former));
                sys.former_names.extend(former.map(|former| [item.name.as_str(), former]));
                &mut sys.constants
            }
            (_, Kind::Macro(_)) => &mut sys.constants,
            (_, Kind::Command { of, function, .. }) => {
                if model.exporters(of) != Exporters::None {
                    sys.linked.push(Linked::new(model, of, function.clone()));
                }
                name += "_fn";
                &mut sys.commands
            }
            _ => &mut sys.types,
        };
        part.push(SysItem::new(name, about, kind));
    }
    sys
}

/// The Rust form of an item, if it has one.
pub fn kind<'a>(model: &'a Model, types: Types<'_>, item: &'a Item) -> Option<Kind<'a>> {
    let name = item.name.as_str();
    Some(match &item.definition {
        Definition::Alias(ty) => Kind::Alias { in_c: ty.to_string(), target: types.of(ty) },
        Definition::Handle => Kind::Handle,
        Definition::Struct(members) => Kind::Aggregate(aggregates::of_struct(types, name, members)),
        Definition::Union(members) => Kind::Aggregate(aggregates::of_union(types, name, members)),
        Definition::Vector { element, lanes } => {
            let size = lanes * lane_size(model.registry().primitive(element));
            Kind::Vector {
                element,
                lane: types.named(element),
                lanes: *lanes,
                size,
                is_first_name: true,
            }
        }
        Definition::Constant(expr) => constant(model, types, name, expr)?,
        Definition::Macro { params, body } => {
            Kind::Macro(macros::function(types, name, params, body)?)
        }
        Definition::Command(signature) => Kind::Command {
            of: name,
            pointer: Rust(FUNCTION_POINTER.to_owned()),
            function: types.function(signature),
            is_optional: false,
        },
        _ => Kind::Opaque,
    })
}

fn is_vector(model: &Model, ty: &Type) -> bool {
    matches!(model.registry().definition_of(ty), Some(Definition::Vector { .. }))
}

fn lane_size(element: Option<Primitive>) -> u32 {
    match element {
        Some(Primitive::Int { bits, .. }) => bits / 8,
        Some(Primitive::Float) => 4,
        _ => 8,
    }
}

fn constant<'a>(
    model: &'a Model,
    types: Types<'_>,
    name: &str,
    expr: &'a Expr,
) -> Option<Kind<'a>> {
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
    let value = Number::new([facts.value_32, facts.value], expr);
    Some(Kind::Constant { ty: types.named(&facts.type_name), meaning, value })
}

impl Number {
    pub fn new(by_pointer_width: [Value; 2], expr: &Expr) -> Self {
        match by_pointer_width.map(|value| number(value, expr)) {
            [narrow, wide] if narrow == wide => Self::Fixed(wide),
            both => Self::ByPointerWidth(both),
        }
    }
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
