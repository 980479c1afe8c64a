//! Checks the C types and declarations that are written in a profile.

use super::picks::Picker;
use crate::profile::{Extra, Name};
use clbind_registry::{
    Definition, Result,
    c::{Declaration, Member, Signature, Type},
    not_in_registry,
};

/// The registry's types that the profile's own C refers to.
pub fn references<'a>(picker: &Picker<'a>) -> Result<Vec<(&'a str, &'a Name)>> {
    let (file, items) = (&picker.profile.file, &picker.model.registry().items);
    let aliases = || {
        let old = file.old_signatures.iter().map(|(at, old)| (at, &old.pointer));
        file.extra.aliases.iter().map(|(at, ty)| (at, &ty.0.ty)).chain(old)
    };
    let parameters = file.all_parameter_types().map(|(at, ty)| (at, &ty.0.ty));
    let members = file.extra.structs.iter().flat_map(|(at, members)| {
        members.0.iter().flat_map(Member::fields).map(move |field| (at, &field.ty))
    });
    let mut found = Vec::new();
    for (at, ty) in aliases().chain(parameters).chain(members) {
        let mut names = Vec::new();
        ty.references(&mut names);
        for name in names.into_iter().filter(|name| !file.extra.has_type(name)) {
            if !items.get(name).is_some_and(|item| item.definition.is_type()) {
                let message = not_in_registry("type", name, items.keys().map(String::as_str));
                return Err(picker.profile.error(at, message));
            }
            found.push((name, at));
        }
        picker.model.check_lengths(ty).map_err(|cause| picker.profile.error(at, cause))?;
    }
    let aliases = aliases().map(|(at, ty)| (at, Definition::Alias(in_registry(&file.extra, ty))));
    let structs = file.extra.structs.iter().map(|(at, members)| {
        let fields = members.0.iter().flat_map(Member::fields);
        let fields = fields.map(|field| Member::Field(declared(&file.extra, field)));
        (at, Definition::Struct(fields.collect()))
    });
    for (at, definition) in aliases.chain(structs) {
        let outcome = picker.model.registry().check_shape(&definition);
        outcome.map_err(|cause| picker.profile.error(at, format!("`{at}`: {cause}")))?;
    }
    let constant_types = file.constant_types.keys().chain(file.extra.constants.keys());
    let known = constant_types.filter(|ty| items.contains_key(ty.get_ref()));
    found.extend(known.map(|ty| (ty.get_ref().as_str(), ty)));
    Ok(found)
}

/// `ty` without the profile's own types, so that the registry can check it. An extra alias becomes its target, and a
/// pointer to an extra struct becomes `void *`. Only one step is taken, so a type that contains itself cannot cause a
/// loop.
fn in_registry(extra: &Extra, ty: &Type) -> Type {
    match ty {
        Type::Named(name) => extra.aliases.get(&**name).map_or(ty, |alias| &alias.0.ty).clone(),
        Type::Pointer { to, read_only } => {
            let is_own = to.name().is_some_and(|name| extra.structs.contains_key(name));
            let to = if is_own { Type::Named("void".into()) } else { in_registry(extra, to) };
            Type::Pointer { to: to.into(), read_only: *read_only }
        }
        Type::Array(element, length) => {
            Type::Array(in_registry(extra, element).into(), length.clone())
        }
        Type::Function(signature) => {
            let params = signature.params.iter().map(|param| declared(extra, param)).collect();
            let result = in_registry(extra, &signature.result);
            Type::Function(Signature { result, params }.into())
        }
    }
}

fn declared(extra: &Extra, Declaration { name, ty }: &Declaration) -> Declaration {
    Declaration { name: name.clone(), ty: in_registry(extra, ty) }
}
