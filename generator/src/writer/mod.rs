//! Finds what a folder lacks, or has too much of, to be up to date.

mod transaction;

use crate::emit::MARKER;
use clbind_registry::{Diagnostic, Result};
use std::{
    collections::{BTreeMap, BTreeSet},
    fmt, fs, io,
    path::{Component, Path, PathBuf},
};

/// Lists the generated files, so that a damaged one can be replaced and a stale one removed.
const LIST: &str = ".clbind-gen";
/// Holds new files until all are written, and old ones until all are replaced.
const STAGE: &str = ".clbind-gen.tmp";

/// What would change in a folder. It prints a line for each file.
#[derive(Debug)]
pub struct Changes<'a> {
    folder: PathBuf,
    changes: BTreeMap<String, Change<'a>>,
    files: &'a BTreeMap<String, String>,
    /// The paths that earlier runs have written, or were about to.
    listed: BTreeSet<String>,
    /// The state of the list, if it is not up to date.
    list_state: Option<&'static str>,
    /// Whether another run is writing, or one was killed.
    has_stage: bool,
}

#[derive(Debug)]
enum Change<'a> {
    Add(&'a str),
    Replace(&'a str),
    Remove,
}

fn list_text<'a>(paths: impl IntoIterator<Item = &'a String>) -> String {
    let paths: String = paths.into_iter().flat_map(|path| [path, "\n"]).collect();
    format!("# {MARKER}: the files that it may replace or remove.\n{paths}")
}

fn failure(action: &str, path: &Path, error: io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot {action} {}: {error}", path.display()))
}

fn is_marked(text: &str) -> bool {
    text.lines().next().is_some_and(|line| line.contains(MARKER))
}

fn in_the_way(path: &Path) -> Diagnostic {
    Diagnostic::new(format!(
        "{} is in the way and was not generated; move it, or choose another folder",
        path.display()
    ))
}

impl<'a> Changes<'a> {
    pub(crate) fn find(files: &'a BTreeMap<String, String>, folder: &Path) -> Result<Self> {
        let mut changes = Self {
            folder: folder.to_owned(),
            changes: BTreeMap::new(),
            files,
            listed: BTreeSet::new(),
            list_state: None,
            has_stage: folder.join(STAGE).exists(),
        };
        let list = changes.read(LIST)?;
        changes.list_state = match &list {
            None => Some("missing"),
            Some(old) => (*old != list_text(files.keys())).then_some("differs"),
        };
        // A killed run of the first release left the list of the run before it here.
        let displaced = changes
            .read(&format!("{STAGE}/0.old"))?
            .filter(|text| text.starts_with(&list_text([])));
        let lines = list.iter().chain(&displaced).flat_map(|text| text.lines());
        changes.listed = lines
            .filter(|line| !line.starts_with('#') && *line != LIST)
            .map(str::to_owned)
            .collect();
        for (path, text) in files {
            let change = match changes.read(path)? {
                None => Change::Add(text),
                Some(old) if old == *text => continue,
                Some(old) if changes.listed.contains(path) || is_marked(&old) => {
                    Change::Replace(text)
                }
                Some(_) => return Err(in_the_way(&folder.join(path))),
            };
            changes.changes.insert(path.clone(), change);
        }
        for path in changes.listed.iter().filter(|path| !files.contains_key(*path)) {
            // The list is input too: it must not lead out of the folder, or to someone's own file.
            if changes.read(path).is_ok_and(|old| old.is_some_and(|old| is_marked(&old))) {
                changes.changes.insert(path.clone(), Change::Remove);
            }
        }
        Ok(changes)
    }

    /// The whole path of a file, unless it leads through a link or out of the folder.
    fn locate(&self, path: &str) -> Result<PathBuf> {
        let mut full = self.folder.clone();
        for component in Path::new(path).components() {
            full.push(component);
            if !matches!(component, Component::Normal(_)) || full.is_symlink() {
                return Err(in_the_way(&full));
            }
        }
        Ok(full)
    }

    /// A file's text with Unix line ends, which git may have changed.
    fn read(&self, path: &str) -> Result<Option<String>> {
        let full = self.locate(path)?;
        match fs::read(&full) {
            Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).replace("\r\n", "\n"))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(failure("write", &full, error)),
        }
    }

    /// For a folder that holds nothing but output: also removes the files that say they are
    /// generated although no list has them, and returns the paths of all others below `subfolder`.
    pub fn sweep(&mut self, subfolder: &str) -> Result<Vec<String>> {
        let mut foreign = Vec::new();
        let mut pending = vec![subfolder.to_owned()];
        while let Some(path) = pending.pop() {
            let full = self.folder.join(&path);
            if full.is_dir() && !full.is_symlink() {
                for entry in fs::read_dir(&full).map_err(|error| failure("read", &full, error))? {
                    let name = entry.map_err(|error| failure("read", &full, error))?.file_name();
                    pending.push(format!("{path}/{}", name.to_string_lossy()));
                }
            } else if !self.files.contains_key(&path) {
                match self.read(&path) {
                    Ok(None) => {}
                    Ok(Some(text)) if is_marked(&text) => {
                        _ = self.changes.insert(path, Change::Remove)
                    }
                    _ => foreign.push(path),
                }
            }
        }
        foreign.sort();
        Ok(foreign)
    }

    /// Whether the folder is up to date.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.list_state.is_none() && !self.has_stage
    }

    /// How many files are to be written, and how many removed.
    pub fn counts(&self) -> (usize, usize) {
        let removed =
            self.changes.values().filter(|change| matches!(change, Change::Remove)).count();
        (self.changes.len() - removed + usize::from(self.list_state.is_some()), removed)
    }

    /// Makes the changes. After an error the folder is as it was. If the process is killed, the next
    /// run puts it right, whatever that generates.
    pub fn apply(&self) -> Result<()> {
        if self.is_empty() { Ok(()) } else { transaction::run(self) }
    }
}

impl fmt::Display for Changes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let own = [
            self.list_state.map(|state| (state, LIST)),
            self.has_stage.then_some(("stale", STAGE)),
        ];
        let files = self.changes.iter().map(|(path, change)| match change {
            Change::Add(_) => ("missing", path.as_str()),
            Change::Replace(_) => ("differs", path.as_str()),
            Change::Remove => ("stale", path.as_str()),
        });
        let mut all = own.into_iter().flatten().chain(files);
        all.try_for_each(|(state, path)| {
            writeln!(f, "  {state:7} {}", self.folder.join(path).display())
        })
    }
}
