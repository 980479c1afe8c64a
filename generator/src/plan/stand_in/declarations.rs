//! Plans the types, constants and macros of a stand-in crate.

use super::{
    picks::{Picked, Picker},
    structs,
};
use crate::{
    plan::{
        aggregates::{self, Aggregate},
        provenance::Provenance,
        sys::{self, ConstantMeaning, ConstantValue, ItemKind, SysItem},
        types::{RustCode, TypeMapper},
    },
    profile::{Handles, Name},
};
use clbind_registry::{
    Definition, Item, Result,
    c::{Expr, Value},
    suggestion,
};

/// A planned item, with the C name that decides its module.
pub type Declared<'a> = (&'a str, SysItem<'a>);

pub fn of_registry<'a>(
    picker: &mut Picker<'a>,
    types: TypeMapper<'_>,
    items: &[&'a Item],
    picked: &Picked<'a>,
) -> Result<Vec<Declared<'a>>> {
    let (model, file) = (picker.model, &picker.profile.file);
    let mut retyped = Vec::new();
    for (ty, pick) in &file.constant_types {
        retyped.push((ty, picker.pick(pick)?));
    }
    let mut declared = Vec::new();
    for item in items {
        let (name, provenance) = (item.name.as_str(), Provenance::of(model, &item.name));
        let other_type = retyped.iter().find(|(_, names)| names.contains(name));
        let retyping = model.constant(name).zip(other_type);
        let kind = match (sys::kind(model, types, item), &item.definition, retyping) {
            (_, Definition::Constant(expr), Some((constant, (ty, _)))) => {
                let values = [constant.value_32, constant.value];
                constant_of_type(picker, types, name, ty, values, expr)?
            }
            (Some(ItemKind::Handle), ..) if file.style.handles == Handles::Raw => ItemKind::Alias {
                in_c: format!("struct _{name} *"),
                target: RustCode("*mut c_void".into()),
            },
            (Some(ItemKind::Aggregate(_)), ..) => {
                let planned = structs::plan(picker, types, item, picked)?;
                declared.extend(planned.into_iter().map(|planned| (name, planned)));
                continue;
            }
            (Some(kind), ..) => kind,
            (None, ..) => continue,
        };
        declared.push((name, SysItem::new(types.named(name).0, provenance, kind)));
    }
    Ok(declared)
}

/// The items that the profile declares itself. If the registry has a constant of the same name, the registry's value is
/// used.
pub fn extra<'a>(picker: &Picker<'a>, types: TypeMapper<'_>) -> Result<Vec<Declared<'a>>> {
    let (extra, mut declared) = (&picker.profile.file.extra, Vec::new());
    let is_constant = |name: &Name| extra.constants.values().any(|all| all.contains_key(name));
    if let Some(name) = extra.old_values.iter().find(|name| !is_constant(name)) {
        return Err(picker.profile.error(name, format!("`{name}` is not among `extra.constants`")));
    }
    let mut add = |name: &'a Name, kind| {
        let item = SysItem::new(picker.item_name(name)?, Provenance::default(), kind);
        declared.push((name.get_ref().as_str(), item));
        Ok(())
    };
    for (name, ty) in &extra.aliases {
        add(name, ItemKind::Alias { in_c: ty.0.ty.to_string(), target: types.of(&ty.0.ty) })?;
    }
    for (name, members) in &extra.structs {
        let plain = aggregates::of_struct(types, name.get_ref(), &members.0);
        add(name, ItemKind::Aggregate(Aggregate { is_hashable: false, ..plain }))?;
    }
    for (ty, constants) in &extra.constants {
        for (name, value) in constants {
            if !name.get_ref().starts_with(|c: char| c.is_ascii_uppercase()) {
                let message =
                    format!("`{name}` must start with a capital, or it would capture variables");
                return Err(picker.profile.error(name, message));
            }
            let own = [Value::Int { value: (*value).into(), bits: 64, signed: true }; 2];
            let values = match picker.model.constant(name.get_ref()) {
                Some(known) if !extra.old_values.contains(name) => [known.value_32, known.value],
                _ => own,
            };
            let expr = Expr::Name(String::new());
            add(name, constant_of_type(picker, types, name.get_ref(), ty, values, &expr)?)?;
        }
    }
    Ok(declared)
}

/// Gives a constant another type without changing its bits: the value must fit, or the type have the same
/// width.
fn constant_of_type<'a>(
    picker: &Picker<'a>,
    types: TypeMapper<'_>,
    name: &str,
    ty: &'a Name,
    values: [Value; 2],
    expr: &Expr,
) -> Result<ItemKind<'a>> {
    let registry = picker.model.registry();
    let primitive = registry.primitive(ty.get_ref());
    let converted = |own: Value, pointer_bits: u32| {
        let new = own.convert(primitive?, pointer_bits).ok()?;
        let (Value::Int { bits: own_bits, .. }, Value::Int { bits, .. }) = (own, new) else {
            return None;
        };
        (new.integer() == own.integer() || bits == own_bits).then_some(new)
    };
    let (Some(narrow), Some(wide)) = (converted(values[0], 32), converted(values[1], 64)) else {
        let known = registry.items.keys().map(String::as_str);
        let hint =
            if primitive.is_none() { suggestion(ty.get_ref(), known) } else { String::new() };
        let message = format!("`{ty}` is no integer type that holds `{name}`{hint}");
        return Err(picker.profile.error(ty, message));
    };
    let meaning = ConstantMeaning::Literal(ty.get_ref());
    let value = ConstantValue::new([narrow, wide], expr);
    Ok(ItemKind::Constant { ty: types.named(ty.get_ref()), meaning, value })
}
