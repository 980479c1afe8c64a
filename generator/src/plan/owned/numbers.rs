//! Plans the types of `owned` for flags and enumerations.

use super::naming;
use crate::{
    names,
    plan::{groups::NamedGroup, types::RustCode},
};
use clbind_registry::{Model, c::Type};
use std::collections::{BTreeSet, HashSet};

/// The type for one group of flags or enumeration values.
pub struct NumberType<'a> {
    pub name: String,
    pub group: &'a str,
    pub raw: RustCode,
    pub is_bits: bool,
    /// Its function in the module `names`.
    pub printer: String,
    pub members: Vec<Member<'a>>,
    /// See [`showing_features`].
    pub shown_with: Vec<String>,
}

/// An associated constant of such a type, with the C constant that it stands for.
pub struct Member<'a> {
    pub name: &'a str,
    pub constant: &'a str,
    pub summary: Option<&'a str>,
    pub value: i128,
}

/// A type for each group of values. Keys, statuses and `cl_bool` have types of other kinds. The members of structs and
/// the constants for kernels stay plain numbers.
pub fn plan<'a>(model: &'a Model, groups: &[NamedGroup<'a>]) -> Vec<NumberType<'a>> {
    let key_types = model.queries().iter().map(|query| &query.key_type);
    let words = model.property_lists().iter().flat_map(|list| &list.words);
    let of_keys: HashSet<&str> = key_types.chain(words).map(String::as_str).collect();
    let is_of_values = |named: &&NamedGroup<'a>| {
        let ty = named.group.split('.').next().unwrap_or_default();
        model.registry().primitive(ty).is_some()
            && !of_keys.contains(named.group)
            && !model.is_bool(&Type::Named(named.group.to_owned()))
    };
    let numbers = groups.iter().filter(is_of_values).map(|named| number(model, named));
    numbers.filter(|number| !number.members.is_empty()).collect()
}

fn number<'a>(model: &'a Model, named: &NamedGroup<'a>) -> NumberType<'a> {
    let mut taken = HashSet::new();
    let is_status = |name| model.constant(name).is_some_and(|constant| constant.is_status);
    let values = named.members.iter().filter(|member| !is_status(member.1));
    let members = values.filter_map(|&(value, constant)| {
        let names = [naming::member(constant, named.group), constant];
        let is_constant = |name: &str| name.contains(char::is_uppercase) && name != "Self";
        let name = names.into_iter().find(|name| is_constant(name) && taken.insert(*name))?;
        Some(Member { name, constant, summary: model.summary(constant), value })
    });
    // What stands before the dot of `cl_int.execution_status` tells nothing.
    let own_name = named.group.rsplit('.').next().unwrap_or_default();
    NumberType {
        name: names::type_name(own_name),
        group: named.group,
        raw: named.ty.clone(),
        is_bits: named.is_bits,
        printer: named.function.clone(),
        members: members.collect(),
        shown_with: match model.requirements(named.group).next() {
            Some(_) => showing_features(model, [named.group]),
            None => showing_features(model, named.members.iter().map(|(_, constant)| *constant)),
        },
    }
}

/// The features of which one must be on for the docs to list a type that stands for the C `names`. There are none, and
/// it is always listed, if the core has one of those.
pub fn showing_features<'n>(
    model: &Model,
    names: impl IntoIterator<Item = &'n str>,
) -> Vec<String> {
    let requirements = names.into_iter().flat_map(|name| model.requirements(name));
    let owners = Vec::from_iter(requirements.map(|(owner, _)| owner));
    if owners.iter().any(|owner| owner.core.is_some()) {
        return Vec::new();
    }
    let features = BTreeSet::from_iter(owners.iter().map(|owner| names::module(&owner.name)));
    features.into_iter().collect()
}
