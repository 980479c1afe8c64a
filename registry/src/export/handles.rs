//! The types of handle.

use crate::{
    Model, Result,
    api::{self, Closure, Step},
};
use serde::Serialize;
use std::collections::BTreeMap;

/// A type of handle.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct HandleType<'a> {
    /// What it means, in a sentence or two in which backticks mark C names. Null if the overlay does not say.
    summary: Option<&'a str>,
    #[serde(flatten)]
    facts: api::Handle<'a>,
    /// The core queries that lead from an object to its platform. Null if none do.
    route: Option<Vec<Step<'a>>>,
}

/// The handles in `closure`, which gains what their facts refer to.
pub fn all<'a>(
    model: &'a Model,
    closure: &mut Closure<'a>,
) -> Result<BTreeMap<&'a str, HandleType<'a>>> {
    let mut handles = BTreeMap::new();
    for facts in model.handles() {
        if !closure.contains(facts.name) {
            continue;
        }
        let route = model.route(facts.name);
        let queries = [facts.count_query, facts.size_query, facts.name_query].into_iter().flatten();
        let asked = queries.flat_map(|info_query| [info_query.command, info_query.key.name]);
        let steps = route.iter().flatten().flat_map(|step| [step.command, step.key]);
        let named = [facts.retain, facts.release, facts.parent].into_iter().flatten();
        let known = named.chain(asked).chain(steps).filter(|name| model.is_usable(name));
        for name in known {
            closure.require(name, &model.registry().items[facts.name].location)?;
        }
        handles.insert(facts.name, HandleType { summary: model.summary(facts.name), facts, route });
    }
    Ok(handles)
}
