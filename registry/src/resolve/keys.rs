//! The overlay's query keys and property keys, matched against a registry.

use crate::{
    Diagnostic, Model, Property, PropertyList, Query,
    c::{Declaration, Parsed, Primitive, Type, is_identifier},
    overlay::Entry,
};
use std::collections::HashSet;

type Report<'a> = &'a mut dyn FnMut(bool, Diagnostic);

fn keep<T, V>(entry: &Entry<V>, name: &str, outcome: Parsed<T>, report: Report<'_>) -> Option<T> {
    outcome
        .map_err(|cause| report(entry.is_added, entry.location.error(format!("`{name}`: {cause}"))))
        .ok()
}

impl Model {
    /// The constants that have the type of a query's keys, but no result type in the overlay.
    pub fn untyped_query_keys(&self) -> Vec<&str> {
        let key_types: HashSet<&str> =
            self.queries().iter().map(|query| query.key_type.as_str()).collect();
        let typed: HashSet<&str> = self.queries().iter().map(|query| query.key.as_str()).collect();
        let is_key = |name: &&str| {
            self.constant(name)
                .is_some_and(|constant| key_types.contains(constant.type_name.as_str()))
        };
        self.registry()
            .items
            .keys()
            .map(String::as_str)
            .filter(is_key)
            .filter(|name| !typed.contains(name))
            .collect()
    }

    pub(crate) fn match_queries(&self, report: Report<'_>) -> Vec<Query> {
        let overlay = self.overlay();
        let mut queries = Vec::new();
        for ((key_type, key), entry) in &overlay.queries {
            let resolve = || {
                if self.registry().primitive(key_type)
                    != (Some(Primitive::Int { bits: 32, signed: false }))
                {
                    return Err(format!("the registry has no 32-bit key type `{key_type}`"));
                }
                Ok(Query {
                    key: self.integer_constant(key)?,
                    key_type: key_type.clone(),
                    prefix: overlay
                        .query_prefixes
                        .get(key_type)
                        .map(|prefix| prefix.value.clone())
                        .unwrap_or_default(),
                    result: self.value_type(&entry.value.result)?,
                    input: entry
                        .value
                        .input
                        .as_deref()
                        .map(|input| self.value_type(input))
                        .transpose()?,
                    sizes: entry
                        .value
                        .sizes
                        .as_deref()
                        .map(|sizes| self.integer_constant(sizes))
                        .transpose()?,
                    may_be_empty: entry.value.may_be_empty,
                    location: entry.location.clone(),
                })
            };
            queries.extend(keep(entry, key, resolve(), report));
        }
        queries.sort_by_key(|query| self.registry().items[&query.key].order);
        queries
    }

    pub(crate) fn match_lists(&self, report: Report<'_>) -> Vec<PropertyList> {
        let overlay = self.overlay();
        let mut lists = Vec::new();
        for (name, entry) in &overlay.lists {
            let is_word = |word: &&String| {
                matches!(
                    self.registry().primitive(word),
                    Some(
                        Primitive::Int { bits: 64, signed: false }
                            | Primitive::Size { signed: true }
                    )
                )
            };
            let words: Vec<String> = entry.value.words.iter().filter(is_word).cloned().collect();
            let checked = match words.is_empty() {
                _ if !is_identifier(name) => Err("the name is not an identifier".to_owned()),
                true => Err("the registry has none of its `words` as an unsigned 64-bit or an `intptr_t` type".to_owned()),
                false => Ok(PropertyList { name: name.clone(), words, prefix: entry.value.prefix.clone(), keys: Vec::new(), location: entry.location.clone() }),
            };
            lists.extend(keep(entry, name, checked, report));
        }
        for ((list, key), entry) in &overlay.properties {
            let position = lists.binary_search_by(|known| known.name.cmp(list)).map_err(|_| {
                format!(
                    "there is no list `{list}`{}",
                    crate::suggestion(list, overlay.lists.keys().map(String::as_str))
                )
            });
            let resolved = position.and_then(|position| Ok((position, self.property(key, entry)?)));
            if let Some((position, property)) = keep(entry, key, resolved, report) {
                lists[position].keys.push(property);
            }
        }
        for list in &mut lists {
            list.keys.sort_by_key(|property| self.registry().items[&property.key].order);
        }
        lists
    }

    fn property(&self, key: &str, entry: &Entry<crate::overlay::Property>) -> Parsed<Property> {
        let facts = &entry.value;
        let (value, end) = match (self.value_type(&facts.value)?, &facts.end) {
            (Type::Array(element, None), Some(end)) => {
                (*element, Some(self.integer_constant(end)?))
            }
            (Type::Array(..), _) | (_, Some(_)) => {
                return Err("a nested list needs a type `T[]` and an `end`".into());
            }
            (value, None) => (value, None),
        };
        let constructors = facts
            .constructors
            .iter()
            .map(|(name, value)| Ok((name.clone(), self.integer_constant(value)?)));
        Ok(Property {
            key: self.integer_constant(key)?,
            value,
            end,
            required: facts.required,
            constructors: constructors.collect::<Parsed<_>>()?,
            location: entry.location.clone(),
        })
    }

    /// The name under which this registry has an integer constant: today's, or its former one.
    fn integer_constant(&self, name: &str) -> Parsed<String> {
        let is_integer = |name: &&str| {
            self.constant(name).is_some_and(|constant| constant.value.integer().is_some())
        };
        let found = [name].into_iter().chain(self.overlay().former_name(name)).find(is_integer);
        found.map(str::to_owned).ok_or_else(|| format!("the registry has no constant `{name}`"))
    }

    /// Parses a C type of the overlay, which may be an array of unknown length.
    pub fn value_type(&self, text: &str) -> Parsed<Type> {
        let Declaration { name, ty } = Declaration::parse(text)?;
        if !name.is_empty() {
            return Err(format!("`{text}` is not a type"));
        }
        let held = match &ty {
            Type::Array(element, None) => element,
            ty => ty,
        };
        self.registry().check_type(held, true)?;
        self.check_expressions(&crate::Definition::Alias(held.clone()))?;
        Ok(ty)
    }
}
