//! Plans the module `owned::info`: the wrappers' query keys, with owning types in their answers.

use super::types::{self, TypeCatalog};
use crate::{
    names,
    plan::{
        module::{Module, QueryKey},
        support_files::Gate,
        types::RustCode,
    },
    support::owned::IMAGE_FORMAT,
};
use clbind_registry::{Model, api::Answer, c::StringResult};
use std::collections::{BTreeSet, HashSet};

/// The plan of the module `owned::info`.
#[derive(Default)]
pub struct Keys {
    /// The keys of the extensions, and those of the core whose answers differ from the wrappers'.
    pub keys: Vec<Key>,
    /// The answers that have owning types.
    pub answers: BTreeSet<ObjectAnswer>,
    /// The names of all keys that need no feature.
    of_core: HashSet<String>,
}

/// A query key of `owned`, which stands for one of the wrappers' keys.
pub struct Key {
    pub name: String,
    /// The index of the wrappers' module, and of the key in that module.
    pub source: [usize; 2],
    /// The type of its answer, unless that is the same as for the wrappers' key.
    pub value: Option<RustCode>,
    pub gate: Gate,
}

/// A query's answer that is made of owning types, such as `Vec<Device>`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObjectAnswer {
    pub ty: String,
    pub handle: String,
    pub count: Multiplicity,
    pub gate: Gate,
}

/// How many objects an answer has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Multiplicity {
    One,
    /// The handle may be null.
    Optional,
    Many,
}

pub fn plan<'a>(model: &'a Model, catalog: &TypeCatalog<'a>, modules: &[Module<'a>]) -> Keys {
    let handles = model.handles();
    let steps = handles.iter().flat_map(|handle| model.route(handle.name)).flatten();
    let never_null = NeverNull {
        parents: catalog.parents.values().copied().collect(),
        keys: steps.map(|step| step.key).collect(),
    };
    let mut planned = Keys::default();
    let mut taken = HashSet::new();
    for (module_place, module) in modules.iter().enumerate() {
        for (place, key) in module.keys.iter().enumerate() {
            // The keys of all extensions meet in one module, so they keep their prefixes and their suffixes.
            let name = match module.extension() {
                Some(_) => {
                    names::camel_case(key.query.key.strip_prefix("CL_").unwrap_or(&key.query.key))
                }
                None => key.name.clone(),
            };
            if !names::is_type(&name) || !taken.insert(name.clone()) {
                continue;
            }
            let object = object_answer(model, catalog, &never_null, key);
            let value =
                object.as_ref().map(ObjectAnswer::value).or_else(|| number(model, catalog, key));
            let mut gate = types::gate(module);
            if let Some(object) = &object {
                gate.extend(object.gate.iter().filter(|it| **it != module.name).cloned());
            }
            if gate.is_empty() {
                planned.of_core.insert(name.clone());
            }
            planned.answers.extend(object);
            if value.is_some() || module.extension().is_some() {
                planned.keys.push(Key { name, source: [module_place, place], value, gate });
            }
        }
    }
    planned
}

/// The answers that cannot be a null handle: the types that are some object's parent, and the keys that lead to a
/// platform.
struct NeverNull<'a> {
    parents: HashSet<&'a str>,
    keys: HashSet<&'a str>,
}

fn object_answer(
    model: &Model,
    catalog: &TypeCatalog<'_>,
    never_null: &NeverNull<'_>,
    key: &QueryKey<'_>,
) -> Option<ObjectAnswer> {
    // No registered key hands a reference over; such an answer stays a raw handle.
    let (ty, is_many) =
        match model.answer(key.query).ok().filter(|_| key.query.is_owned != Some(true))? {
            Answer::One(ty) => (ty, false),
            Answer::Many(ty) => (ty, true),
            _ => return None,
        };
    let owning = catalog.shared(model, ty)?;
    let is_certain =
        never_null.parents.contains(owning.handle) || never_null.keys.contains(&*key.query.key);
    let count = if is_many {
        Multiplicity::Many
    } else if is_certain {
        Multiplicity::One
    } else {
        Multiplicity::Optional
    };
    Some(ObjectAnswer {
        ty: owning.name.clone(),
        handle: owning.handle.to_owned(),
        count,
        gate: owning.gate.clone(),
    })
}

fn number(model: &Model, catalog: &TypeCatalog<'_>, key: &QueryKey<'_>) -> Option<RustCode> {
    let path = |ty| Some(format!("super::{}", catalog.number(model, &key.query.key, ty)?.name));
    Some(RustCode(match model.answer(key.query).ok()? {
        Answer::One(ty) if ty.name() == Some(IMAGE_FORMAT) => "super::ImageFormat".to_owned(),
        Answer::One(ty) => path(ty)?,
        Answer::Many(ty) => format!("Vec<{}>", path(ty)?),
        _ => return None,
    }))
}

impl ObjectAnswer {
    /// The answer's type, as a module inside `owned` writes it.
    pub fn value(&self) -> RustCode {
        let ty = &self.ty;
        RustCode(match self.count {
            Multiplicity::One => format!("super::{ty}"),
            Multiplicity::Optional => format!("Option<super::{ty}>"),
            Multiplicity::Many => format!("Vec<super::{ty}>"),
        })
    }
}

impl Keys {
    /// Checks that every key which the hand-written code has `named` exists without any extension's feature.
    pub fn check<'s>(&self, mut named: impl Iterator<Item = &'s str>) -> StringResult<()> {
        match named.find(|name| !self.of_core.contains(*name)) {
            Some(name) => Err(format!("the overlay gives no `info::{name}`")),
            None => Ok(()),
        }
    }
}
