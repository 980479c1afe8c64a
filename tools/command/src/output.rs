//! What the command itself writes: its messages, and the files for its reports.

use anyhow::{Context, Result};
use std::{
    fmt,
    fs::File,
    io::{self, Write},
    path::{self, Path, PathBuf},
};

/// Prints a message to standard error. Unlike `eprintln!`, it does not panic when the reader has gone away.
pub fn print_message(message: fmt::Arguments<'_>) {
    _ = writeln!(io::stderr(), "clbind: {message}");
}

/// Creates an output file. That is done before the program runs, so that a bad path does not waste a run.
pub fn create(path: &Path) -> Result<File> {
    File::create(path).with_context(|| format!("cannot write {}", path.display()))
}

/// Creates an empty file for the layer in each process to append to. Returns its absolute path, since the program may
/// change its directory.
pub fn shared_output(path: Option<&Path>) -> Result<Option<PathBuf>> {
    path.map(|path| create(path).and_then(|_| Ok(path::absolute(path)?))).transpose()
}

/// Writes to standard output. Unlike `print!`, it does not panic when the reader has gone away.
pub fn print(text: &str) {
    _ = io::stdout().write_all(text.as_bytes());
}
