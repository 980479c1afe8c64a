//! Makes the changes to a folder: all of them or, on a failure, none.
//!
//! The process may be killed between any two system calls, and the next run must know every file that this one wrote.
//! So the list of generated files names both the old and the new ones before any is touched. It is always replaced in
//! one step, and names only the new ones at the very end.

use super::changes::{Change, Changes, LIST, STAGE, failure, list_text};
use clbind_registry::{Diagnostic, Result};
use std::{
    collections::BTreeSet,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

/// The changes to a folder while they are being made, with what is needed to undo them.
struct Transaction<'a> {
    changes: &'a Changes<'a>,
    stage: PathBuf,
    created_folders: Vec<PathBuf>,
    renames: Vec<(PathBuf, PathBuf)>,
}

impl<'a> Changes<'a> {
    /// Makes the changes. After an error the folder is as it was. If the process is killed, the next
    /// run puts it right, whatever that generates.
    pub fn apply(&self) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let stage = self.locate(STAGE)?;
        let mut transaction =
            Transaction { changes: self, stage, created_folders: Vec::new(), renames: Vec::new() };
        let outcome = transaction.lock().and_then(|_lock| transaction.commit_or_undo());
        // Only an empty folder is to go, and removing any other fails.
        transaction.created_folders.iter().rev().for_each(|folder| _ = fs::remove_dir(folder));
        outcome
    }
}

impl Transaction<'_> {
    /// Creates the staging folder and locks it against other runs. The system releases the lock of a killed run, so a
    /// folder that is left behind blocks nobody.
    fn lock(&mut self) -> Result<File> {
        let (folder, path) = (&self.changes.folder, self.changes.locate(&format!("{STAGE}/lock"))?);
        let lock = self.create_folder(&self.stage.clone()).and_then(|()| File::create(path));
        let lock = lock.map_err(|error| failure("write to", folder, error))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                Err(Diagnostic::new(format!("another run is writing to {}", folder.display())))
            }
            // Go on without a lock: some file systems have none, and two runs at once are rare.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(lock),
        }
    }

    fn commit_or_undo(&mut self) -> Result<()> {
        let list = self.changes.folder.join(LIST);
        let old_list = fs::read(&list).ok();
        let outcome = self.commit();
        if outcome.is_err() {
            let is_restored = self.renames.iter().rev().fold(true, |all, (from, to)| {
                let parent = from.parent().map_or(Ok(()), fs::create_dir_all);
                parent.and_then(|()| fs::rename(to, from)).is_ok() && all
            });
            if !is_restored {
                // The staging folder must stay, since it holds the only copy of some old file.
                return outcome;
            }
            _ = match old_list {
                // The old list may be the only record of the files that a killed run has written.
                _ if self.changes.has_stage => Ok(()),
                Some(bytes) => self.replace_list(&bytes),
                None => fs::remove_file(list),
            };
        }
        _ = fs::remove_dir_all(&self.stage);
        outcome
    }

    fn commit(&mut self) -> Result<()> {
        let Changes { folder, changes, files, listed, .. } = self.changes;
        let all: BTreeSet<&String> =
            listed.iter().chain(changes.keys()).chain(files.keys()).collect();
        let list_failure = |error| failure("write", &folder.join(LIST), error);
        self.replace_list(list_text(all.iter().copied()).as_bytes()).map_err(list_failure)?;
        for (position, (path, change)) in changes.iter().enumerate() {
            if let Change::Add(text) | Change::Replace(text) = change {
                self.stage_file(&format!("{position}.new"), text.as_bytes())
                    .map_err(|error| failure("write", &folder.join(path), error))?;
            }
        }
        for (position, (path, change)) in changes.iter().enumerate() {
            let target = folder.join(path);
            self.swap(position, &target, change)
                .map_err(|error| failure("write", &target, error))?;
        }
        let stale = all
            .iter()
            .filter(|path| !files.contains_key(**path) && self.changes.locate(path).is_ok());
        let emptied: BTreeSet<&Path> =
            stale.flat_map(|path| Path::new(path).ancestors().skip(1)).collect();
        for path in emptied.iter().rev().filter(|path| !path.as_os_str().is_empty()) {
            _ = fs::remove_dir(folder.join(path));
        }
        self.replace_list(list_text(files.keys()).as_bytes()).map_err(list_failure)
    }

    /// Writes a file into the staging folder. What a killed run has left under the name is removed first, so that no
    /// link is followed.
    fn stage_file(&self, name: &str, bytes: &[u8]) -> io::Result<PathBuf> {
        let path = self.stage.join(name);
        if self.changes.has_stage {
            _ = fs::remove_file(&path);
        }
        fs::write(&path, bytes).map(|()| path)
    }

    fn replace_list(&self, bytes: &[u8]) -> io::Result<()> {
        fs::rename(self.stage_file("list", bytes)?, self.changes.folder.join(LIST))
    }

    fn swap(&mut self, position: usize, target: &Path, change: &Change<'_>) -> io::Result<()> {
        if !matches!(change, Change::Add(_)) {
            self.rename(target.to_owned(), self.stage.join(format!("{position}.old")))?;
        }
        if !matches!(change, Change::Remove) {
            self.create_folder(target.parent().unwrap_or(&self.changes.folder))?;
            self.rename(self.stage.join(format!("{position}.new")), target.to_owned())?;
        }
        Ok(())
    }

    fn create_folder(&mut self, folder: &Path) -> io::Result<()> {
        let missing: Vec<&Path> = folder
            .ancestors()
            .take_while(|path| !path.as_os_str().is_empty() && !path.exists())
            .collect();
        if missing.is_empty() {
            return Ok(());
        }
        self.created_folders.extend(missing.into_iter().rev().map(Path::to_owned));
        fs::create_dir_all(folder)
    }

    fn rename(&mut self, from: PathBuf, to: PathBuf) -> io::Result<()> {
        fs::rename(&from, &to)?;
        self.renames.push((from, to));
        Ok(())
    }
}
