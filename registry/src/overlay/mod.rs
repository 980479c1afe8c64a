//! The facts that cl.xml leaves out, read from TOML files.

mod format;
mod meanings;
mod objects;
mod owned;
mod role;
mod rules;
mod shorthand;

pub(crate) use format::{
    CallbackEntry, CommandEntry, ExtensionEntry, FormEntry, GroupEntry, ListEntry, PropertyEntry,
    QueryEntry, Returns, Revisions,
};
pub use format::{Deprecated, Fault};
pub(crate) use meanings::{Errors, Summary};
pub(crate) use objects::{CountEntry, EffectsEntry, HandleEntry, RangeEntry};
pub use owned::{Hook, MemoryKind, OwnedCommand, OwnedParameter, Proof};
pub(crate) use role::RoleEntry;
pub(crate) use rules::{Flagged, RuleEntry};
pub(crate) use shorthand::Shorthand;

use crate::{Diagnostic, Location, Registry, Result, Source, c::Declaration};
use format::File;
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};
use toml::Spanned;

const FORMAT: u32 = 1;
const BUILTIN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/overlay.rs"));

/// A fact, and the line that states it.
#[derive(Clone, Debug)]
pub(crate) struct Entry<T> {
    /// The fact.
    pub value: T,
    /// Where it is stated.
    pub location: Location,
    /// Whether it comes from a file that was added with [`Overlay::extend`].
    pub is_added: bool,
}

/// Which ICD loaders export a command under its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exporters {
    /// None does, so it is found through a platform.
    None,
    /// Only some do.
    Some,
    /// All do that are not older than the command.
    All,
}

/// The entries of one table from all files, by their keys.
pub(crate) type Entries<T, K = String> = BTreeMap<K, Entry<T>>;

/// The keys under which a table can list one parameter, the most specific first: `COMMAND.PARAMETER`, its name, and its
/// C type.
pub(crate) struct ParameterKeys(pub [String; 3]);

impl ParameterKeys {
    pub fn new(command: &str, Declaration { name, ty }: &Declaration) -> Self {
        Self([[command, ".", name].concat(), name.clone(), ty.to_string()])
    }

    /// The most specific entry that `table` has for the parameter.
    pub fn look_up<'a, T>(&self, table: &'a Entries<T>) -> Option<&'a T> {
        self.0.iter().find_map(|key| Some(&table.get(key)?.value))
    }

    /// Whether `list` names the parameter.
    pub fn is_in(&self, list: &[String]) -> bool {
        self.0.iter().any(|key| list.contains(key))
    }
}

/// The facts that cl.xml leaves out, merged from several TOML files.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    pub(crate) retaining_flags: Entries<()>,
    pub(crate) words: Entries<String>,
    pub(crate) types: Entries<String>,
    pub(crate) vectors: Entries<Vec<u32>>,
    /// From a constant's name, or a prefix and `*`, to its type.
    pub(crate) constants: Entries<String>,
    /// A list and not a map, since several files may add to one group.
    pub(crate) groups: Vec<(String, Entry<GroupEntry>)>,
    pub(crate) ungrouped: Entries<()>,
    /// From today's name to the former one.
    pub(crate) former_names: Entries<String>,
    pub(crate) deprecated: Entries<Deprecated>,
    pub(crate) extensions: Entries<ExtensionEntry>,
    pub(crate) duties: Entries<String>,
    pub(crate) constant_duties: Entries<Vec<String>>,
    pub(crate) commands: Entries<CommandEntry>,
    pub(crate) query_prefixes: Entries<String>,
    pub(crate) queries: Entries<QueryEntry, (String, String)>,
    pub(crate) lists: Entries<ListEntry>,
    pub(crate) properties: Entries<PropertyEntry, (String, String)>,
    /// The declarations that vendors ship and cl.xml lacks, from the overlay's XML files.
    pub(crate) supplement: Option<Registry>,
    /// For each extension that the supplement adds or adds to, where its declarations were taken from.
    pub(crate) sources: Entries<String>,
    pub(crate) dispatch: Option<Entry<Vec<String>>>,
    pub(crate) exported: Entries<Exporters>,
    /// From a handle's type to the key that gives an object nearer to its platform.
    pub(crate) parents: Entries<String>,
    /// One for each `Mistake`, in its order.
    pub(crate) statuses: [Entries<String>; 3],
    /// From a parameter to the error statuses which prove that the driver has read it.
    pub(crate) read_on_failure: Entries<Vec<String>>,
    pub(crate) maybe_ignored: Entries<()>,
    /// The names of the platforms that pass `CL_COMPLETE` to the callback of a failed command.
    pub(crate) hides_failures: Entries<()>,
    pub(crate) faults: Entries<Vec<Fault>>,
    /// From a parameter to the commands that make the objects for which it is ignored.
    pub(crate) ignored_if_made_by: Entries<Vec<String>>,
    /// By a name, by `OWNER.PART`, or by the name or the C type of a parameter.
    pub(crate) summaries: Entries<Summary>,
    pub(crate) errors: Entries<Errors>,
    pub(crate) usual_causes: Entries<Vec<String>>,
    pub(crate) owned_commands: Entries<OwnedCommand>,
    pub(crate) owned_parameters: Entries<OwnedParameter>,
    /// How the module `owned` meets a duty for its caller, by the name of the duty or of the constant that has it.
    pub(crate) discharged: Entries<Proof>,
    pub(crate) handles: Entries<HandleEntry>,
    pub(crate) effects: Entries<EffectsEntry>,
    pub(crate) rules: Entries<RuleEntry>,
    /// For each struct, from an array to the member that counts it.
    pub(crate) counts: Entries<BTreeMap<String, CountEntry>>,
}

