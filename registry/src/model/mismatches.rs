//! Collects the overlay's entries that match nothing in the registry.

use crate::{Diagnostic, overlay::Entry, suggestion};

/// Only this many mistakes get a suggestion: finding one is slow, and an older release lacks hundreds of names.
pub(crate) const MAX_SUGGESTIONS: usize = 16;

/// A message for each overlay entry that does not match the registry.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mismatches {
    pub builtin: Vec<Diagnostic>,
    /// Those of the files that were added to the built-in ones.
    pub added: Vec<Diagnostic>,
}

/// Why one entry does not match the registry.
pub(crate) struct Mismatch<'a> {
    cause: String,
    /// A name that may be mistyped, and those that could have been meant.
    mistyped: Option<(&'a str, Box<dyn Iterator<Item = &'a str> + 'a>)>,
}

impl<'a> Mismatch<'a> {
    /// The registry has no `kind` called `name`. `known` are those that it has, from which one is suggested.
    pub fn lacks(kind: &str, name: &'a str, known: impl IntoIterator<Item = &'a str> + 'a) -> Self {
        let cause = format!("the registry has no {kind} `{name}`");
        Self { cause, mistyped: Some((name, Box::new(known.into_iter()))) }
    }

    /// Puts the name of the key or the list that it concerns before the message.
    pub fn of(self, subject: &str) -> Self {
        Self { cause: format!("`{subject}`: {}", self.cause), ..self }
    }
}

impl From<String> for Mismatch<'_> {
    fn from(cause: String) -> Self {
        Self { cause, mistyped: None }
    }
}

impl Mismatches {
    pub fn add<T>(&mut self, entry: &Entry<T>, Mismatch { cause, mistyped }: Mismatch<'_>) {
        let list = if entry.is_added { &mut self.added } else { &mut self.builtin };
        let mistyped = mistyped.filter(|_| list.len() < MAX_SUGGESTIONS);
        let hint = mistyped.map(|(name, known)| suggestion(name, known)).unwrap_or_default();
        list.push(entry.location.error(cause + &hint));
    }
}
