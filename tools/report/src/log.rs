//! The log that a layer writes: a file, or standard error.

use crate::{
    Colour,
    system::{self, FileIdentity},
};
use std::{
    fs::File,
    io,
    path::{self, PathBuf},
};

/// A log that keeps working if the program closes or reuses its file descriptor, and never writes into one of the
/// program's own files.
#[derive(Clone)]
pub struct Log {
    /// The prefix of the log's own error messages.
    owner: &'static str,
    /// None for standard error.
    path: Option<PathBuf>,
    /// The file that standard error was at the start. If it is another one later, that belongs to the program.
    standard_error: Option<FileIdentity>,
    /// The open file, or None after a failure. It is never closed, since the program may have closed its descriptor and
    /// opened something else in its place.
    file: Option<(&'static File, Option<FileIdentity>)>,
}

impl Log {
    pub fn open(owner: &'static str, path: Option<PathBuf>) -> Self {
        // The program may change its directory before the file is opened again.
        let path = path.and_then(|path| path::absolute(path).ok());
        let standard_error = system::standard_error().ok().and_then(|file| system::identity(&file));
        let mut log = Self { owner, path, standard_error, file: None };
        log.reopen();
        log
    }

    pub fn colour(&self) -> Colour {
        self.file.map(|(file, _)| Colour::of(file)).unwrap_or_default()
    }

    /// Writes `text` at once, without a buffer. So lines of several processes do not mix, and a crash loses none.
    pub fn write(&mut self, text: &str) {
        if self.file.is_some_and(|(file, identity)| system::identity(file) != identity) {
            self.reopen();
        }
        if let Some(Err(error)) = self.file.map(|(file, _)| system::write(file, text.as_bytes())) {
            self.give_up(&error);
        }
    }

    fn reopen(&mut self) {
        let opened = match &self.path {
            // It appends, since a program's children inherit the variable. A clone never has the descriptor of
            // a standard stream, which the program may have closed.
            Some(path) => File::options()
                .create(true)
                .append(true)
                .open(path)
                .and_then(|file| file.try_clone()),
            None => self.original_standard_error(),
        };
        match opened {
            Ok(file) => {
                let identity = system::identity(&file);
                self.file = Some((Box::leak(file.into()), identity));
            }
            Err(error) => self.give_up(&error),
        }
    }

    fn original_standard_error(&self) -> io::Result<File> {
        let file = system::standard_error()?;
        let is_original = system::identity(&file) == self.standard_error;
        is_original.then_some(file).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn give_up(&mut self, error: &io::Error) {
        self.file = None;
        let name =
            self.path.as_ref().map_or("standard error".to_owned(), |path| format!("{path:?}"));
        let message =
            format!("{}: cannot write to {name}, so the log ends here: {error}\n", self.owner);
        _ = self
            .original_standard_error()
            .and_then(|file| system::write(&file, message.as_bytes()));
    }
}
