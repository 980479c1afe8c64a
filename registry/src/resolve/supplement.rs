//! Adds the supplement, which is the vendors' declarations in the overlay's XML files, to a cl.xml that lacks them.

use crate::{Interface, Item, Registry};
use std::collections::BTreeSet;

/// Adds what `registry` lacks, and returns the names of those items and extensions. It adds nothing if `registry` lacks
/// a type that `supplement` refers to, since it is then no release of cl.xml.
pub(crate) fn add(registry: &mut Registry, supplement: &Registry) -> BTreeSet<String> {
    let is_known =
        |name: &str| registry.items.contains_key(name) || supplement.items.contains_key(name);
    let headings = supplement
        .interfaces
        .iter()
        .flat_map(|interface| &interface.requires)
        .map(|item| item.heading.as_str());
    let references = supplement.items.values().flat_map(|item| item.definition.references());
    if !references.chain(headings.filter(|heading| heading.starts_with("cl_"))).all(is_known) {
        return BTreeSet::new();
    }
    let is_new = |item: &&Item| {
        !registry.items.contains_key(&item.name) && !registry.defects.contains_key(&item.name)
    };
    let mut items: Vec<&Item> = supplement.items.values().filter(is_new).collect();
    items.sort_by_key(|item| item.order);
    let mut added: BTreeSet<String> = items.iter().map(|item| item.name.clone()).collect();
    for item in items {
        registry.declare(&item.name, &item.location, Ok(item.definition.clone()));
    }
    registry.defects.extend(supplement.defects.clone());
    for interface in &supplement.interfaces {
        let is_same = |own: &&mut Interface| own.name.eq_ignore_ascii_case(&interface.name);
        match registry.interfaces.iter_mut().find(is_same) {
            Some(own) => own.requires.extend(
                interface.requires.iter().filter(|item| added.contains(&item.name)).cloned(),
            ),
            None => {
                registry.interfaces.push(interface.clone());
                added.insert(interface.name.clone());
            }
        }
    }
    added
}
