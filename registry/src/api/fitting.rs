//! Assigns roles to a command's parameters, one at a time, and checks that each role fits its C type.

use crate::{
    Definition, Model,
    c::{Declaration, Native, Primitive, StringResult, Type},
    facts::{references::ParameterId, role::Role},
    suggestion,
};
use std::fmt::Display;

/// A condition on the role of a parameter that another role refers to.
type RoleTest = fn(&Role<'_>) -> bool;

/// The fewest elements that an array may have.
#[derive(Clone, Copy, PartialEq)]
pub enum MinLength {
    Zero,
    One,
}

/// A command's parameters while they are being given their roles.
pub struct Fitting<'a> {
    pub model: &'a Model,
    declarations: &'a [Declaration],
    /// The roles so far, each with the type of its element.
    roles: Vec<Option<(Role<'a>, Option<Type>)>>,
    /// Parameters that other roles refer to, each with a description and a test of the role that it must end up with.
    relied_on: Vec<(ParameterId<'a>, &'static str, RoleTest)>,
}

impl<'a> Fitting<'a> {
    pub fn new(model: &'a Model, declarations: &'a [Declaration]) -> Self {
        Self { model, declarations, roles: vec![None; declarations.len()], relied_on: Vec::new() }
    }

    pub fn ids(&self) -> impl Iterator<Item = ParameterId<'a>> + use<'a> {
        self.declarations
            .iter()
            .enumerate()
            .map(|(position, param)| ParameterId { position, name: &param.name })
    }

    pub fn find(&self, name: &str) -> StringResult<ParameterId<'a>> {
        self.ids().find(|id| id.name == name).ok_or_else(|| {
            let hint = suggestion(name, self.ids().map(|id| id.name));
            format!("it has no parameter `{name}`{hint}")
        })
    }

    pub fn declaration(&self, id: ParameterId<'_>) -> &'a Declaration {
        &self.declarations[id.position]
    }

    /// A parameter's type, with typedefs resolved.
    pub fn ty(&self, id: ParameterId<'_>) -> &'a Type {
        self.model.registry().underlying(&self.declaration(id).ty)
    }

    /// Returns `id` if `holds`, and otherwise the error that the parameter is not `what`.
    pub fn expect(
        &self,
        id: ParameterId<'a>,
        holds: bool,
        what: impl Display,
    ) -> StringResult<ParameterId<'a>> {
        if holds { Ok(id) } else { Err(format!("`{}` is not {what}", self.declaration(id))) }
    }

    pub fn has_role(&self, id: ParameterId<'_>) -> bool {
        self.roles[id.position].is_some()
    }

    pub fn set(
        &mut self,
        id: ParameterId<'a>,
        role: Role<'a>,
        element: Option<Type>,
    ) -> StringResult<ParameterId<'a>> {
        match self.roles[id.position].replace((role, element)) {
            Some(_) => Err(format!("`{}` has two roles", id.name)),
            None => Ok(id),
        }
    }

    /// Finds a parameter by its name, and checks that its type is `ty` once typedefs are resolved.
    pub fn typed(&self, name: &str, ty: &str) -> StringResult<ParameterId<'a>> {
        let id = self.find(name)?;
        let fits = self.model.is_same(self.ty(id), &self.model.value_type(ty)?);
        self.expect(id, fits, format_args!("a `{ty}`"))
    }

    /// Finds a parameter as [`Self::typed`] does, and gives it a role that follows from another parameter's.
    pub fn claim(&mut self, name: &str, ty: &str, role: Role<'a>) -> StringResult<ParameterId<'a>> {
        let id = self.typed(name, ty)?;
        let is_typed = matches!(role, Role::CountRet { .. } | Role::Lengths { .. });
        self.set(id, role, self.ty(id).pointee().filter(|_| is_typed).map(|(to, _)| to.clone()))
    }

    /// Notes that the role of `id` must pass `test`. [`Self::finish`] checks that, once all roles are known.
    pub fn rely_on(
        &mut self,
        id: ParameterId<'a>,
        what: &'static str,
        test: RoleTest,
    ) -> ParameterId<'a> {
        self.relied_on.push((id, what, test));
        id
    }

    /// What a data pointer points to, and whether the driver may write it.
    pub fn pointer(&self, id: ParameterId<'a>) -> StringResult<(&'a Type, bool)> {
        let pointee = self.ty(id).pointee().filter(|_| !self.model.is_callback(self.ty(id)));
        self.expect(id, pointee.is_some(), "a pointer to data")?;
        Ok(pointee.map(|(to, read_only)| (to, !read_only)).expect("just checked"))
    }

    /// Checks for a `void *`, and tells whether the driver may write through it.
    pub fn untyped(&self, id: ParameterId<'a>) -> StringResult<bool> {
        let (to, written) = self.pointer(id)?;
        self.expect(id, to.is_void(), "a `void *`").map(|_| written)
    }

    /// The type behind a pointer, which must have a size. The overlay names it for a `void *`.
    pub fn element(&self, id: ParameterId<'a>, stated: Option<&str>) -> StringResult<Type> {
        if let Some(stated) = stated {
            self.untyped(id)?;
            return self.model.value_type(stated).and_then(|ty| match ty {
                Type::Array(_, None) => Err(format!("`{stated}` has no size")),
                ty => Ok(ty),
            });
        }
        let ((to, _), registry) = (self.pointer(id)?, self.model.registry());
        let has_size = !registry.underlying(to).is_void()
            && registry.definition_of(to) != Some(&Definition::Opaque);
        self.expect(id, has_size, "a pointer to something of known size").map(|_| to.clone())
    }

    /// The type behind a pointer through which the driver writes. It must have a size, and must not be `const`.
    pub fn filled(&self, id: ParameterId<'a>) -> StringResult<Type> {
        let element = self.element(id, None)?;
        let is_data = !self.model.is_callback(self.model.innermost(&element));
        self.expect(id, self.pointer(id)?.1 && is_data, "a pointer to writable data")
            .map(|_| element)
    }

    /// Makes `name` the count of `array`, and perhaps of others too.
    pub fn count(
        &mut self,
        name: &str,
        array: ParameterId<'a>,
        min_length: MinLength,
    ) -> StringResult<ParameterId<'a>> {
        let (id, nonempty) = (self.find(name)?, min_length == MinLength::One);
        let registry = self.model.registry();
        let is_count = matches!(
            registry.primitive_of(self.ty(id)),
            Some(Primitive::Int { signed: false, .. } | Primitive::Size { signed: false })
        ) || registry.native(self.ty(id)) == Some(Native::UnsignedLong);
        self.expect(id, is_count, "an unsigned count")?;
        if let Some((Role::Count { of, nonzero }, _)) = &mut self.roles[id.position] {
            of.push(array);
            *nonzero |= nonempty;
            return Ok(id);
        }
        self.set(id, Role::Count { of: vec![array], nonzero: nonempty }, None)
    }

    /// Each parameter's role and element. Nothing is guessed: one that has no role is an error.
    pub fn finish(&self) -> StringResult<Vec<(Role<'a>, Option<Type>)>> {
        let role = |id: ParameterId<'a>| {
            self.roles[id.position]
                .clone()
                .ok_or_else(|| format!("`{}` has no role", self.declaration(id)))
        };
        let mut roles: Vec<_> = self.ids().map(role).collect::<StringResult<_>>()?;
        for (id, what, test) in &self.relied_on {
            self.expect(*id, test(&roles[id.position].0), what)?;
        }
        let is_optional = |array: &ParameterId<'_>| {
            matches!(self.roles[array.position], Some((Role::Slice { optional: true, .. }, _)))
        };
        for (id, (role, _)) in self.ids().zip(&mut roles) {
            if let Role::Count { of, .. } = role {
                of.sort_by_key(|array| (is_optional(array), *array));
                let what = "the count of any slice that is not optional";
                self.expect(id, !is_optional(&of[0]), what)?;
            }
        }
        Ok(roles)
    }
}
