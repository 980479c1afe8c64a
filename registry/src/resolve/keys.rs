//! The overlay's query keys and property keys, matched against a registry.

use crate::{
    Model, Property, PropertyList, Query,
    c::{Declaration, Primitive, StringResult, Type, is_identifier},
    model::{Mismatch, Mismatches},
    overlay::{Entry, ListEntry, PropertyEntry, QueryEntry},
    suggestion,
};
use std::collections::HashSet;

/// What an overlay entry resolves to, or why it does not match the registry.
type Matched<'a, T> = Result<T, Mismatch<'a>>;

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
        self.item_names().filter(is_key).filter(|name| !typed.contains(name)).collect()
    }

    pub(crate) fn match_queries(&self, mismatches: &mut Mismatches) -> Vec<Query> {
        let mut queries = Vec::new();
        for ((key_type, key), entry) in &self.overlay.queries {
            match self.query(key_type, key, entry) {
                Ok(query) => queries.push(query),
                Err(mismatch) => mismatches.add(entry, mismatch.of(key)),
            }
        }
        queries.sort_by_key(|query| self.registry().items[&query.key].order);
        queries
    }

    fn query<'a>(
        &'a self,
        key_type: &'a str,
        key: &'a str,
        entry: &'a Entry<QueryEntry>,
    ) -> Matched<'a, Query> {
        let is_u32 = |name: &&str| self.registry.primitive(name) == Some(Primitive::U32);
        if !is_u32(&key_type) {
            let known = self.item_names().filter(is_u32);
            return Err(Mismatch::lacks("32-bit key type", key_type, known));
        }
        let (facts, prefix) = (&entry.value, self.overlay.query_prefixes.get(key_type));
        let result = self.value_type(&facts.result)?;
        if facts.owned.is_some() && !self.is_handle(self.innermost(&result)) {
            return Err("`owned` goes with a result that has handles".to_owned().into());
        }
        Ok(Query {
            is_owned: facts.owned,
            property_list: facts.property_list.then(|| self.list_in(&result)).transpose()?,
            key: self.integer_constant(key)?,
            key_type: key_type.to_owned(),
            prefix: prefix.map(|prefix| prefix.value.clone()).unwrap_or_default(),
            result,
            input: facts.input.as_deref().map(|input| self.value_type(input)).transpose()?,
            sizes: facts.sizes.as_deref().map(|sizes| self.integer_constant(sizes)).transpose()?,
            may_be_empty: facts.may_be_empty,
            location: entry.location.clone(),
        })
    }

    fn list_in(&self, result: &Type) -> StringResult<String> {
        let list = match result {
            Type::Array(word, None) => word.name().and_then(|word| self.property_list_of(word)),
            _ => None,
        };
        Ok(list.ok_or(format!("`{result}` is no array of a property list's words"))?.words[0]
            .clone())
    }

    pub(crate) fn match_lists(&self, mismatches: &mut Mismatches) -> Vec<PropertyList> {
        let mut lists = Vec::new();
        for (name, entry) in &self.overlay.lists {
            lists.extend(self.list(name, entry, mismatches));
        }
        for ((list, key), entry) in &self.overlay.properties {
            let position = lists.binary_search_by(|known| known.name.cmp(list)).map_err(|_| {
                let hint = suggestion(list, self.overlay.lists.keys().map(String::as_str));
                Mismatch::from(format!("there is no list `{list}`{hint}"))
            });
            match position.and_then(|position| Ok((position, self.property(key, entry)?))) {
                Ok((position, property)) => lists[position].keys.push(property),
                Err(mismatch) => mismatches.add(entry, mismatch.of(key)),
            }
        }
        for list in &mut lists {
            list.keys.sort_by_key(|property| self.registry().items[&property.key].order);
        }
        lists
    }

    /// Resolves a kind of list, still without its keys. Element types that the registry lacks are reported and left
    /// out.
    fn list(
        &self,
        name: &str,
        entry: &Entry<ListEntry>,
        mismatches: &mut Mismatches,
    ) -> Option<PropertyList> {
        let is_word = |word: &&str| {
            matches!(
                self.registry.primitive(word),
                Some(Primitive::U64 | Primitive::Size { signed: true })
            )
        };
        let (words, others): (Vec<&str>, Vec<_>) =
            entry.value.words.iter().map(String::as_str).partition(is_word);
        for word in others {
            let known = self.item_names().filter(is_word);
            let mismatch = Mismatch::lacks("unsigned 64-bit or `intptr_t` type", word, known);
            mismatches.add(entry, mismatch.of(name));
        }
        if !is_identifier(name) || entry.value.words.is_empty() {
            let cause = "a list needs an identifier as its name, and `words`".to_owned();
            mismatches.add(entry, Mismatch::from(cause).of(name));
            return None;
        }
        (!words.is_empty()).then(|| PropertyList {
            name: name.to_owned(),
            words: words.into_iter().map(str::to_owned).collect(),
            prefix: entry.value.prefix.clone(),
            keys: Vec::new(),
            location: entry.location.clone(),
        })
    }

    fn property<'a>(
        &'a self,
        key: &'a str,
        entry: &'a Entry<PropertyEntry>,
    ) -> Matched<'a, Property> {
        let facts = &entry.value;
        let (value, end) = match (self.value_type(&facts.value)?, &facts.end) {
            (Type::Array(element, None), Some(end)) => {
                (*element, Some(self.integer_constant(end)?))
            }
            (Type::Array(..), _) | (_, Some(_)) => {
                return Err("a nested list needs a type `T[]` and an `end`".to_owned().into());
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
            constructors: constructors.collect::<Matched<'a, _>>()?,
            location: entry.location.clone(),
        })
    }

    /// The name under which this registry has an integer constant: today's, or its former one.
    fn integer_constant<'a>(&'a self, name: &'a str) -> Matched<'a, String> {
        let is_integer = |name: &&str| self.integer(name).is_some();
        let found = [name].into_iter().chain(self.overlay.former_name(name)).find(is_integer);
        found
            .map(str::to_owned)
            .ok_or_else(|| Mismatch::lacks("constant", name, self.constant_names()))
    }

    /// Parses a C type of the overlay, which may be an array of unknown length.
    pub(crate) fn value_type(&self, text: &str) -> StringResult<Type> {
        let Declaration { name, ty } = Declaration::parse(text)?;
        if !name.is_empty() {
            return Err(format!("`{text}` is not a type"));
        }
        let held = match &ty {
            Type::Array(element, None) => element,
            ty => ty,
        };
        let mut names = Vec::new();
        held.references(&mut names);
        if let Some(name) = names.into_iter().find(|name| !self.registry.items.contains_key(*name))
        {
            return Err(format!("`{name}` is not a type{}", suggestion(name, self.type_names())));
        }
        self.registry().check_sized(held)?;
        self.check_lengths(held)?;
        Ok(ty)
    }
}
