//! Plans the typed query keys of each module.

use super::{
    module::{Module, QueryInput, QueryKey},
    provenance::Provenance,
    types::{RustCode, TypeMapper},
};
use crate::{names, report::Report};
use clbind_registry::{
    Interface, Model, Query, Result,
    api::Answer,
    c::{StringResult, Type},
};
use std::collections::{HashMap, HashSet};

pub fn add<'a>(model: &'a Model, modules: &mut [Module<'a>], report: &mut Report) -> Result<()> {
    let mut positions: HashMap<&str, usize> = HashMap::new();
    for (position, module) in modules.iter().enumerate() {
        positions.extend(module.interfaces.iter().map(|it| (it.name.as_str(), position)));
    }
    let (mut placed, mut taken) = (HashSet::new(), HashSet::new());
    for query in model.queries() {
        for owner in model.query_owners(query) {
            let Some(&position) = positions.get(owner.name.as_str()) else { continue };
            if !placed.insert((position, &query.key, &query.key_type)) {
                continue;
            }
            match key(model, query, owner, |name| taken.insert((position, name.to_owned()))) {
                Ok(key) => modules[position].keys.push(key),
                Err(cause) => {
                    let cause = format!("`{}`: {cause}", query.key);
                    report.misfit(&query.location, &cause, "it has no typed key")?;
                }
            }
        }
    }
    Ok(())
}

/// Plans one key. `reserve` takes a name, and tells whether it was free.
fn key<'a>(
    model: &'a Model,
    query: &'a Query,
    owner: &Interface,
    reserve: impl FnOnce(&str) -> bool,
) -> StringResult<QueryKey<'a>> {
    let name = names::query_key(&query.key, model.naming().query_prefix(query), owner);
    let (object, types) = (names::type_name(&query.key_type), TypeMapper::outside_sys(model));
    if !(names::is_type(&name) && names::is_type(&object) && reserve(&name)) {
        return Err(format!("the name `{name}` is taken or is none"));
    }
    // The registry types a constant that serves as a property key too after its first use.
    let primitive = |ty| model.registry().primitive(ty);
    let is_u32 = model
        .constant(&query.key)
        .is_some_and(|constant| primitive(&constant.type_name) == primitive(&query.key_type));
    let cast = if is_u32 { "" } else { " as u32" };
    Ok(QueryKey {
        name,
        query,
        provenance: Provenance::of(model, &query.key),
        duties: model.constant_duties(&query.key).collect(),
        object,
        value: value(model, query)?,
        input: argument(query)?,
        constant: RustCode(format!("{}{cast}", types.named(&query.key))),
        sizes: query.sizes.as_deref().map(|sizes| types.named(sizes)),
    })
}

fn value(model: &Model, query: &Query) -> StringResult<RustCode> {
    let types = TypeMapper::outside_sys(model);
    Ok(RustCode(match model.answer(query)? {
        Answer::Boolean => "bool".into(),
        Answer::Text => "String".into(),
        Answer::Texts => "Vec<String>".into(),
        Answer::Buffers => "Vec<Vec<u8>>".into(),
        Answer::One(ty) if types.is_fillable(ty) => types.of(ty).0,
        Answer::Many(element) if types.is_fillable(element) => {
            format!("Vec<{}>", types.of(element))
        }
        _ => return Err("a query cannot return a function or C's `bool`".into()),
    }))
}

fn argument(query: &Query) -> StringResult<Option<QueryInput>> {
    match &query.input {
        None => Ok(None),
        Some(Type::Array(element, None)) if element.name() == Some("size_t") => {
            Ok(Some(QueryInput::Many))
        }
        Some(ty) if ty.name() == Some("size_t") => Ok(Some(QueryInput::One)),
        Some(_) => Err("`input` must be `size_t` or `size_t[]`".into()),
    }
}
