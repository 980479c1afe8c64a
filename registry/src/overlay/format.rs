//! The entries of an overlay file. docs/overlay.md is their manual.

use super::{
    meanings::{Errors, Summary},
    objects::{EffectsEntry, HandleEntry},
    owned::{OwnedCommand, OwnedParameter, Proof},
    role::RoleEntry,
    rules::RuleEntry,
    shorthand::Shorthand,
};
use crate::{Version, facts::calling::Called};
use serde::Deserialize;
use std::collections::BTreeMap;
use toml::Spanned;

/// A TOML table whose keys remember their place in the file, for messages.
pub(super) type Table<T> = BTreeMap<Spanned<String>, T>;

/// One overlay file, as it is written.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct File {
    #[serde(rename = "format")]
    _format: Option<u32>,
    pub retaining_flags: Vec<Spanned<String>>,
    pub words: Table<String>,
    pub types: Table<String>,
    pub vectors: Table<Vec<u32>>,
    pub constants: Table<Vec<Spanned<String>>>,
    pub groups: Table<GroupEntry>,
    pub ungrouped: Vec<Spanned<String>>,
    pub former_names: Table<String>,
    pub deprecated: Table<Deprecated>,
    pub extensions: Table<ExtensionEntry>,
    pub duties: Table<String>,
    pub constant_duties: Table<Vec<String>>,
    pub commands: Table<CommandEntry>,
    pub query_prefixes: Table<String>,
    pub queries: Table<Table<Shorthand<QueryEntry>>>,
    pub lists: Table<ListEntry>,
    pub properties: Table<Table<Shorthand<PropertyEntry>>>,
    pub dispatch: Option<Spanned<Vec<String>>>,
    pub exported: Exported,
    pub sources: Table<String>,
    pub parents: Table<String>,
    pub statuses: Statuses,
    pub read_on_failure: Table<Vec<String>>,
    pub maybe_ignored: Vec<Spanned<String>>,
    pub ignored_if_made_by: Table<Vec<String>>,
    pub hides_failures: Vec<Spanned<String>>,
    pub faults: Table<Vec<Fault>>,
    pub summaries: Table<Shorthand<Summary>>,
    pub errors: Table<Errors>,
    pub usual_causes: Table<Vec<String>>,
    pub owned: OwnedTables,
    pub handles: Table<HandleEntry>,
    pub effects: Table<EffectsEntry>,
    pub rules: Table<RuleEntry>,
    pub counts: Table<BTreeMap<String, super::CountEntry>>,
}

/// The table `[exported]`: the commands of extensions that all ICD loaders export, and those that only some do.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Exported {
    pub by_all: Vec<Spanned<String>>,
    pub by_some: Vec<Spanned<String>>,
}

/// The table `[statuses]`: the status for each kind of mistake in an argument, by parameter.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Statuses {
    pub invalid: Table<String>,
    pub empty: Table<String>,
    pub host_memory: Table<String>,
}

/// The table `[owned]`: the special cases of the generated module `owned`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct OwnedTables {
    pub commands: Table<OwnedCommand>,
    pub parameters: Table<OwnedParameter>,
    pub discharged: Table<Proof>,
}

/// A known bug of some driver, which bindings can work round. In each variant, "it" is the driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fault {
    /// It can crash or hang on an out-of-order queue.
    #[serde(alias = "busy_queue_release_crashes")]
    OutOfOrderQueueCrashes,
    /// It can crash if a user event fails. Owning types let none fail on any driver.
    #[serde(alias = "failure_races", alias = "second_failure_crashes")]
    FailedUserEventCrashes,
    /// It can crash if a sub-buffer ends while its parent is in use.
    SubBufferReleaseCrashes,
    /// It can crash unless sub-buffers that overlap end together, and can lose what was written to one that ends.
    OverlappingSubBuffersCrash,
    /// It fills the gaps between sub-buffers with hidden ones, which it can use when their parent is gone.
    HiddenSubBuffersOutliveParent,
    /// It makes an image that is larger than its device allows, and can crash when that is used.
    OversizeImageCrashes,
    /// A call that enqueues a command on semaphores does not return while a user event holds that up.
    SemaphoreBlocksOnUserEvent,
    /// It can hang if a semaphore is used again before its last wait has run.
    SemaphoreReuseHangs,
    /// It cannot build a kernel without parameters under `-cl-kernel-arg-info`.
    ArgumentInfoFailsBuild,
    /// It fails an allocation of shared virtual memory, and leaks, while another thread frees one.
    AllocationRacesWithFree,
    /// It crashes if it is asked for the names of the kernels of a program that has none.
    EmptyKernelNamesCrash,
    /// It can deadlock if the last reference to an event is released while a callback of that event runs.
    EventCallbackDeadlocks,
    /// It splits a compiler's options at each space, and crashes on a word of one character, or one that is neither an
    /// option nor its value.
    StrayOptionCrashes,
    /// In a copy to or from an image, it uses other bytes than those of a sub-buffer, and may pass its buffer's end.
    SubBufferImageCopyOverruns,
    /// Under `-cl-std=CL1.2` its compiler has the functions for images only if `__opencl_c_images` is defined.
    ImagesNeedFeatureMacro,
    /// It refuses each launch of a kernel that has a buffer or null where it once had shared virtual memory.
    SvmArgumentSticks,
    /// It frees no memory object that is still a kernel's argument.
    KernelKeepsArguments,
    /// It transfers ordinary host memory at a fraction of the speed of pinned memory.
    PageableTransfersAreSlow,
    /// No fault, but more than the specification promises: commands can use the rest of a buffer of which a part is
    /// mapped.
    MapsOnlyTheRegion,
}

