//! The entries that say what a name means, and why a command fails. docs/overlay.md is their manual.

use serde::Deserialize;
use std::collections::BTreeMap;

/// What a name means. A plain string is its `Text`.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Summary {
    Text(String),
    /// The key of another summary that is true here too.
    Like(String),
    /// Why there is no text.
    Unpublished(String),
}

impl From<&str> for Summary {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

/// The statuses that a command can fail with.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Errors {
    /// Another command, whose statuses it has too.
    pub like: Option<String>,
    /// Those of them that it lacks.
    pub without: Vec<String>,
    /// The statuses that have their usual causes.
    pub usual: Vec<String>,
    /// Why its statuses are not known.
    pub unpublished: Option<String>,
    /// Each other status, with its causes. A mistyped field lands here, and is then an unknown status.
    #[serde(flatten)]
    pub causes: BTreeMap<String, Vec<String>>,
}
