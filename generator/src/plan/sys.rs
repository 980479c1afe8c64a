//! Plans the module `sys`: the Rust form of each item, and the file that it goes in.

use super::{
    aggregates::{self, Aggregate},
    macros,
    provenance::{Condition, Provenance, first_version},
    types::{FUNCTION_POINTER, Function, RustCode, TypeMapper},
};
use clbind_registry::{
    Definition, Item, Model, Version,
    api::Exporters,
    c::{Expr, Primitive, Type, Value, is_identifier},
};
use std::collections::BTreeSet;

/// The plan of the module `sys`, with a list of items for each of its files.
#[derive(Default)]
pub struct Sys<'a> {
    pub commands: Vec<SysItem<'a>>,
    pub constants: Vec<SysItem<'a>>,
    pub types: Vec<SysItem<'a>>,
    pub vectors: Vec<SysItem<'a>>,
    /// The sizes of the vector types. All types of one size share a struct, because one for each would slow every
    /// build.
    pub vector_sizes: BTreeSet<u32>,
    /// The functions that ICD loaders export, if the output can link them.
    pub linked: Vec<LinkedFunction<'a>>,
    /// Constants with what older releases call them.
    pub former_names: Vec<[&'a str; 2]>,
    pub flavor: Flavor,
}

/// Whether declarations may use bytemuck and the support code.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Flavor {
    /// They may not, so they lack the traits and methods that need those.
    Bare,
    #[default]
    WithSupport,
}

/// One declaration of `sys` or of a stand-in.
pub struct SysItem<'a> {
    pub name: String,
    pub provenance: Provenance<'a>,
    pub kind: ItemKind<'a>,
    pub when: Vec<Condition<'a>>,
}

impl<'a> SysItem<'a> {
    pub fn new(name: impl Into<String>, provenance: Provenance<'a>, kind: ItemKind<'a>) -> Self {
        Self { name: name.into(), provenance, kind, when: Vec::new() }
    }
}

/// What a declaration is, with the details that its emitter needs.
pub enum ItemKind<'a> {
    Alias {
        in_c: String,
        target: RustCode,
    },
    Handle,
    Opaque,
    Aggregate(Aggregate<'a>),
    /// A vector type. Two C names can stand for one Rust type, so only the first name implements its traits.
    Vector {
        /// The type of a lane in C, and in Rust.
        element: &'a str,
        lane: RustCode,
        lanes: u32,
        size: u32,
        is_first_name: bool,
    },
    Constant {
        ty: RustCode,
        meaning: ConstantMeaning<'a>,
        value: ConstantValue,
    },
    Macro(macros::ConstFn),
    /// The type of a pointer to a command. `pointer` is what stands before its parameters.
    Command {
        of: &'a str,
        pointer: RustCode,
        function: Function,
        is_optional: bool,
    },
}

/// What a constant's doc comment says that it is.
pub enum ConstantMeaning<'a> {
    Status,
    Bit {
        position: u32,
        of: &'a str,
    },
    /// A literal of this C type.
    Literal(&'a str),
    Expression(&'a Expr),
}

/// A constant's value as a Rust literal, or two if it depends on the width of pointers.
pub enum ConstantValue {
    Fixed(RustCode),
    /// For pointers of 32 bits, and of 64.
    ByPointerWidth([RustCode; 2]),
}

/// A function in an `extern` block, which the linker finds in the OpenCL library.
pub struct LinkedFunction<'a> {
    pub name: &'a str,
    pub provenance: Provenance<'a>,
    pub function: Function,
    /// The first core version that has it.
    pub version: Option<Version>,
    pub is_in_every_loader: bool,
    pub when: Vec<Condition<'a>>,
}

impl<'a> LinkedFunction<'a> {
    pub fn new(model: &'a Model, name: &'a str, function: Function) -> Self {
        Self {
            name,
            provenance: Provenance::in_full(model, name),
            function,
            version: first_version(model, name),
            is_in_every_loader: model.exporters(name) == Exporters::All,
            when: Vec::new(),
        }
    }
}

