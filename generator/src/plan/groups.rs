//! Plans the module `names`, which has a function for each group of constants.

use super::types::{RustCode, TypeMapper};
use crate::names;
use clbind_registry::{
    Item, Model,
    c::{Primitive, is_identifier},
};
use std::collections::HashSet;

/// A group of constants, with the function in the module `names` that prints its values.
pub struct NamedGroup<'a> {
    pub function: String,
    pub group: &'a str,
    pub ty: RustCode,
    pub is_bits: bool,
    pub is_signed: bool,
    /// Every constant of the group in the registry, since drivers use them whatever is selected. The core's come first.
    pub members: Vec<(i128, &'a str)>,
}

/// The groups whose type, and at least one of whose constants, are among `items`.
pub fn plan<'a>(model: &'a Model, items: &[&Item]) -> Vec<NamedGroup<'a>> {
    let present: HashSet<&str> = items.iter().map(|item| item.name.as_str()).collect();
    let (mut taken, mut planned) = (HashSet::new(), Vec::new());
    for mut group in model.groups() {
        let is_signed = match model.registry().primitive(group.type_name) {
            Some(Primitive::Int { signed, .. } | Primitive::Size { signed }) => signed,
            _ => continue,
        };
        let is_status =
            |name: &&str| model.constant(name).is_some_and(|constant| constant.is_status);
        // The function for statuses is plain `cl_int`, since that is the type's commonest use.
        let function = if group.members.iter().all(is_status) {
            group.type_name.to_owned()
        } else {
            group.name.replace('.', "_")
        };
        let has_type =
            present.contains(group.type_name) || Primitive::named(group.type_name).is_some();
        let is_free = is_identifier(&function) && !names::is_keyword(&function);
        let has_members = group.members.iter().any(|name| present.contains(name));
        if has_type && has_members && is_free && taken.insert(function.clone()) {
            let rank = |name: &&str| (model.deprecated(name).is_some(), !model.is_core(name));
            group.members.sort_by_key(rank);
            let members =
                group.members.iter().filter_map(|name| Some((model.integer(name)?, *name)));
            let ty = TypeMapper::outside_sys(model).named(group.type_name);
            planned.push(NamedGroup {
                function,
                group: group.name,
                ty,
                is_bits: group.is_bits,
                is_signed,
                members: members.collect(),
            });
        }
    }
    planned
}
