//! A map whose entries have reference counts.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    ops::Range,
};

/// A map that keeps each entry until its last reference is released. It is a B-tree, because valgrind would report a
/// hash table as possibly lost in every program under the layer.
pub struct References<K, V>(BTreeMap<K, (V, u32)>);

/// The outcome of releasing a reference.
pub enum Release<V> {
    /// The key was not in the map.
    Unknown,
    /// Other references remain.
    Kept,
    /// It was the last reference, and the value has been removed.
    Last(V),
}

impl<K, V> Default for References<K, V> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<K: Ord, V> References<K, V> {
    /// Sets the value of `key`, and adds a reference to it.
    pub fn add(&mut self, key: K, value: V) {
        let references = self.0.get(&key).map_or(0, |(_, references)| *references);
        self.0.insert(key, (value, references + 1));
    }

    pub fn get(&self, key: &K) -> Option<(&V, u32)> {
        self.0.get(key).map(|(value, references)| (value, *references))
    }

    pub fn first_in(&self, keys: Range<K>) -> Option<&V> {
        self.0.range(keys).map(|(_, (value, _))| value).next()
    }

    /// Adds a reference if `key` is in the map, and returns whether it is.
    pub fn retain(&mut self, key: &K) -> bool {
        self.0.get_mut(key).map(|(_, references)| *references += 1).is_some()
    }

    pub fn release(&mut self, key: K) -> Release<V> {
        match self.0.entry(key) {
            Entry::Vacant(_) => Release::Unknown,
            Entry::Occupied(entry) if entry.get().1 == 1 => Release::Last(entry.remove().0),
            Entry::Occupied(mut entry) => {
                entry.get_mut().1 -= 1;
                Release::Kept
            }
        }
    }

    /// The values with their reference counts, in the order of their keys.
    pub fn iter(&self) -> impl Iterator<Item = (&V, u32)> {
        self.0.values().map(|(value, references)| (value, *references))
    }
}