/// An entry of `[groups]`: the constants that a file adds to a group, or takes from it. Each is a name, or a prefix and
/// `*`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct GroupEntry {
    pub members: Vec<String>,
    pub includes: Vec<String>,
    pub without: Vec<String>,
    pub bits: Option<bool>,
    pub used_by: Vec<String>,
}

impl GroupEntry {
    /// Whether it adds no member, and so can only be about a group that exists.
    pub fn is_only_a_change(&self) -> bool {
        self.members.is_empty() && self.includes.is_empty()
    }
}

/// An entry of `[extensions]`: facts about an extension as a whole.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ExtensionEntry {
    /// The address of its specification.
    pub reference: Option<String>,
    /// The name under which drivers list it, if that is not its own.
    pub advertised_as: Option<String>,
    /// Whether the loader or a layer serves it, so that no platform lists it.
    pub in_library: bool,
    /// How other revisions differ from the registry's, a sentence each.
    pub differences: Vec<String>,
    /// The kind of property list that counts as its own, if it uses several.
    pub list: Option<String>,
    /// The names of the platforms that serve its commands without listing it.
    pub unlisted_on: Vec<String>,
    /// Other extensions that have its commands too, although the registry does not say so.
    pub also_in: Vec<String>,
    /// The revisions that share their signatures, layouts and values.
    pub revisions: Vec<Revisions>,
}

/// A range of an extension's revisions. Without `to` it has no upper end.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Revisions {
    pub from: Version,
    pub to: Option<Version>,
}

/// An entry of `[commands]`: how a command is called and wrapped.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CommandEntry {
    /// Why it has no wrapper.
    pub raw: Option<String>,
    /// The wrapper's name, where the derived one will not do.
    pub name: Option<String>,
    /// What its result means, where the type does not say.
    pub returns: Option<Returns>,
    /// What the caller must ensure beyond what the roles imply.
    pub safety: Option<String>,
    /// Further duties of the caller, by their names in `[duties]`.
    pub duties: Vec<String>,
    /// Advice for callers that is not a safety condition.
    pub note: Option<String>,
    /// The address of its specification, if that is not its extension's.
    pub reference: Option<String>,
    /// The roles of the parameters that no convention covers.
    pub params: BTreeMap<String, RoleEntry>,
    /// The pointers that may be null in some call, although their roles always give one.
    pub nullable: Vec<String>,
    /// Other legal ways to call it, each under a word that tells it apart.
    pub forms: BTreeMap<String, FormEntry>,
    /// How the driver uses the command's callback.
    pub callback: Option<CallbackEntry>,
}

/// How a driver uses a callback.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CallbackEntry {
    /// How often the driver calls it, and until when.
    pub called: Called,
    /// The command that sets a destructor callback on the new object, if this callback is called for as long as that
    /// object lives.
    pub destructor: Option<String>,
    /// Its parameters that are arrays, each with the one that has its length.
    #[serde(default)]
    pub counts: BTreeMap<String, String>,
    /// Its parameter that is an event's execution status.
    pub status: Option<String>,
}

/// A further way to call a command.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct FormEntry {
    /// What it is for.
    pub note: Option<String>,
    /// Duties beside the command's.
    pub duties: Vec<String>,
    /// The roles that differ from the command's.
    pub params: BTreeMap<String, RoleEntry>,
}

/// The meaning of a command's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Returns {
    /// A pointer that is null on failure.
    Allocation,
    /// A pointer that may be null.
    Address,
    /// A handle that can be valid although the status is an error.
    AlsoOnFailure,
}

/// An entry of `[deprecated]`: a released name that the registry no longer has, or no longer has in the same extension.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Deprecated {
    /// What took its place.
    pub replacement: Option<String>,
    pub(crate) declaration: Option<String>,
    pub(crate) owners: Vec<String>,
}

/// An entry of `[queries]`: the types that a `clGet*Info` key returns and takes.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct QueryEntry {
    pub result: String,
    pub input: Option<String>,
    pub sizes: Option<String>,
    #[serde(default)]
    pub may_be_empty: bool,
    pub owned: Option<bool>,
    #[serde(default)]
    pub property_list: bool,
}

/// An entry of `[lists]`: a kind of property list, with the C types of its elements.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListEntry {
    pub words: Vec<String>,
    #[serde(default)]
    pub prefix: String,
}

/// An entry of `[properties]`: the type of the value that follows a key in a property list.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PropertyEntry {
    pub value: String,
    pub end: Option<String>,
    #[serde(default)]
    pub required: bool,
    #[serde(default)]
    pub constructors: BTreeMap<String, String>,
}

impl From<&str> for QueryEntry {
    fn from(result: &str) -> Self {
        Self { result: result.to_owned(), ..Self::default() }
    }
}

impl From<&str> for PropertyEntry {
    fn from(value: &str) -> Self {
        Self { value: value.to_owned(), ..Self::default() }
    }
}
