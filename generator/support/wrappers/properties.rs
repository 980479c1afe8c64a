//! Property lists: the builder, and the check that every list passes before a driver sees it.

extern crate alloc;

use super::{
    call::Call,
    error::{Problem, Result},
    marshal,
    property_walk::{self, Entry},
};
use alloc::vec::Vec;
use core::{fmt, ops::Range};

/// The words that a builder holds without allocating, terminators included.
const INLINE_WORDS: usize = 24;

/// A kind of property list.
pub trait Kind: Rules {
    /// The C type of its keys and values.
    type Word: Word;
}

/// What the registry says of one kind of property list. The builder and the check read it.
pub trait Rules {
    /// The keys whose value is a list, each with the word that ends the list.
    const NESTED: &'static [(u64, i64)] = &[];
    /// The keys that a list must have, each with its name.
    const REQUIRED: &'static [(u64, &'static str)] = &[];
    /// Every key with its name, if names are compiled in.
    const NAMES: &'static [(u64, &'static str)] = &[];
}

/// An integer type that property lists are made of: `cl_properties` or `intptr_t`.
pub trait Word: Copy + Default + PartialEq + fmt::Debug {
    fn from_bits(bits: u64) -> Self;
    fn bits(self) -> u64;
}

impl Word for u64 {
    #[inline]
    fn from_bits(bits: u64) -> Self {
        bits
    }

    #[inline]
    fn bits(self) -> u64 {
        self
    }
}

impl Word for isize {
    #[inline]
    fn from_bits(bits: u64) -> Self {
        bits as isize
    }

    #[inline]
    fn bits(self) -> u64 {
        self as u64
    }
}

/// What a wrapper takes as a property list: a [`Properties`] builder, or raw words as a slice, an
/// array or a `Vec`.
///
/// Raw words must end in zero, and each nested list in its own terminator. They are checked by
/// walking the keys. An empty list is passed as null, which asks for the defaults.
pub trait PropertyList<K: Kind>: AsWords<K> {}

impl<K: Kind, T: AsWords<K> + ?Sized> PropertyList<K> for T {}

/// The private half of `PropertyList`: a list as the words that a driver gets.
pub trait AsWords<K: Kind> {
    fn words(&self) -> &[K::Word];

    fn checked_words(&self) -> Result<&[K::Word], Problem> {
        check::<K>(self.words()).and(Ok(self.words()))
    }
}

impl<K: Kind> AsWords<K> for [K::Word] {
    fn words(&self) -> &[K::Word] {
        self
    }
}

impl<K: Kind, const N: usize> AsWords<K> for [K::Word; N] {
    fn words(&self) -> &[K::Word] {
        self
    }
}

impl<K: Kind> AsWords<K> for Vec<K::Word> {
    fn words(&self) -> &[K::Word] {
        self
    }
}

impl<K: Kind> AsWords<K> for Properties<K> {
    fn words(&self) -> &[K::Word] {
        self.as_words()
    }

    fn checked_words(&self) -> Result<&[K::Word], Problem> {
        match self.problem {
            Some(problem) => Err(problem),
            None => AsWords::<K>::checked_words(self.as_words()),
        }
    }
}

/// The word that ends the nested list of `key`, if it takes one.
pub fn list_end<K: Kind>(key: K::Word) -> Option<K::Word> {
    Some(Word::from_bits(K::NESTED.iter().find(|nested| nested.0 == key.bits())?.1 as u64))
}

/// The entries of a list whose words `word` gives.
pub fn entries_by<K: Kind>(word: impl Fn(usize) -> Option<K::Word>) -> impl Iterator<Item = Entry> {
    let nested_end = |key| Some(list_end::<K>(Word::from_bits(key))?.bits());
    property_walk::entries(move |at| Some(word(at)?.bits()), nested_end)
}

pub fn entries<K: Kind>(words: &[K::Word]) -> impl Iterator<Item = Entry> + use<'_, K> {
    entries_by::<K>(|at| words.get(at).copied())
}

/// The positions of the entry for `key`, from the key itself to the end of its value.
fn find<K: Kind>(words: &[K::Word], key: u64) -> Option<Range<usize>> {
    let entry = entries::<K>(words).find(|entry| entry.key == key)?;
    Some(entry.values.start - 1..entry.end)
}

/// The value of a key that takes one word, or zero.
pub fn value_of<K: Kind>(list: &(impl PropertyList<K> + ?Sized), key: u64) -> u64 {
    let words = list.words();
    let Some(entry) = find::<K>(words, key) else { return 0 };
    words[entry.start + 1].bits()
}

