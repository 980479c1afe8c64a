//! Values that last as long as there are references to them.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    ops::Range,
};

/// No hash table, which valgrind would report as possibly lost in every program under the layer.
pub struct References<K, V>(BTreeMap<K, (V, u32)>);

/// What became of a reference that was given up.
pub enum Release<V> {
    /// There was none.
    Unknown,
    /// Others remain.
    Kept,
    /// It was the last.
    Last(V),
}

impl<K, V> Default for References<K, V> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<K: Ord, V> References<K, V> {
    /// Adds a reference, and makes `value` that of `key`.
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

    /// Adds a reference, unless there is none yet. Returns whether it has.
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

    /// In the order of their keys.
    pub fn iter(&self) -> impl Iterator<Item = (&V, u32)> {
        self.0.values().map(|(value, references)| (value, *references))
    }
}