pub fn plan<'a>(model: &'a Model, items: &[&'a Item]) -> Sys<'a> {
    let (mut sys, mut shapes, types) = (Sys::default(), Vec::new(), TypeMapper::in_sys(model));
    for item in items {
        let (mut name, provenance) = (item.name.clone(), Provenance::in_full(model, &item.name));
        let Some(mut kind) = kind(model, types, item) else { continue };
        let part = match (&item.definition, &mut kind) {
            (_, ItemKind::Vector { element, lanes, size, is_first_name, .. }) => {
                let shape = (model.registry().primitive(element), *lanes);
                *is_first_name = !shapes.contains(&shape);
                shapes.push(shape);
                sys.vector_sizes.insert(*size);
                &mut sys.vectors
            }
            (Definition::Alias(ty), _) if is_vector(model, ty) => &mut sys.vectors,
            (_, ItemKind::Constant { .. }) => {
                let former = model.naming().former_name(&name);
                let former = former.filter(|former| *former != name && is_identifier(former));
                sys.former_names.extend(former.map(|former| [item.name.as_str(), former]));
                &mut sys.constants
            }
            (_, ItemKind::Macro(_)) => &mut sys.constants,
            (_, ItemKind::Command { of, function, .. }) => {
                if model.exporters(of) != Exporters::None {
                    sys.linked.push(LinkedFunction::new(model, of, function.clone()));
                }
                name += "_fn";
                &mut sys.commands
            }
            _ => &mut sys.types,
        };
        part.push(SysItem::new(name, provenance, kind));
    }
    sys
}

/// The Rust form of an item, if it has one.
pub fn kind<'a>(model: &'a Model, types: TypeMapper<'_>, item: &'a Item) -> Option<ItemKind<'a>> {
    let name = item.name.as_str();
    Some(match &item.definition {
        Definition::Alias(ty) => ItemKind::Alias { in_c: ty.to_string(), target: types.of(ty) },
        Definition::Handle => ItemKind::Handle,
        Definition::Struct(members) => {
            ItemKind::Aggregate(aggregates::of_struct(types, name, members))
        }
        Definition::Union(members) => {
            ItemKind::Aggregate(aggregates::of_union(types, name, members))
        }
        Definition::Vector { element, lanes } => {
            let size = lanes * lane_size(model.registry().primitive(element));
            let lane = types.named(element);
            ItemKind::Vector { element, lane, lanes: *lanes, size, is_first_name: true }
        }
        Definition::Constant(expr) => constant(model, types, name, expr)?,
        Definition::Macro { params, body } => {
            ItemKind::Macro(macros::function(types, name, params, body)?)
        }
        Definition::Command(signature) => ItemKind::Command {
            of: name,
            pointer: RustCode(FUNCTION_POINTER.to_owned()),
            function: types.function(signature),
            is_optional: false,
        },
        _ => ItemKind::Opaque,
    })
}

pub fn is_vector(model: &Model, ty: &Type) -> bool {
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
    types: TypeMapper<'_>,
    name: &str,
    expr: &'a Expr,
) -> Option<ItemKind<'a>> {
    let facts = model.constant(name)?;
    let meaning = match expr {
        _ if facts.is_status => ConstantMeaning::Status,
        Expr::Bit(position) => ConstantMeaning::Bit { position: *position, of: &facts.type_name },
        Expr::Number(_) | Expr::ByPointerWidth(_) => ConstantMeaning::Literal(&facts.type_name),
        Expr::Unary(_, operand) if matches!(**operand, Expr::Number(_)) => {
            ConstantMeaning::Literal(&facts.type_name)
        }
        _ => ConstantMeaning::Expression(expr),
    };
    let value = ConstantValue::new([facts.value_32, facts.value], expr);
    Some(ItemKind::Constant { ty: types.named(&facts.type_name), meaning, value })
}

impl ConstantValue {
    pub fn new(by_pointer_width: [Value; 2], expr: &Expr) -> Self {
        match by_pointer_width.map(|value| number(value, expr)) {
            [narrow, wide] if narrow == wide => Self::Fixed(wide),
            both => Self::ByPointerWidth(both),
        }
    }
}

/// A value, in the notation of the expression that it comes from.
fn number(value: Value, expr: &Expr) -> RustCode {
    let real = |ty: &str, value: f64, digits: String| match value {
        _ if value.is_nan() => format!("{ty}::NAN"),
        f64::INFINITY => format!("{ty}::INFINITY"),
        f64::NEG_INFINITY => format!("{ty}::NEG_INFINITY"),
        _ => digits,
    };
    RustCode(match (value, expr) {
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
