//! The facts that cl.xml leaves out, read from TOML files.

mod format;
mod role;

pub use format::{Callback, Called, Command, Deprecated, Extension, Form, Returns};
pub(crate) use format::{Group, Property, Revisions};
pub use role::Role;

use crate::{Diagnostic, Location, Registry, Result, Source};
use format::{File, List, Query};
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
#[non_exhaustive]
pub struct Entry<T> {
    /// The fact.
    pub value: T,
    /// Where it is stated.
    pub location: Location,
    /// Whether it comes from a file that was added with [`Overlay::extend`].
    pub is_added: bool,
}

pub(crate) type Entries<T, K = String> = BTreeMap<K, Entry<T>>;

/// The merged facts of several overlay files.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    pub(crate) retaining_flags: Entries<()>,
    pub(crate) words: Entries<String>,
    pub(crate) types: Entries<String>,
    pub(crate) vectors: Entries<Vec<u32>>,
    /// From a constant's name, or a prefix and `*`, to its type.
    pub(crate) constants: Entries<String>,
    /// Several files may speak of one group.
    pub(crate) groups: Vec<(String, Entry<Group>)>,
    pub(crate) ungrouped: Entries<()>,
    /// From today's name to the former one.
    pub(crate) former_names: Entries<String>,
    pub(crate) deprecated: Entries<Deprecated>,
    pub(crate) extensions: Entries<Extension>,
    pub(crate) duties: Entries<String>,
    pub(crate) constant_duties: Entries<Vec<String>>,
    pub(crate) commands: Entries<Command>,
    pub(crate) query_prefixes: Entries<String>,
    pub(crate) queries: Entries<Query, (String, String)>,
    pub(crate) lists: Entries<List>,
    pub(crate) properties: Entries<Property, (String, String)>,
    /// What vendors ship and cl.xml lacks.
    pub(crate) supplement: Option<Registry>,
    /// For each extension that they add or add to, where their facts come from.
    pub(crate) sources: Entries<String>,
    pub(crate) dispatch: Option<Entry<Vec<String>>>,
    /// Whether every loader exports the command.
    pub(crate) exported: Entries<bool>,
    /// From a handle's type to the key that gives an object nearer to its platform.
    pub(crate) parents: Entries<String>,
    /// One for each `Mistake`, in its order.
    pub(crate) statuses: [Entries<String>; 3],
    /// From a parameter to the failures by which a driver shows that it has read it.
    pub(crate) read_on_failure: Entries<Vec<String>>,
    pub(crate) maybe_ignored: Entries<()>,
}

impl Overlay {
    /// The overlay for the Khronos registry that is compiled into this crate.
    pub fn builtin() -> Result<Self> {
        Self::merge(BUILTIN.iter().map(|(name, text)| {
            (name.ends_with(".xml"), Ok(Source::new(&format!("overlay/{name}"), *text)))
        }))
    }

    /// Reads the `.toml` files of a folder, and its `.xml` files as supplements to the registry.
    pub fn read_folder(folder: &Path) -> Result<Self> {
        let mut paths: Vec<_> = fs::read_dir(folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())
            .map_err(|error| {
                Diagnostic::new(format!("cannot read {}: {error}", folder.display()))
            })?;
        let is = |path: &PathBuf, wanted: &str| {
            path.extension().is_some_and(|extension| extension == wanted)
        };
        paths.retain(|path| is(path, "toml") || is(path, "xml"));
        paths.sort();
        Self::merge(paths.iter().map(|path| (is(path, "xml"), Source::read(path))))
    }

    fn merge(sources: impl Iterator<Item = (bool, Result<Source>)>) -> Result<Self> {
        let (mut overlay, mut supplements) = (Self::default(), Vec::new());
        for (is_supplement, source) in sources {
            match is_supplement {
                true => supplements.push(source?),
                false => overlay.add(Reader { source: &source?, is_added: false })?,
            }
        }
        overlay.supplement =
            supplements.first().map(|_| Registry::parse(&supplements)).transpose()?;
        Ok(overlay)
    }

