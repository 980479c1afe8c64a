//! Questions on C types that several planners ask.

use clbind_registry::{
    Definition, Model,
    c::{Member, Native, Primitive, Type},
};
use std::collections::HashSet;

pub const BOOL: &str = "cl_bool";

/// Whether it is OpenCL's truth value, which wrappers take as a `bool`.
pub fn is_bool(model: &Model, ty: &Type) -> bool {
    ty.name() == Some(BOOL)
        && model.registry().primitive(BOOL) == Some(Primitive::Int { bits: 32, signed: false })
}

pub fn is_handle(model: &Model, ty: &Type) -> bool {
    model.registry().definition_of(ty) == Some(&Definition::Handle)
}

pub fn is_callback(model: &Model, ty: &Type) -> bool {
    let registry = model.registry();
    registry
        .underlying(ty)
        .pointee()
        .is_some_and(|(to, _)| matches!(registry.underlying(to), Type::Function(_)))
}

/// Whether two types are one, aliases aside.
pub fn is_same(model: &Model, one: &Type, other: &Type) -> bool {
    match [one, other].map(|ty| model.registry().underlying(ty)) {
        [Type::Named(one), Type::Named(other)] => {
            one == other
                || Primitive::named(one).is_some_and(|one| Some(one) == Primitive::named(other))
        }
        [Type::Pointer { to: one, read_only }, Type::Pointer { to: other, read_only: too }] => {
            read_only == too && is_same(model, one, other)
        }
        [Type::Array(one, length), Type::Array(other, other_length)] => {
            model.array_length(length.as_ref()) == model.array_length(other_length.as_ref())
                && is_same(model, one, other)
        }
        [Type::Function(one), Type::Function(other)] => {
            let params =
                one.params.iter().zip(&other.params).map(|(one, other)| (&one.ty, &other.ty));
            one.params.len() == other.params.len()
                && params
                    .chain([(&one.result, &other.result)])
                    .all(|(one, other)| is_same(model, one, other))
        }
        _ => false,
    }
}

/// The type without its aliases and array levels.
pub fn innermost<'a>(model: &'a Model, ty: &'a Type) -> &'a Type {
    match model.registry().underlying(ty) {
        Type::Array(element, _) => innermost(model, element),
        ty => ty,
    }
}

/// Whether a driver can be given zeroed room for a value, and what it leaves there be believed.
/// Inside a struct that holds for any member.
pub fn is_fillable(model: &Model, ty: &Type) -> bool {
    let ty = innermost(model, ty);
    !is_callback(model, ty) && model.registry().native(ty) != Some(Native::Bool)
}

/// The members of a struct or a union.
pub fn members<'a>(model: &'a Model, ty: &'a Type) -> Option<&'a [Member]> {
    model.registry().definition_of(ty)?.members()
}

/// Whether a value is or holds, at any depth, a pointer or a handle.
pub fn holds_addresses(model: &Model, ty: &Type) -> bool {
    let (mut pending, mut seen) = (vec![ty], HashSet::new());
    while let Some(ty) = pending.pop().map(|ty| innermost(model, ty)) {
        match ty.name() {
            Some(name) if !is_handle(model, ty) => {
                let members = members(model, ty).filter(|_| seen.insert(name));
                pending.extend(
                    members.into_iter().flatten().flat_map(Member::fields).map(|field| &field.ty),
                );
            }
            _ => return true,
        }
    }
    false
}
