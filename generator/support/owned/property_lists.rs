//! Property lists that hold the objects which they name.

extern crate alloc;

use super::{checked::Checked, error::Result, object::Object};
use crate::properties::{self, Kind};
use alloc::{sync::Arc, vec::Vec};
use core::fmt;

/// Builds a property list of the kind `K`, and keeps the objects in it alive.
///
/// A setter is `unsafe` if its key brings a duty. Setting a key again replaces its value.
pub struct Properties<K: Kind> {
    pub(crate) words: properties::Properties<K>,
    pub(crate) objects: Vec<Arc<Object>>,
    pub(crate) is_foreign: bool,
}

impl<K: Kind> Properties<K> {
    /// An empty list, which asks for the defaults.
    pub fn new() -> Self {
        Self { words: properties::Properties::new(), objects: Vec::new(), is_foreign: false }
    }

    /// Sets any key that takes one word, such as one from an extension that these bindings lack.
    ///
    /// # Safety
    ///
    /// The value must be valid for the key, and the key's duties must hold for the new object.
    #[must_use]
    pub unsafe fn with(self, key: K::Word, value: K::Word) -> Self {
        Self { words: self.words.with(key, value), ..self }.foreign()
    }

    /// The words with their terminator, or none if the list is empty.
    pub fn as_words(&self) -> &[K::Word] {
        self.words.as_words()
    }

    /// Keeps `objects` alive with the list.
    pub(crate) fn holding<'o>(
        mut self,
        objects: impl IntoIterator<Item = &'o Arc<Object>>,
    ) -> Self {
        self.objects.extend(objects.into_iter().cloned());
        self
    }

    /// Notes that the new object may be shared with another API.
    pub(crate) fn foreign(self) -> Self {
        Self { is_foreign: true, ..self }
    }

    pub(crate) fn first(&self) -> Option<&Object> {
        self.objects.first().map(|object| &**object)
    }
}

impl Checked<'_> {
    /// Calls `admit` for each object in `list`.
    pub fn admit_list<K: Kind>(
        &mut self,
        argument: &'static str,
        list: &Properties<K>,
    ) -> Result<()> {
        self.is_foreign |= list.is_foreign;
        list.objects.iter().try_for_each(|object| self.admit(argument, object))
    }
}

impl<K: Kind> Default for Properties<K> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Kind> Clone for Properties<K> {
    fn clone(&self) -> Self {
        Self { words: self.words.clone(), objects: self.objects.clone(), ..*self }
    }
}

impl<K: Kind> fmt::Debug for Properties<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.words.fmt(f)
    }
}