impl Overlay {
    /// The overlay for the Khronos registry that is compiled into this crate.
    pub fn builtin() -> Result<Self> {
        let with_ending = |ending: &str| {
            let files = BUILTIN.iter().filter(|(name, _)| name.ends_with(ending));
            files.map(|(name, text)| Source::new(&format!("overlay/{name}"), *text)).collect()
        };
        Self::merge(with_ending(".toml"), with_ending(".xml"))
    }

    /// Reads the `.toml` files of a folder, and its `.xml` files as supplements to the registry.
    pub fn read_folder(folder: &Path) -> Result<Self> {
        let mut paths: Vec<PathBuf> = fs::read_dir(folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
            .map_err(|error| {
                Diagnostic::new(format!("cannot read {}: {error}", folder.display()))
            })?;
        paths.sort();
        let with_ending = |wanted: &str| {
            let has_it = |path: &&PathBuf| path.extension().is_some_and(|ending| ending == wanted);
            paths.iter().filter(has_it).map(Source::read).collect::<Result<_>>()
        };
        Self::merge(with_ending("toml")?, with_ending("xml")?)
    }

    fn merge(files: Vec<Source>, supplements: Vec<Source>) -> Result<Self> {
        let mut overlay = Self::default();
        files.iter().try_for_each(|source| overlay.add(FileReader { source, is_added: false }))?;
        overlay.supplement =
            supplements.first().map(|_| Registry::parse(&supplements)).transpose()?;
        Ok(overlay)
    }

    /// Adds a file, whose entries replace earlier ones of the same name.
    pub fn extend(&mut self, source: &Source) -> Result<()> {
        self.add(FileReader { source, is_added: true })
    }

    /// The text of the duty called `name`.
    pub(crate) fn duty(&self, name: &str) -> crate::c::StringResult<&str> {
        self.duties.get(name).map(|entry| entry.value.as_str()).ok_or_else(|| {
            let hint = crate::suggestion(name, self.duties.keys().map(String::as_str));
            format!("the overlay has no duty `{name}`{hint}")
        })
    }

    /// What a constant was called in older releases.
    pub(crate) fn former_name(&self, name: &str) -> Option<&str> {
        self.former_names.get(name).map(|entry| entry.value.as_str())
    }

    fn add(&mut self, reader: FileReader<'_>) -> Result<()> {
        let file: File = reader.source.parse_format("overlay", FORMAT)?;
        reader.put_names(&mut self.retaining_flags, file.retaining_flags)?;
        reader.put(&mut self.words, file.words)?;
        reader.put(&mut self.types, file.types)?;
        reader.put(&mut self.vectors, file.vectors)?;
        for (ty, names) in file.constants {
            let typed = names.into_iter().map(|name| (name, ty.get_ref().clone()));
            reader.put(&mut self.constants, typed)?;
        }
        for (name, group) in file.groups {
            self.groups.push((name.get_ref().clone(), reader.entry(&name, group)));
        }
        reader.put_names(&mut self.ungrouped, file.ungrouped)?;
        reader.put(&mut self.former_names, file.former_names)?;
        reader.put(&mut self.deprecated, file.deprecated)?;
        reader.put(&mut self.extensions, file.extensions)?;
        reader.put(&mut self.duties, file.duties)?;
        reader.put(&mut self.constant_duties, file.constant_duties)?;
        reader.put(&mut self.commands, file.commands)?;
        reader.put(&mut self.query_prefixes, file.query_prefixes)?;
        reader.put(&mut self.lists, file.lists)?;
        if let Some(slots) = file.dispatch {
            self.dispatch = Some(reader.entry(&slots, slots.get_ref().clone()));
        }
        let format::Exported { by_all, by_some } = file.exported;
        for (names, exporters) in [(by_all, Exporters::All), (by_some, Exporters::Some)] {
            reader.put(&mut self.exported, names.into_iter().map(|name| (name, exporters)))?;
        }
        reader.put(&mut self.sources, file.sources)?;
        reader.put(&mut self.parents, file.parents)?;
        let format::Statuses { invalid, empty, host_memory } = file.statuses;
        for (entries, table) in self.statuses.iter_mut().zip([invalid, empty, host_memory]) {
            reader.put(entries, table)?;
        }
        reader.put(&mut self.read_on_failure, file.read_on_failure)?;
        reader.put_names(&mut self.maybe_ignored, file.maybe_ignored)?;
        reader.put_names(&mut self.hides_failures, file.hides_failures)?;
        reader.put(&mut self.ignored_if_made_by, file.ignored_if_made_by)?;
        reader.put(&mut self.faults, file.faults)?;
        let summaries = file.summaries.into_iter().map(|(key, summary)| (key, summary.0));
        reader.put(&mut self.summaries, summaries)?;
        reader.put(&mut self.errors, file.errors)?;
        reader.put(&mut self.usual_causes, file.usual_causes)?;
        reader.put(&mut self.owned_commands, file.owned.commands)?;
        reader.put(&mut self.owned_parameters, file.owned.parameters)?;
        reader.put(&mut self.discharged, file.owned.discharged)?;
        reader.put(&mut self.handles, file.handles)?;
        reader.put(&mut self.effects, file.effects)?;
        reader.put(&mut self.rules, file.rules)?;
        reader.put(&mut self.counts, file.counts)?;
        reader.put_keys(&mut self.queries, file.queries)?;
        reader.put_keys(&mut self.properties, file.properties)
    }
}

/// Adds the tables of one file to an overlay, and notes the line of each entry.
struct FileReader<'a> {
    source: &'a Source,
    is_added: bool,
}

