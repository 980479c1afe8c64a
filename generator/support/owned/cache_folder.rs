//! The files of the cache of programs.
//!
//! An entry is named after its key. It has the SHA-256 of that key and of all that follows, and then its fields, each
//! behind its length in eight bytes, the lowest first.

extern crate std;

use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use hmac_sha256::Hash;
use std::{
    format,
    fs::{self, File},
    io,
    path::PathBuf,
    process,
    string::String,
    time::SystemTime,
    vec::Vec,
};

/// Only files whose names end in this are counted and removed.
const SUFFIX: &str = ".clbind-program";

/// The hash of all that a program's binaries depend on.
pub(crate) type CacheKey = [u8; 32];

/// A folder with one file for each cached program.
#[derive(Clone, Debug)]
pub(crate) struct CacheFolder {
    pub path: PathBuf,
    /// The most bytes that the entries may take together.
    pub limit: u64,
}

#[inline]
fn checksum(key: &CacheKey, content: &[u8]) -> [u8; 32] {
    let mut hash = Hash::new();
    hash.update(key);
    hash.update(content);
    hash.finalize()
}

impl CacheFolder {
    #[inline]
    fn file(&self, key: &CacheKey, infix: &str) -> PathBuf {
        let digits: String = key.iter().map(|byte| format!("{byte:02x}")).collect();
        self.path.join(digits + infix + SUFFIX)
    }

    /// The fields of the entry, if it is there and is whole.
    #[inline]
    pub fn read(&self, key: &CacheKey) -> Option<Vec<Vec<u8>>> {
        let path = self.file(key, "");
        fs::metadata(&path).ok().filter(|file| file.is_file() && file.len() <= self.limit)?;
        let bytes = fs::read(&path).ok()?;
        let (_, mut rest) =
            bytes.split_first_chunk().filter(|(sum, rest)| **sum == checksum(key, rest))?;
        let mut fields = Vec::new();
        while let Some((length, after)) = rest.split_first_chunk() {
            let field;
            (field, rest) = after.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
            fields.push(field.to_vec());
        }
        if let Ok(file) = File::options().write(true).open(path) {
            _ = file.set_modified(SystemTime::now());
        }
        Some(fields)
    }

    /// Stores an entry under another name and then renames it, so that no process sees a part of it.
    #[inline]
    pub fn write(&self, key: &CacheKey, fields: &[Vec<u8>]) -> io::Result<()> {
        static WRITTEN: AtomicUsize = AtomicUsize::new(0);
        let mut content = Vec::new();
        for field in fields {
            content.extend((field.len() as u64).to_le_bytes());
            content.extend(field);
        }
        let entry = [&checksum(key, &content)[..], &content].concat();
        if entry.len() as u64 <= self.limit {
            fs::create_dir_all(&self.path)?;
            let unfinished =
                self.file(key, &format!("-{}-{}", process::id(), WRITTEN.fetch_add(1, Relaxed)));
            let stored = fs::write(&unfinished, entry)
                .and_then(|()| fs::rename(&unfinished, self.file(key, "")));
            stored.inspect_err(|_| _ = fs::remove_file(&unfinished))?;
        }
        self.keep_to_limit()
    }

    /// Removes the entries that were used longest ago.
    #[inline]
    fn keep_to_limit(&self) -> io::Result<()> {
        let own = fs::read_dir(&self.path)?
            .flatten()
            .filter(|file| file.file_name().to_string_lossy().ends_with(SUFFIX));
        let mut entries = Vec::from_iter(own.filter_map(|file| {
            let metadata = file.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), file.path()))
        }));
        entries.sort();
        let mut total = 0;
        for (_, size, path) in entries.iter().rev() {
            total += size;
            if total > self.limit {
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}
