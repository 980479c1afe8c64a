//! Splits a zero-terminated property list into its entries. Wrappers, layers and stand-in crates share it.

use core::ops::Range;

/// One entry of a property list: its key, and the positions of its words.
pub struct Entry {
    pub key: u64,
    /// The positions of its value: one word, or a nested list without the terminator.
    pub values: Range<usize>,
    /// Where the next key is.
    pub end: usize,
}

/// The entries up to the list's terminator, or up to one that is cut short.
///
/// `word` gives the word at a position, or nothing past the end of the memory; it is never asked for one behind the
/// terminator. `nested_end` gives the word that ends the nested list of a key, if the key has one.
#[inline]
pub fn entries(
    word: impl Fn(usize) -> Option<u64>,
    nested_end: impl Fn(u64) -> Option<u64>,
) -> impl Iterator<Item = Entry> {
    let mut start = 0;
    core::iter::from_fn(move || {
        let key = word(start)?;
        if key == 0 {
            return None;
        }
        let (first, mut last) = (start + 1, start + 1);
        let values = match nested_end(key) {
            None => word(first).and(Some(first..first + 1))?,
            Some(terminator) => {
                while word(last)? != terminator {
                    last += 1;
                }
                first..last
            }
        };
        start = last + 1;
        Some(Entry { key, values, end: start })
    })
}
