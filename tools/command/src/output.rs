//! What the command itself writes: its messages, and the files for its reports.

use anyhow::{Context, Result};
use std::{
    fmt,
    fs::File,
    io::{self, Write},
    path::{self, Path, PathBuf},
};

/// Unlike `eprintln!`, it does not panic when the reader has gone away.
pub fn print_message(message: fmt::Arguments<'_>) {
    _ = writeln!(io::stderr(), "clbind: {message}");
}

/// Outputs are made before the program runs, so that a bad path costs no run.
pub fn create(path: &Path) -> Result<File> {
    File::create(path).with_context(|| format!("cannot write {}", path.display()))
}

/// An empty file for the layers of all processes to append to, by a path that holds in any directory.
pub fn shared_output(path: Option<&Path>) -> Result<Option<PathBuf>> {
    path.map(|path| create(path).and_then(|_| Ok(path::absolute(path)?))).transpose()
}
