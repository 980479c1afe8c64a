//! Plans the signatures of a stand-in's functions and pointer types, with the profile's changes to them.

use super::picks::Picker;
use crate::{
    names,
    plan::types::{Function, RustCode, TypeMapper},
    profile::{CDeclaration, Name, Table},
};
use clbind_registry::{
    Model, Result,
    c::{Declaration, Signature, Type},
};

/// Checks the keys that change signatures against the registry.
pub fn check(picker: &mut Picker<'_>) -> Result<()> {
    let (model, file) = (picker.model, &picker.profile.file);
    for (key, ty) in file.all_parameter_types() {
        check_parameter(picker, key, "change only what is `const`", |own| {
            is_same_but_for_const(model, own, &ty.0.ty)
        })?;
    }
    for key in &file.omitted_parameters {
        check_parameter(picker, key, "omit only a pointer to data", |own| is_data(model, own))?;
    }
    for name in file.old_signatures.keys().filter(|name| model.signature(name.get_ref()).is_none())
    {
        let commands = model.registry().items.keys().filter(|name| model.signature(name).is_some());
        picker.unmatched(name, "command", name.get_ref(), commands.map(String::as_str))?;
    }
    Ok(())
}

/// Checks that `key` names a parameter whose type `fits`. `rule` is for the error, and says what a profile may do.
fn check_parameter(
    picker: &mut Picker<'_>,
    key: &Name,
    rule: &str,
    fits: impl Fn(&Type) -> bool,
) -> Result<()> {
    let all = picker.model.parameters();
    let all: Vec<_> = all.map(|(command, own)| (format!("{command}.{}", own.name), own)).collect();
    match all.iter().find(|(name, _)| name == key.get_ref()) {
        Some((_, parameter)) if fits(&parameter.ty) => Ok(()),
        Some((_, parameter)) => {
            let message = format!("the registry has `{parameter}`, and a profile can {rule}");
            picker.report.refuse_or_warn(picker.profile.error(key, message), "the entry is ignored")
        }
        None => {
            picker.unmatched(key, "parameter", key.get_ref(), all.iter().map(|(name, _)| &**name))
        }
    }
}

fn is_data(model: &Model, ty: &Type) -> bool {
    ty.pointee().is_some() && !model.is_callback(ty)
}

fn is_same_but_for_const(model: &Model, one: &Type, other: &Type) -> bool {
    model.is_same(&without_const(model, one), &without_const(model, other))
}

fn without_const(model: &Model, ty: &Type) -> Type {
    match model.registry().underlying(ty) {
        Type::Pointer { to, .. } => {
            Type::Pointer { to: without_const(model, to).into(), read_only: false }
        }
        Type::Function(signature) => {
            let params = signature.params.iter().map(|param| Declaration {
                ty: without_const(model, &param.ty),
                name: String::new(),
            });
            let result = without_const(model, &signature.result);
            Type::Function(Signature { result, params: params.collect() }.into())
        }
        other => other.clone(),
    }
}

/// A function's signature in the stand-in, and the registry's parameters that it leaves out.
pub fn function(
    picker: &Picker<'_>,
    types: TypeMapper<'_>,
    command: &str,
    signature: &Signature,
    stated: &Table<CDeclaration>,
) -> (Function, Vec<(String, RustCode)>) {
    let (model, file) = (picker.model, &picker.profile.file);
    let signature = file.old_signatures.get(command).map_or(signature, |old| &old.signature);
    let is_omitted = |param: &Declaration| {
        let key = format!("{command}.{}", param.name);
        file.omitted_parameters.iter().any(|omitted| *omitted.get_ref() == key)
            && is_data(model, &param.ty)
    };
    let (mut params, mut omitted) = (Vec::new(), Vec::new());
    for (param, name) in signature.params.iter().zip(names::parameters(signature)) {
        let stated = stated.get(format!("{command}.{}", param.name).as_str()).map(|ty| &ty.0.ty);
        let ty =
            stated.filter(|ty| is_same_but_for_const(model, ty, &param.ty)).unwrap_or(&param.ty);
        let is_required = model.is_callback(ty) && !file.style.callbacks.optional;
        let ty = if is_required { types.required_callback(ty) } else { types.of(ty) };
        if is_omitted(param) { &mut omitted } else { &mut params }.push((name, ty));
    }
    (Function { params, ..types.function(signature) }, omitted)
}
