//! The signatures of a stand-in crate's functions and pointer types.

use super::picks::Picker;
use crate::{
    names,
    plan::types::{Function, Types},
    profile::{C, Table},
};
use clbind_registry::{
    Definition, Model, Result,
    c::{Declaration, Signature, Type},
};

pub fn of<'a>(model: &'a Model, name: &str) -> Option<&'a Signature> {
    match &model.registry().items.get(name)?.definition {
        Definition::Command(signature) => Some(signature),
        _ => None,
    }
}

/// Checks that each entry of `[parameter_types]` names a parameter, and changes only what is `const`.
pub fn check(picker: &mut Picker<'_>) -> Result<()> {
    let model = picker.model;
    for (key, ty) in picker.profile.file.all_parameter_types() {
        let mut all = model
            .parameters()
            .map(|(command, parameter)| (format!("{command}.{}", parameter.name), parameter));
        match all.find(|(name, _)| name == key.get_ref()) {
            Some((_, parameter))
                if model.is_same(&writable(model, &parameter.ty), &writable(model, &ty.0.ty)) => {}
            Some((_, parameter)) => {
                let message = format!(
                    "the registry has `{parameter}`, and a profile can change only what is `const`"
                );
                picker
                    .report
                    .refuse_or_warn(picker.profile.error(key, message), "the entry is ignored")?;
            }
            None => {
                let known: Vec<String> = model
                    .parameters()
                    .map(|(command, parameter)| format!("{command}.{}", parameter.name))
                    .collect();
                picker.unmatched(
                    key,
                    "parameter",
                    key.get_ref(),
                    known.iter().map(String::as_str),
                )?;
            }
        }
    }
    Ok(())
}

fn writable(model: &Model, ty: &Type) -> Type {
    match model.registry().underlying(ty) {
        Type::Pointer { to, .. } => {
            Type::Pointer { to: writable(model, to).into(), read_only: false }
        }
        Type::Function(signature) => {
            let params = signature
                .params
                .iter()
                .map(|param| Declaration { ty: writable(model, &param.ty), name: String::new() });
            Type::Function(
                Signature { result: writable(model, &signature.result), params: params.collect() }
                    .into(),
            )
        }
        other => other.clone(),
    }
}

pub fn parameter_names(signature: &Signature) -> Vec<String> {
    names::distinct(signature.params.iter().map(|param| param.name.as_str()), names::parameter)
}

pub fn function(
    picker: &Picker<'_>,
    types: Types<'_>,
    command: &str,
    signature: &Signature,
    stated: &Table<C>,
) -> Function {
    let (model, file) = (picker.model, &picker.profile.file);
    let params = signature.params.iter().zip(parameter_names(signature)).map(|(param, name)| {
        let stated = stated.get(format!("{command}.{}", param.name).as_str()).map(|ty| &ty.0.ty);
        let ty = stated
            .filter(|ty| model.is_same(&writable(model, ty), &writable(model, &param.ty)))
            .unwrap_or(&param.ty);
        let is_required = model.is_callback(ty) && !file.style.callbacks.optional;
        (name, if is_required { types.required_callback(ty) } else { types.of(ty) })
    });
    Function { params: params.collect(), ..types.function(signature) }
}
