//! The overlay's entries on handles, and on what commands do to objects, memory and the order of work. docs/objects.md
//! is their manual.

use super::shorthand::Shorthand;
use crate::facts::effects::Fence;
use serde::Deserialize;

/// An entry of `[handles]`: the commands and the queries for one type of handle.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct HandleEntry {
    pub retain: Option<String>,
    pub release: Option<String>,
    /// Why it has no `retain` and no `release`.
    pub uncounted: Option<String>,
    pub parent: Option<String>,
    pub thread_safe: Option<bool>,
    pub count_query: Option<String>,
    pub size_query: Option<String>,
    pub name_query: Option<String>,
}

/// An entry of `[effects]`: what a command does. Text fields name its parameters unless they say otherwise.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct EffectsEntry {
    /// Why the command has no effects.
    pub none: Option<String>,
    pub retains: Option<String>,
    pub releases: Option<String>,
    /// The outputs, or `result`, whose handles the caller must release.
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
    /// When the call blocks: the name of a flag or a callback parameter, `always` or `maybe`.
    pub blocks: Option<String>,
    pub reads: Vec<Shorthand<RangeEntry>>,
    pub writes: Vec<Shorthand<RangeEntry>>,
    pub uses: Vec<Shorthand<RangeEntry>>,
}

/// The effect of a command that returns new memory, with the parameter for its size.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Allocates {
    pub size: String,
    /// The commands that free the memory.
    pub freed_by: Vec<String>,
}

/// The effect of a command that frees the memory at `pointer`, unless it is given the callback `unless`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Frees {
    pub pointer: String,
    pub unless: Option<String>,
    #[serde(default)]
    pub waits_for_users: bool,
}

/// The effect of a command that maps a range of memory for the host.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Maps {
    pub range: RangeEntry,
    pub flags: String,
    /// The command that ends the mapping.
    pub unmapped_by: String,
}

/// The effect of a command that ends the mapping at `pointer`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Unmaps {
    pub pointer: String,
    pub memory: Option<String>,
}

/// A part of some memory that a command uses. Which fields are given decides how its extent is measured.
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

/// An entry of `[counts]`: the length of the array that a pointer in a struct points to.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a member's name, or `{ varies = \"..\" }`")]
pub(crate) enum CountEntry {
    /// The name of the member that holds the length.
    Member(String),
    /// A sentence on the length, since no single member always holds it.
    Varies { varies: String },
}
