//! Errors and warnings that point into an input file.

use std::{fmt, sync::Arc};

/// The result of anything that reads input.
pub type Result<T> = std::result::Result<T, Diagnostic>;

/// A line of an input file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub(crate) file: Arc<str>,
    pub(crate) line: usize,
}

impl Location {
    /// A message about this line.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { location: Some(self.clone()), message: message.into() }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// An error or a warning. It prints as `file:line: cause` where the cause lies in a file.
#[derive(Clone, PartialEq, Eq)]
pub struct Diagnostic {
    location: Option<Location>,
    message: String,
}

impl Diagnostic {
    /// A message that belongs to no line.
    pub fn new(message: impl Into<String>) -> Self {
        Self { location: None, message: message.into() }
    }

    /// Appends what is done about the problem, such as "it is left out".
    #[must_use]
    pub fn with_outcome(self, outcome: &str) -> Self {
        Self { message: format!("{}; {outcome}", self.message), ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        // Messages quote the input, which must not steer the terminal.
        self.message.chars().try_for_each(|c| match c {
            c if c.is_control() && c != '\n' => write!(f, "{}", c.escape_default()),
            c => write!(f, "{c}"),
        })
    }
}

/// It is what a build script's `main` prints, so it is the message, in its own lines.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostic {}

/// The end of a message about a mistyped `name`: the nearest of `known`, or nothing if none is near.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let (typed, name) = (name, name.to_lowercase());
    let tolerance = (name.len() / 4).clamp(1, 8);
    known
        .into_iter()
        .filter(|candidate| {
            *candidate != typed && candidate.len().abs_diff(name.len()) <= tolerance
        })
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by_key(|(distance, candidate)| {
            (*distance, strsim::osa_distance(typed, candidate), *candidate)
        })
        .map(|(_, nearest)| format!("; did you mean `{nearest}`?"))
        .unwrap_or_default()
}

/// The message that the registry has no `kind` called `name`, with a [`suggestion`] from those that it has.
#[doc(hidden)]
pub fn not_in_registry<'a>(
    kind: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> String {
    format!("the registry has no {kind} `{name}`{}", suggestion(name, known))
}
