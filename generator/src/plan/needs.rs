//! Checks that a registry declares the items that a hand-written support file uses, with the types that it expects.

use crate::support::{Need, Support};
use clbind_registry::{
    Definition, Model,
    c::{Declaration, Member, Type},
};
use std::collections::HashSet;

/// Checks the needs of `file`. The error names the first item that is missing, or is not as the file expects.
pub fn check(model: &Model, file: Support) -> Result<(), String> {
    for need in file.needs {
        let mut values = HashSet::new();
        let mut is_distinct = |name| {
            model.constant(name).is_none_or(|constant| values.insert(constant.value.integer()))
        };
        if let Some(name) =
            need.names().iter().find(|name| !is_met(model, need, name) || !is_distinct(name))
        {
            return Err(format!("the registry has no usable `{name}`"));
        }
    }
    Ok(())
}

fn is_met(model: &Model, need: &Need, name: &str) -> bool {
    let registry = model.registry();
    let Some(item) = registry.items.get(name).filter(|_| !registry.defects.contains_key(name))
    else {
        return false;
    };
    let declared = |text| Declaration::parse(text).expect("needs are valid C");
    let is = |ty: &Type, text| model.is_same(ty, &declared(text).ty);
    match (need, &item.definition) {
        (Need::Handle(_), Definition::Handle) => true,
        (Need::Alias(_, text), Definition::Alias(ty)) => is(ty, text),
        (Need::Constants(text, _), _) => model
            .constant(name)
            .is_some_and(|constant| is(&Type::Named(constant.type_name.clone()), text)),
        (Need::Struct(_, wanted), Definition::Struct(members)) => wanted.iter().all(|text| {
            let is_it =
                |field: &Declaration| field.name == declared(text).name && is(&field.ty, text);
            members.iter().any(|member| matches!(member, Member::Field(field) if is_it(field)))
        }),
        (Need::Command(_, text), Definition::Command(signature)) => {
            let to = Box::new(Type::Function(Box::new(signature.clone())));
            is(&Type::Pointer { to, read_only: false }, text)
        }
        _ => false,
    }
}