    /// Adds a file, whose entries replace earlier ones of the same name.
    pub fn extend(&mut self, source: &Source) -> Result<()> {
        self.add(Reader { source, is_added: true })
    }

    /// How to wrap a command.
    pub fn command(&self, name: &str) -> Option<&Entry<Command>> {
        self.commands.get(name)
    }

    /// The words of a duty, or why there are none.
    pub fn duty(&self, name: &str) -> crate::c::Parsed<&str> {
        self.duties.get(name).map(|entry| entry.value.as_str()).ok_or_else(|| {
            let hint = crate::suggestion(name, self.duties.keys().map(String::as_str));
            format!("the overlay has no duty `{name}`{hint}")
        })
    }

    /// What whoever uses a property key, a query key or a memory flag must ensure.
    pub fn constant_duties(&self, name: &str) -> impl Iterator<Item = &str> + use<'_> {
        let names = self.constant_duties.get(name).into_iter().flat_map(|entry| &entry.value);
        names.filter_map(|name| self.duty(name).ok())
    }

    /// Facts about an extension.
    pub fn extension(&self, name: &str) -> Option<&Entry<Extension>> {
        self.extensions.get(name)
    }

    /// What a constant was called in older releases.
    pub fn former_name(&self, name: &str) -> Option<&str> {
        self.former_names.get(name).map(|entry| entry.value.as_str())
    }

    /// Parts of command names that do not split at their capitals, each with its snake case.
    pub fn words(&self) -> impl Iterator<Item = (&str, &str)> {
        self.words.iter().map(|(word, entry)| (word.as_str(), entry.value.as_str()))
    }

    fn add(&mut self, reader: Reader<'_>) -> Result<()> {
        let file: File = reader.source.parse_format("overlay", FORMAT)?;
        reader.put(
            &mut self.retaining_flags,
            file.retaining_flags.into_iter().map(|flag| (flag, ())),
        )?;
        reader.put(&mut self.words, file.words)?;
        reader.put(&mut self.types, file.types)?;
        reader.put(&mut self.vectors, file.vectors)?;
        for (ty, names) in file.constants {
            reader.put(
                &mut self.constants,
                names.into_iter().map(|name| (name, ty.get_ref().clone())),
            )?;
        }
        self.groups.extend(
            file.groups
                .into_iter()
                .map(|(name, group)| (name.get_ref().clone(), reader.entry(&name, group))),
        );
        reader.put(&mut self.ungrouped, file.ungrouped.into_iter().map(|name| (name, ())))?;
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
        for (names, by_all) in [(file.exported.by_all, true), (file.exported.by_some, false)] {
            reader.put(&mut self.exported, names.into_iter().map(|name| (name, by_all)))?;
        }
        reader.put(&mut self.sources, file.sources)?;
        reader.put(&mut self.parents, file.parents)?;
        let format::Statuses { invalid, empty, host_memory } = file.statuses;
        for (entries, table) in self.statuses.iter_mut().zip([invalid, empty, host_memory]) {
            reader.put(entries, table)?;
        }
        reader.put(&mut self.read_on_failure, file.read_on_failure)?;
        reader
            .put(&mut self.maybe_ignored, file.maybe_ignored.into_iter().map(|name| (name, ())))?;
        reader.put_keys(&mut self.queries, file.queries)?;
        reader.put_keys(&mut self.properties, file.properties)
    }
}

struct Reader<'a> {
    source: &'a Source,
    is_added: bool,
}

impl Reader<'_> {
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

    fn put_keys<T>(
        &self,
        entries: &mut Entries<T, (String, String)>,
        tables: format::Table<format::Table<format::Short<T>>>,
    ) -> Result<()> {
        for (group, table) in tables {
            for (name, value) in table {
                self.insert(
                    entries,
                    (group.get_ref().clone(), name.get_ref().clone()),
                    &name,
                    value.0,
                )?;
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
