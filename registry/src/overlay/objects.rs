//! The entries on objects, memory and order. docs/objects.md is their manual.

use super::shorthand::Shorthand;
use crate::facts::effects::Fence;
use serde::Deserialize;

/// A type of handle.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct HandleEntry {
    pub retain: Option<String>,
    pub release: Option<String>,
    /// Why it has neither.
    pub uncounted: Option<String>,
    pub parent: Option<String>,
    pub thread_safe: Option<bool>,
    pub count_query: Option<String>,
    pub size_query: Option<String>,
    pub name_query: Option<String>,
}

/// What a command does. Text fields name its parameters unless they say otherwise.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct EffectsEntry {
    /// Why nothing else is stated.
    pub none: Option<String>,
    pub retains: Option<String>,
    pub releases: Option<String>,
    /// Outputs, or `result`.
    pub owned: Vec<String>,
    pub borrowed: Vec<String>,
    pub origin: Option<String>,
    pub copies: Option<String>,
    pub keeps: Vec<String>,
    pub exclusive: Option<String>,
    pub allocates: Option<Allocates>,
    pub frees: Option<Frees>,
    pub maps: Option<Maps>,
    pub unmaps: Option<Unmaps>,
    pub enqueues: Option<String>,
    pub records: Option<String>,
    pub waits_for: Option<String>,
    pub fence: Option<Fence>,
    pub flushes: bool,
    /// A flag, a callback, `always` or `maybe`.
    pub blocks: Option<String>,
    pub reads: Vec<Shorthand<RangeEntry>>,
    pub writes: Vec<Shorthand<RangeEntry>>,
    pub uses: Vec<Shorthand<RangeEntry>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Allocates {
    pub size: String,
    /// Commands.
    pub freed_by: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Frees {
    pub pointer: String,
    pub unless: Option<String>,
    #[serde(default)]
    pub waits_for_users: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Maps {
    pub range: RangeEntry,
    pub flags: String,
    /// A command.
    pub unmapped_by: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Unmaps {
    pub pointer: String,
    pub memory: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RangeEntry {
    pub memory: String,
    pub offset: Option<String>,
    pub size: Option<String>,
    pub sizes: Option<String>,
    #[serde(default)]
    pub zero_is_whole: bool,
    pub origin: Option<String>,
    pub region: Option<String>,
    pub pitches: Option<[String; 2]>,
    pub pixels_of: Option<String>,
}

impl From<&str> for RangeEntry {
    fn from(memory: &str) -> Self {
        Self { memory: memory.to_owned(), ..Self::default() }
    }
}

/// How much a pointer in a struct points to.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a member's name, or `{ varies = \"..\" }`")]
pub(crate) enum CountEntry {
    /// The member that always tells.
    Member(String),
    /// In words, since no member always tells.
    Varies { varies: String },
}
