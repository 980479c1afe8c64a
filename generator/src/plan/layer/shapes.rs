//! Plans a *shape* for each C type that a command takes: a description of its bytes, with which a layer prints a value.

use crate::plan::{
    aggregates::{self, Content},
    groups::NamedGroup,
    types::{RustCode, TypeMapper},
};
use clbind_registry::{
    Definition, Model,
    c::{Member, Primitive, Type},
};
use std::collections::{BTreeSet, HashMap, HashSet};

/// The deepest nesting of arrays and structs that is described. Anything deeper is left as bytes.
const MAX_DEPTH: usize = 8;

/// One shape: the name of its static, the Rust type that gives its size, and what its bytes mean.
pub struct Shape {
    pub name: String,
    pub ty: RustCode,
    pub kind: ShapeKind,
}

/// What the bytes of a type mean. Other shapes are referred to by the names of their statics.
pub enum ShapeKind {
    Unsigned,
    Signed,
    /// An integer that this function of the module `names` prints.
    Named(String),
    Version,
    Real,
    Character,
    Address,
    /// A handle of this type, whose objects have reference counts.
    Counted(String),
    Array(String),
    /// Each member's name in C and in Rust, and its shape.
    Struct(Vec<[String; 3]>),
    Bytes,
}

/// The shapes that have been planned. Each is made once, when it is first needed.
pub struct Shapes<'a> {
    model: &'a Model,
    /// From a group to its function.
    functions: HashMap<&'a str, String>,
    counted: BTreeSet<&'a str>,
    /// From a Rust type and a function of `names` to its shape.
    known: HashMap<(String, Option<String>), String>,
    names: HashSet<String>,
    pub planned: Vec<Shape>,
}

impl<'a> Shapes<'a> {
    pub fn new(model: &'a Model, groups: &[NamedGroup<'a>]) -> Self {
        let functions = groups.iter().map(|named| (named.group, named.function.clone())).collect();
        let (known, planned) = Default::default();
        let names = HashSet::new();
        Self { model, functions, counted: model.counted_handles(), known, names, planned }
    }

    fn is_counted(&self, ty: &Type) -> bool {
        self.model.registry().underlying(ty).name().is_some_and(|name| self.counted.contains(name))
    }

    /// The name of the shape of `ty`. `user` is the parameter or the key that has the type, which may choose a group of
    /// constants.
    pub fn of(&mut self, ty: &Type, user: &str) -> String {
        self.nested(ty, self.model.group_used_by(user), 0)
    }

    fn nested(&mut self, ty: &Type, group: Option<&str>, depth: usize) -> String {
        let is_pointer = self.model.registry().underlying(ty).pointee().is_some();
        let rust = if is_pointer {
            RustCode("usize".into())
        } else {
            TypeMapper::outside_sys(self.model).of(ty)
        };
        let function = self.function(ty, group);
        let key = (if is_pointer { String::new() } else { rust.0.clone() }, function.clone());
        if let Some(name) = self.known.get(&key) {
            return name.clone();
        }
        let name = match &function {
            _ if is_pointer => "address".to_owned(),
            Some(function) if group.is_some() => format!("named_{function}"),
            _ => {
                let words = ty.to_string();
                let words = words
                    .split(|c: char| !c.is_ascii_alphanumeric())
                    .filter(|word| !word.is_empty());
                words.collect::<Vec<_>>().join("_")
            }
        }
        .to_uppercase();
        let name = crate::names::unique(name, |name| self.names.insert(name.to_owned()));
        self.known.insert(key, name.clone());
        let kind = match function {
            _ if is_pointer => ShapeKind::Address,
            Some(function) => ShapeKind::Named(function),
            None => self.kind(ty, depth),
        };
        self.planned.push(Shape { name: name.clone(), ty: rust, kind });
        name
    }

    /// The function of `names` that prints an integer: that of `group`, or else of the first typedef of `ty` that is a
    /// group.
    fn function<'t>(&'t self, ty: &'t Type, group: Option<&'t str>) -> Option<String> {
        let registry = self.model.registry();
        let name =
            ty.name().filter(|name| registry.primitive(name).is_some_and(Primitive::is_integer))?;
        let target = |name: &&str| match &registry.items.get(*name)?.definition {
            Definition::Alias(target) => target.name(),
            _ => None,
        };
        let mut groups = group.into_iter().chain(std::iter::successors(Some(name), target));
        groups.find_map(|group| self.functions.get(group)).cloned()
    }

    fn kind(&mut self, ty: &Type, depth: usize) -> ShapeKind {
        let (model, registry) = (self.model, self.model.registry());
        let underlying = registry.underlying(ty);
        let name = underlying.name().unwrap_or_default();
        match (registry.primitive(name), underlying, registry.definition_of(ty)) {
            _ if model.is_version(ty) => ShapeKind::Version,
            (Some(Primitive::Char), ..) => ShapeKind::Character,
            (Some(Primitive::Int { signed, .. } | Primitive::Size { signed }), ..) => {
                if signed {
                    ShapeKind::Signed
                } else {
                    ShapeKind::Unsigned
                }
            }
            (Some(Primitive::Float | Primitive::Double), ..) => ShapeKind::Real,
            _ if self.is_counted(ty) => ShapeKind::Counted(name.to_owned()),
            _ if model.is_handle(ty) => ShapeKind::Address,
            _ if depth == MAX_DEPTH => ShapeKind::Bytes,
            (_, Type::Array(element, _), _) => {
                ShapeKind::Array(self.nested(element, None, depth + 1))
            }
            (.., Some(Definition::Vector { element, .. })) => {
                ShapeKind::Array(self.nested(&Type::Named(element.clone()), None, depth + 1))
            }
            (.., Some(Definition::Struct(members))) => {
                ShapeKind::Struct(self.members(name, members, depth + 1))
            }
            _ => ShapeKind::Bytes,
        }
    }

    /// The members of a struct, as [`ShapeKind::Struct`] has them. An anonymous union whose members differ in type is
    /// left out.
    fn members(&mut self, owner: &str, members: &[Member], depth: usize) -> Vec<[String; 3]> {
        let fields =
            aggregates::of_struct(TypeMapper::outside_sys(self.model), owner, members).fields;
        let declared = fields
            .into_iter()
            .zip(members)
            .filter(|(field, _)| matches!(field.content, Content::Declared { .. }));
        let described = declared.filter_map(|(field, member)| {
            let member = member.fields().last()?;
            let group = format!("{owner}.{}", member.name);
            let group = self.functions.contains_key(group.as_str()).then_some(group.as_str());
            Some([member.name.clone(), field.name, self.nested(&member.ty, group, depth)])
        });
        described.collect()
    }
}
