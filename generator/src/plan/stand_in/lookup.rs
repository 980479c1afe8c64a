//! Plans what a stand-in's support code needs from the registry to find a driver's functions. It uses none of the
//! crate's own types, so that it is the same for every profile.

use super::{
    functions::{DirectFunction, LookedUpFunction},
    picks::Picked,
    spelling,
};
use crate::{
    names,
    plan::{
        needs,
        provenance::{Condition, Provenance},
        sys::{self, LinkedFunction, SysItem},
        types::{FUNCTION_POINTER, Style, TypeMapper},
    },
    support,
};
use clbind_registry::{
    Definition, Diagnostic, Model, Result,
    api::{Closure, Step},
};
use std::collections::BTreeMap;

/// The constants, commands and queries with which a stand-in finds functions at run time.
pub struct Lookup<'a> {
    /// The conditions that all its users share, under which it is compiled.
    pub when: Vec<Condition<'a>>,
    pub constants: Vec<SysItem<'a>>,
    /// The commands that the support code calls.
    pub called: Vec<DirectFunction<'a>>,
    /// The commands of which it takes only the address.
    pub addressed: Vec<LinkedFunction<'a>>,
    /// For each type of handle, the queries that lead from an object to its platform.
    pub routes: BTreeMap<&'a str, Vec<Step<'a>>>,
}

/// The conditions that are in all of `lists`.
pub fn common<'a, 'l>(mut lists: impl Iterator<Item = &'l Vec<Condition<'a>>>) -> Vec<Condition<'a>>
where
    'a: 'l,
{
    let mut common = lists.next().cloned().unwrap_or_default();
    lists.for_each(|list| common.retain(|condition| list.contains(condition)));
    common
}

/// Plans the lookup, if any function needs one. `loaded` has the conditions of each function that is either linked or
/// taken from a library opened at run time.
pub fn plan<'a>(
    model: &'a Model,
    functions: &[&LookedUpFunction<'a>],
    loaded: &[&Vec<Condition<'a>>],
) -> Result<Option<Lookup<'a>>> {
    if functions.is_empty() && loaded.is_empty() {
        return Ok(None);
    }
    let handles = functions.iter().filter_map(|function| function.dispatch_handle.as_ref()?.route);
    let routes: BTreeMap<_, _> =
        handles.filter_map(|handle| Some((handle, model.route(handle)?))).collect();
    let mut always: Picked<'a> =
        routes.values().flatten().flat_map(|step| [step.command, step.key]).collect();
    for file in support::STAND_IN {
        needs::check(model, file).map_err(|cause| {
            Diagnostic::new(format!("{cause}, without which no function can find its driver"))
        })?;
        always.extend(file.items());
    }
    let mut names: BTreeMap<&str, &[Condition<'a>]> = functions
        .iter()
        .filter(|function| function.is_linked)
        .map(|function| (function.name, &function.when[..]))
        .collect();
    names.extend(always.iter().map(|name| (*name, &[][..])));

    let mut closure = Closure::new(model, |_, _| Ok(()));
    let items = names.keys().map(|name| &model.registry().items[*name]);
    items.clone().try_for_each(|item| closure.require(&item.name, &item.location))?;
    let mut style = Style { callback: FUNCTION_POINTER.to_owned(), spellings: Default::default() };
    spelling::replace_absent(model, &mut style, &closure.items(), &Picked::new());
    let (types, mut constants) = (TypeMapper::styled(model, &style), Vec::new());
    let (mut called, mut addressed) = (Vec::new(), Vec::new());
    for item in items {
        let name = item.name.as_str();
        if let Some(signature) = model.signature(name) {
            let function = types.with_names(signature, names::parameters(signature));
            let when = names[name].to_vec();
            let linked = LinkedFunction { when, ..LinkedFunction::new(model, name, function) };
            match always.contains(name) {
                true => called.push(DirectFunction::new(model, signature, linked)),
                false => addressed.push(linked),
            }
        } else if let Definition::Constant(_) = item.definition {
            let kind = sys::kind(model, types, item);
            constants.extend(kind.map(|kind| SysItem::new(name, Provenance::default(), kind)));
        }
    }
    let when =
        common(functions.iter().map(|function| &function.when).chain(loaded.iter().copied()));
    Ok(Some(Lookup { when, constants, called, addressed, routes }))
}