impl FileReader<'_> {
    fn entry<N, T>(&self, name: &Spanned<N>, value: T) -> Entry<T> {
        Entry { value, location: self.source.location(name.span().start), is_added: self.is_added }
    }

    fn put<T>(
        &self,
        entries: &mut Entries<T>,
        table: impl IntoIterator<Item = (Spanned<String>, T)>,
    ) -> Result<()> {
        table.into_iter().try_for_each(|(name, value)| {
            self.insert(entries, name.get_ref().clone(), &name, value)
        })
    }

    fn put_names(&self, entries: &mut Entries<()>, names: Vec<Spanned<String>>) -> Result<()> {
        self.put(entries, names.into_iter().map(|name| (name, ())))
    }

    fn put_keys<T>(
        &self,
        entries: &mut Entries<T, (String, String)>,
        tables: format::Table<format::Table<Shorthand<T>>>,
    ) -> Result<()> {
        for (group, table) in tables {
            for (name, value) in table {
                let key = (group.get_ref().clone(), name.get_ref().clone());
                self.insert(entries, key, &name, value.0)?;
            }
        }
        Ok(())
    }

    fn insert<K: Ord, T>(
        &self,
        entries: &mut Entries<T, K>,
        key: K,
        name: &Spanned<String>,
        value: T,
    ) -> Result<()> {
        let entry = self.entry(name, value);
        let location = entry.location.clone();
        match entries.insert(key, entry) {
            Some(first) if !self.is_added => {
                Err(location.error(format!("`{name}` is already described at {}", first.location)))
            }
            _ => Ok(()),
        }
    }
}
