//! A property list as a driver or a layer receives it.

use super::{
    error::Problem,
    properties::{Kind, check, entries, entries_by},
};

/// The entries of a list of the kind `K`, which has passed the check that the wrappers make.
#[derive(Debug)]
pub struct Entries<'a, K: Kind> {
    words: &'a [K::Word],
}

impl<'a, K: Kind> Entries<'a, K> {
    /// Walks a list, of which null is an empty one. It refuses a key that comes twice, and a list that lacks
    /// a required one. A key that the registry lacks is taken to have one word.
    ///
    /// # Safety
    ///
    /// `list` must be null or a terminated list that stays unchanged for `'a`.
    pub unsafe fn from_ptr(list: *const K::Word) -> Result<Self, Problem> {
        let mut words: &[K::Word] = &[];
        if !list.is_null() {
            // SAFETY: the caller ensures that the list is terminated, and the walk reads no word behind the terminator.
            let last = entries_by::<K>(|at| Some(unsafe { *list.add(at) })).last();
            let length = last.map_or(0, |entry| entry.end) + 1;
            // SAFETY: the walk has read these words, and the caller ensures that they stay unchanged for `'a`.
            words = unsafe { core::slice::from_raw_parts(list, length) };
        }
        check::<K>(words).map(|()| Self { words })
    }

    /// The words with their terminator, as a query gives them back. There are none for null.
    pub fn as_words(&self) -> &'a [K::Word] {
        self.words
    }

    /// Each key with its value: one word, or a nested list without its terminator.
    pub fn iter(&self) -> impl Iterator<Item = (K::Word, &'a [K::Word])> + use<'a, K> {
        let words = self.words;
        entries::<K>(words).map(|entry| (words[entry.values.start - 1], &words[entry.values]))
    }
}
