//! Tests on C types, such as whether one is a handle or a callback.

use crate::{
    Definition, Model,
    c::{Member, Primitive, Type},
};
use std::collections::HashSet;

impl Model {
    /// Whether it is OpenCL's truth value, `cl_bool`.
    pub fn is_bool(&self, ty: &Type) -> bool {
        ty.name() == Some("cl_bool") && self.registry.primitive_of(ty) == Some(Primitive::U32)
    }

    /// Whether it is a version that `CL_MAKE_VERSION` has packed.
    pub fn is_version(&self, ty: &Type) -> bool {
        matches!(ty.name(), Some("cl_version" | "cl_version_khr"))
            && self.registry.primitive_of(ty) == Some(Primitive::U32)
    }

    /// Whether it is a handle.
    pub fn is_handle(&self, ty: &Type) -> bool {
        self.registry.definition_of(ty) == Some(&Definition::Handle)
    }

    /// The type of the handle that `command` takes, if it takes nothing else.
    pub(crate) fn sole_handle(&self, command: &str) -> Option<&str> {
        let [only] = &self.signature(command)?.params[..] else { return None };
        self.handle_name(&only.ty)
    }

    /// Whether it is a pointer to a function.
    pub fn is_callback(&self, ty: &Type) -> bool {
        let pointee = self.registry.underlying(ty).pointee();
        pointee.is_some_and(|(to, _)| matches!(self.registry.underlying(to), Type::Function(_)))
    }

    /// Whether two types are the same once typedefs are resolved.
    pub fn is_same(&self, one: &Type, other: &Type) -> bool {
        match [one, other].map(|ty| self.registry.underlying(ty)) {
            [Type::Named(one), Type::Named(other)] => {
                one == other
                    || Primitive::named(one).is_some_and(|one| Some(one) == Primitive::named(other))
            }
            [Type::Pointer { to: one, read_only }, Type::Pointer { to: other, read_only: too }] => {
                read_only == too && self.is_same(one, other)
            }
            [Type::Array(one, length), Type::Array(other, other_length)] => {
                self.array_length(length.as_ref()) == self.array_length(other_length.as_ref())
                    && self.is_same(one, other)
            }
            [Type::Function(one), Type::Function(other)] => {
                let params =
                    one.params.iter().zip(&other.params).map(|(one, other)| (&one.ty, &other.ty));
                one.params.len() == other.params.len()
                    && params
                        .chain([(&one.result, &other.result)])
                        .all(|(one, other)| self.is_same(one, other))
            }
            _ => false,
        }
    }

    /// The type without its aliases and array levels.
    pub fn innermost<'a>(&'a self, ty: &'a Type) -> &'a Type {
        match self.registry.underlying(ty) {
            Type::Array(element, _) => self.innermost(element),
            ty => ty,
        }
    }

    /// The members of a struct or a union.
    pub fn members<'a>(&'a self, ty: &'a Type) -> Option<&'a [Member]> {
        self.registry.definition_of(ty)?.members()
    }

    /// Whether a value is or holds, at any depth, a pointer or a handle.
    pub(crate) fn holds_addresses(&self, ty: &Type) -> bool {
        let (mut pending, mut seen) = (vec![ty], HashSet::new());
        while let Some(ty) = pending.pop().map(|ty| self.innermost(ty)) {
            match ty.name() {
                Some(name) if !self.is_handle(ty) => {
                    let unseen = self.registry.definition_of(ty).filter(|_| seen.insert(name));
                    let fields = unseen.into_iter().flat_map(Definition::fields);
                    pending.extend(fields.map(|field| &field.ty));
                }
                _ => return true,
            }
        }
        false
    }
}
