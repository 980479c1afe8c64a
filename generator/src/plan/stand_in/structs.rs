//! Plans the structs of a stand-in crate. A profile can rename them and their fields, but not change their layout.

use super::picks::{Picked, Picker};
use crate::{
    names,
    plan::{
        aggregates::{self, Aggregate, Content, Equality, Field},
        layer::TABLE,
        provenance::{Condition, Provenance},
        sys::{ItemKind, SysItem},
        types::{RustCode, TypeMapper},
    },
    profile::{Dispatch, Name, Struct},
};
use clbind_registry::{
    Definition, Item, Result,
    c::{Member, is_identifier},
};

/// Checks that each entry of `[structs]` is about a struct and its fields.
pub fn check(picker: &mut Picker<'_>) -> Result<()> {
    let items = &picker.model.registry().items;
    for (name, stated) in &picker.profile.file.structs {
        let Some(members) = items.get(name.get_ref()).and_then(|item| item.definition.members())
        else {
            picker.unmatched(name, "struct", name.get_ref(), items.keys().map(String::as_str))?;
            continue;
        };
        let fields = || members.iter().flat_map(Member::fields).map(|field| field.name.as_str());
        let is_unknown = |field: &&Name| fields().all(|name| name != field.get_ref());
        for field in stated.fields.keys().filter(is_unknown) {
            picker.unmatched(field, "such field as", field.get_ref(), fields())?;
        }
    }
    Ok(())
}

/// The items for one struct. If the profile renames it and also picks its C name, that becomes an alias.
pub fn plan<'a>(
    picker: &Picker<'a>,
    types: TypeMapper<'_>,
    item: &'a Item,
    picked: &Picked<'a>,
) -> Result<Vec<SysItem<'a>>> {
    let provenance = Provenance::of(picker.model, &item.name);
    let spelled = types.named(&item.name).0;
    let stated = picker.profile.file.structs.get(item.name.as_str());
    let name = stated
        .and_then(|stated| stated.name.as_ref())
        .map_or(Ok(spelled.clone()), |name| picker.item_name(name))?;
    let mut variants = vec![(name, aggregate(picker, types, item, stated)?, Vec::new())];
    if let Some(with) = stated.and_then(|stated| stated.with_union.as_ref()) {
        let members = item.definition.members().unwrap_or_default();
        let position = members.iter().position(|member| matches!(member, Member::Union(_)));
        let Some(position) = position.filter(|_| variants[0].0 != spelled) else {
            let message = "`with_union` is for a struct that has an anonymous union, and a `name`";
            return Err(picker.profile.error(&with.name, message));
        };
        let mut second = aggregate(picker, types, item, stated)?;
        let when = picker.condition(&with.feature)?;
        let alternatives = members[position].fields().iter();
        let fields = alternatives.map(|field| {
            Field::new(names::field(&field.name), field.to_string(), types.of(&field.ty))
        });
        second.fields[position].name = picker.identifier(&with.field)?;
        second.fields[position].content =
            Content::Union { name: picker.item_name(&with.union)?, fields: fields.collect() };
        variants[0].2.push(Condition { is_on: !when.is_on, ..when });
        variants.push((picker.item_name(&with.name)?, second, vec![when]));
    }
    let mut planned = Vec::new();
    for (name, aggregate, when) in variants {
        if name != spelled && picked.contains(item.name.as_str()) {
            let alias = ItemKind::Alias { in_c: item.name.clone(), target: RustCode(name.clone()) };
            planned.push(SysItem { when, ..SysItem::new(&spelled, provenance.clone(), alias) });
        }
        planned.push(SysItem::new(name, provenance.clone(), ItemKind::Aggregate(aggregate)));
    }
    Ok(planned)
}

fn aggregate<'a>(
    picker: &Picker<'a>,
    types: TypeMapper<'_>,
    item: &'a Item,
    stated: Option<&Struct>,
) -> Result<Aggregate<'a>> {
    let members = item.definition.members().unwrap_or_default();
    let plain = match item.definition {
        Definition::Union(_) => aggregates::of_union(types, &item.name, members),
        _ => aggregates::of_struct(types, &item.name, members),
    };
    let mut planned = Aggregate { equality: Equality::None, is_hashable: false, ..plain };
    for (field, member) in planned.fields.iter_mut().zip(members) {
        let renamed =
            member.fields().iter().find_map(|field| stated?.fields.get(field.name.as_str()));
        if let Some(name) = renamed {
            field.name = picker.identifier(name)?;
        }
        if let Content::Declared { ty, also_called, .. } = &mut field.content {
            also_called.retain(|_| renamed.is_none());
            if field.is_text && picker.profile.file.style.unsigned_text {
                ty.0 = ty.0.replacen("c_char", "u8", 1);
            }
        }
    }
    Ok(planned)
}

/// The dispatch table, and the C name as its alias. `has_type` says whether the crate has a pointer type.
pub fn dispatch<'a>(
    picker: &mut Picker<'a>,
    stated: &'a Dispatch,
    has_type: impl Fn(&str) -> bool,
) -> Result<[SysItem<'a>; 2]> {
    let (model, mut fields) = (picker.model, Vec::new());
    let stated_slots = stated.words.keys().chain(&stated.last_slot);
    for slot in stated_slots.filter(|slot| !model.dispatch().contains(slot.get_ref())) {
        let known = model.dispatch().iter().map(String::as_str);
        picker.unmatched(slot, "slot", slot.get_ref(), known)?;
    }
    let is_last =
        |slot: &String| stated.last_slot.as_ref().is_some_and(|last| last.get_ref() == slot);
    let slots = model.dispatch().split_inclusive(is_last).next().unwrap_or_default();
    for slot in slots.iter().filter(|slot| is_identifier(slot)) {
        let word = |name: String| {
            Field::new(name.clone(), format!("intptr_t {name}"), RustCode("isize".into()))
        };
        if !model.registry().items.contains_key(slot) {
            fields.push(word(slot.clone()));
            continue;
        }
        let ty = stated.pointer_type.get_ref().replace("{}", slot);
        if !has_type(&ty) {
            let message = format!("no `pointer_types` rule gives `{ty}`");
            return Err(picker.profile.error(&stated.pointer_type, message));
        }
        fields.push(Field::new(slot.clone(), format!("{slot}_t *{slot}"), RustCode(ty)));
        if let Some(other) = stated.words.get(slot.as_str()) {
            let when = picker.condition(&other.feature)?;
            let name =
                other.name.as_ref().map_or(Ok(slot.clone()), |name| picker.identifier(name))?;
            let pointer = fields.len() - 1;
            fields[pointer].when.push(Condition { is_on: !when.is_on, ..when });
            fields.push(Field { when: vec![when], ..word(name) });
        }
    }
    let (name, provenance) = (picker.item_name(&stated.name)?, Provenance::of(model, TABLE));
    let table = Aggregate {
        is_union: false,
        fields,
        equality: Equality::None,
        is_hashable: false,
        has_no_padding: false,
    };
    let alias =
        ItemKind::Alias { in_c: format!("struct _{TABLE}"), target: RustCode(name.clone()) };
    Ok([
        SysItem::new(name, provenance.clone(), ItemKind::Aggregate(table)),
        SysItem::new(TABLE, provenance, alias),
    ])
}
