//! Plans the types of `owned` for flags and enumerations.

use super::naming;
use crate::plan::{groups::NamedGroup, types::RustCode};
use clbind_registry::{Model, c::Type};
use std::collections::HashSet;

/// The type for one group of flags or enumeration values.
pub struct NumberType<'a> {
    pub name: String,
    pub group: &'a str,
    pub raw: RustCode,
    pub is_bits: bool,
    /// Its function in the module `names`.
    pub printer: String,
    pub members: Vec<Member<'a>>,
}

/// An associated constant of such a type, with the C constant that it stands for.
pub struct Member<'a> {
    pub name: &'a str,
    pub constant: &'a str,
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

fn number<'a>(model: &Model, named: &NamedGroup<'a>) -> NumberType<'a> {
    let mut taken = HashSet::new();
    let is_status = |name| model.constant(name).is_some_and(|constant| constant.is_status);
    let members = named.members.iter().filter(|member| !is_status(member.1)).filter_map(
        |&(value, constant)| {
            let names = [naming::member(constant, named.group), constant];
            let is_constant = |name: &str| name.contains(char::is_uppercase) && name != "Self";
            let name = names.into_iter().find(|name| is_constant(name) && taken.insert(*name))?;
            Some(Member { name, constant, value })
        },
    );
    // What stands before the dot of `cl_int.execution_status` tells nothing.
    let own_name = named.group.rsplit('.').next().unwrap_or_default();
    NumberType {
        name: naming::type_name(own_name),
        group: named.group,
        raw: named.ty.clone(),
        is_bits: named.is_bits,
        printer: named.function.clone(),
        members: members.collect(),
    }
}