pub fn check<K: Kind>(words: &[K::Word]) -> Result<(), Problem> {
    let mut end = 0;
    for Entry { key, end: next, .. } in entries::<K>(words) {
        if find::<K>(&words[..end], key).is_some() {
            return Err(Problem::DuplicateKey(key));
        }
        end = next;
    }
    if !words.is_empty() && (end == words.len() || words[end].bits() != 0) {
        return Err(Problem::Unterminated);
    }
    if words[end..].iter().any(|word| word.bits() != 0) {
        return Err(Problem::WordsAfterEnd);
    }
    match K::REQUIRED.iter().find(|required| find::<K>(words, required.0).is_none()) {
        Some(required) => Err(Problem::MissingKey(required.1)),
        None => Ok(()),
    }
}

impl Call {
    pub fn properties<K: Kind>(
        self,
        argument: &'static str,
        list: &(impl PropertyList<K> + ?Sized),
    ) -> Result<*const K::Word> {
        match list.checked_words() {
            Ok(words) => Ok(marshal::slice(words)),
            Err(problem) => self.refuse(argument, problem),
        }
    }

    pub fn nonempty_properties<K: Kind>(
        self,
        argument: &'static str,
        list: &(impl PropertyList<K> + ?Sized),
    ) -> Result<*const K::Word> {
        match list.checked_words() {
            Ok([] | [_]) => self.refuse(argument, Problem::Empty),
            Ok(words) => Ok(words.as_ptr()),
            Err(problem) => self.refuse(argument, problem),
        }
    }
}

/// Builds a property list of the kind `K` and writes every terminator.
///
/// Setting a key again replaces its value. Lists of up to 24 words do not allocate. An entry that
/// cannot be written, such as a null device in a nested list, makes wrappers refuse the list.
pub struct Properties<K: Kind> {
    /// Holds the words until they outgrow it and move to `spilled`. Both end in zeros.
    inline: [K::Word; INLINE_WORDS],
    spilled: Vec<K::Word>,
    /// The number of words before the terminator.
    length: usize,
    problem: Option<Problem>,
}

impl<K: Kind> Properties<K> {
    /// An empty list.
    pub fn new() -> Self {
        Self {
            inline: [K::Word::default(); INLINE_WORDS],
            spilled: Vec::new(),
            length: 0,
            problem: None,
        }
    }

    /// Sets any key that takes one word, such as one from an extension that these bindings lack.
    #[must_use]
    pub fn with(mut self, key: K::Word, value: K::Word) -> Self {
        if key.bits() == 0 || list_end::<K>(key).is_some() {
            return self.invalid(key);
        }
        self.start(key);
        self.push(value);
        self
    }

    /// Sets a registered key that takes a nested list, and ends that list.
    #[must_use]
    pub fn with_list(mut self, key: K::Word, values: impl IntoIterator<Item = K::Word>) -> Self {
        let Some(end) = list_end::<K>(key) else { return self.invalid(key) };
        self.start(key);
        for value in values {
            if value == end {
                self = self.invalid(key);
                break;
            }
            self.push(value);
        }
        self.push(end);
        self
    }

    /// The words with their terminator, or none if the list is empty.
    pub fn as_words(&self) -> &[K::Word] {
        let words = if self.spilled.is_empty() { &self.inline[..] } else { &self.spilled };
        if self.length == 0 { &[] } else { &words[..=self.length] }
    }

    fn storage(&mut self) -> &mut [K::Word] {
        if self.spilled.is_empty() { &mut self.inline } else { &mut self.spilled }
    }

    fn invalid(mut self, key: K::Word) -> Self {
        self.problem.get_or_insert(Problem::InvalidEntry(key.bits()));
        self
    }

    /// Removes any earlier entry of `key` and begins a new one.
    fn start(&mut self, key: K::Word) {
        if let Some(entry) = find::<K>(self.as_words(), key.bits()) {
            let (before, after) = (self.length, self.length - entry.len());
            self.storage().copy_within(entry.end..before, entry.start);
            self.storage()[after..before].fill(K::Word::default());
            self.length = after;
        }
        self.push(key);
    }

    fn push(&mut self, word: K::Word) {
        let at = self.length;
        if at + 1 == self.storage().len() {
            if self.spilled.is_empty() {
                self.spilled.extend_from_slice(&self.inline);
            }
            self.spilled.push(K::Word::default());
        }
        self.storage()[at] = word;
        self.length += 1;
    }
}

impl<K: Kind> Default for Properties<K> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Kind> Clone for Properties<K> {
    fn clone(&self) -> Self {
        Self { spilled: self.spilled.clone(), ..*self }
    }
}

impl<K: Kind> fmt::Debug for Properties<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = self.as_words();
        let mut next_key = 0;
        f.write_str("Properties([")?;
        for (position, word) in words.iter().enumerate() {
            let bits = word.bits();
            let comma = if position == 0 { "" } else { ", " };
            let mut name = None;
            if position == next_key {
                name = K::NAMES.iter().find(|key| key.0 == bits);
                next_key =
                    entries::<K>(&words[position..]).next().map_or(0, |entry| position + entry.end);
            }
            match name {
                Some(key) => write!(f, "{comma}{}", key.1),
                None => write!(f, "{comma}{bits:#x}"),
            }?;
        }
        f.write_str("])")
    }
}
