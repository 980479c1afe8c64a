//! Brings a folder up to date: all of it or, on a failure, none of it.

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
}

#[derive(Debug)]
enum Change<'a> {
    Add(std::borrow::Cow<'a, str>),
    Replace(std::borrow::Cow<'a, str>),
    Remove,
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
        let mut changes = Self { folder: folder.to_owned(), changes: BTreeMap::new(), files };
        let old_list = changes.read(LIST)?.unwrap_or_default();
        let listed: BTreeSet<&str> =
            old_list.lines().filter(|line| !line.starts_with('#')).collect();
        let paths: String = files.keys().flat_map(|path| [path, "\n"]).collect();
        let list =
            (LIST, format!("# {MARKER}: the files that it may replace or remove.\n{paths}").into());
        for (path, text) in files
            .iter()
            .map(|(path, text)| (path.as_str(), std::borrow::Cow::from(text)))
            .chain([list])
        {
            let change = match changes.read(path)? {
                None => Change::Add(text),
                Some(old) if old == text => continue,
                Some(old) if path == LIST || listed.contains(path) || is_marked(&old) => {
                    Change::Replace(text)
                }
                Some(_) => return Err(in_the_way(&folder.join(path))),
            };
            changes.changes.insert(path.to_owned(), change);
        }
        for path in listed.into_iter().filter(|path| !files.contains_key(*path) && *path != LIST) {
            // The list is input too: it must not lead out of the folder, or to someone's own file.
            if changes.read(path).is_ok_and(|old| old.is_some_and(|old| is_marked(&old))) {
                changes.changes.insert(path.to_owned(), Change::Remove);
            }
        }
        Ok(changes)
    }

    /// A file's text with Unix line ends, which git may have changed. Links are not followed.
    fn read(&self, path: &str) -> Result<Option<String>> {
        let mut full = self.folder.clone();
        for component in Path::new(path).components() {
            full.push(component);
            if !matches!(component, Component::Normal(_)) || full.is_symlink() {
                return Err(in_the_way(&full));
            }
        }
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
        self.changes.is_empty()
    }

    /// How many files are to be written, and how many removed.
    pub fn counts(&self) -> (usize, usize) {
        let removed =
            self.changes.values().filter(|change| matches!(change, Change::Remove)).count();
        (self.changes.len() - removed, removed)
    }

    /// Makes the changes. After an error the folder is as it was.
    pub fn apply(&self) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let stage = self.folder.join(STAGE);
        if stage.symlink_metadata().is_ok() {
            return Err(Diagnostic::new(format!(
                "{} exists: another run is writing, or one was interrupted and it can be deleted",
                stage.display()
            )));
        }
        let mut journal = Journal::default();
        let outcome = self.stage_and_swap(&stage, &mut journal);
        let is_restored = outcome.is_ok()
            || journal
                .renames
                .iter()
                .rev()
                .fold(true, |all, (from, to)| fs::rename(to, from).is_ok() && all);
        if is_restored {
            _ = fs::remove_dir_all(&stage);
        }
        // Removing a folder fails unless it is empty, which is the test that is wanted.
        let emptied = self
            .changes
            .iter()
            .filter(|(_, change)| matches!(change, Change::Remove))
            .filter_map(|(path, _)| path.rsplit_once('/'));
        for folder in emptied
            .map(|(parent, _)| self.folder.join(parent))
            .chain(journal.folders.into_iter().rev())
        {
            _ = fs::remove_dir(folder);
        }
        outcome
    }

    fn stage_and_swap(&self, stage: &Path, journal: &mut Journal) -> Result<()> {
        journal.create_folder(stage).map_err(|error| failure("write to", &self.folder, error))?;
        let staged = |position: usize, age: &str| stage.join(format!("{position}.{age}"));
        for (position, (path, change)) in self.changes.iter().enumerate() {
            if let Change::Add(text) | Change::Replace(text) = change {
                fs::write(staged(position, "new"), text.as_bytes())
                    .map_err(|error| failure("write", &self.folder.join(path), error))?;
            }
        }
        for (position, (path, change)) in self.changes.iter().enumerate() {
            let target = self.folder.join(path);
            let mut swap = || {
                if !matches!(change, Change::Add(_)) {
                    journal.rename(target.clone(), staged(position, "old"))?;
                }
                if !matches!(change, Change::Remove) {
                    journal.create_folder(target.parent().unwrap_or(&self.folder))?;
                    journal.rename(staged(position, "new"), target.clone())?;
                }
                Ok(())
            };
            swap().map_err(|error| failure("write", &target, error))?;
        }
        Ok(())
    }
}

/// What has been done, so that it can be undone.
#[derive(Default)]
struct Journal {
    folders: Vec<PathBuf>,
    renames: Vec<(PathBuf, PathBuf)>,
}

impl Journal {
    fn create_folder(&mut self, folder: &Path) -> io::Result<()> {
        let missing: Vec<&Path> = folder
            .ancestors()
            .take_while(|path| !path.as_os_str().is_empty() && !path.exists())
            .collect();
        self.folders.extend(missing.into_iter().rev().map(Path::to_owned));
        fs::create_dir_all(folder)
    }

    fn rename(&mut self, from: PathBuf, to: PathBuf) -> io::Result<()> {
        fs::rename(&from, &to)?;
        self.renames.push((from, to));
        Ok(())
    }
}

impl fmt::Display for Changes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.changes.iter().try_for_each(|(path, change)| {
            let state = match change {
                Change::Add(_) => "missing",
                Change::Replace(_) => "differs",
                Change::Remove => "stale",
            };
            writeln!(f, "  {state:7} {}", self.folder.join(path).display())
        })
    }
}
