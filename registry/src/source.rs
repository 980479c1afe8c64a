//! The text of an input file, and the reading of it as TOML with errors that name a line.

use crate::{Diagnostic, Location, Result, suggestion};
use serde::de::DeserializeOwned;
use std::{fs::File, io::Read, path::Path, sync::Arc};
use toml::de::DeTable;

/// The largest input file: thirty times the largest real registry.
pub(crate) const MAX_BYTES: u64 = 16 << 20;

/// The text of an input file, with the name that messages give it.
#[derive(Clone, Debug)]
pub struct Source {
    name: Arc<str>,
    text: String,
    line_starts: Vec<usize>,
}

impl Source {
    /// Text that is already in memory.
    pub fn new(name: &str, text: impl Into<String>) -> Self {
        let text = text.into();
        let line_starts = text.match_indices('\n').map(|(at, _)| at + 1).collect();
        Self { name: name.into(), text, line_starts }
    }

    /// Reads a UTF-8 file of at most 16 MiB.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| Diagnostic::new(format!("cannot read {name}: {error}")))?;
        Self::from_bytes(&name, bytes)
    }

    pub(crate) fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self> {
        if bytes.len() as u64 > MAX_BYTES {
            let limit = MAX_BYTES >> 20;
            return Err(Diagnostic::new(format!("{name}: larger than the limit of {limit} MiB")));
        }
        String::from_utf8(bytes).map(|text| Self::new(name, text)).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = 1 + valid.iter().filter(|byte| **byte == b'\n').count();
            Location { file: name.into(), line }.error("not UTF-8 text; save the file as UTF-8")
        })
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The SHA-256 of the text, in hexadecimal.
    pub fn sha256(&self) -> String {
        sha256(&self.text)
    }

    /// The line that holds the byte at `offset`.
    pub fn location(&self, offset: usize) -> Location {
        let line = 1 + self.line_starts.partition_point(|start| *start <= offset);
        Location { file: self.name.clone(), line }
    }

    /// Reads a TOML file whose `format`, if it gives one, must be `current`. That is checked before the other fields,
    /// which a later format may have changed. `what` names the kind of file in the error.
    pub fn parse_format<T: DeserializeOwned>(&self, what: &str, current: u32) -> Result<T> {
        let table = DeTable::parse(&self.text).map_err(|error| self.toml_error(&error))?;
        if let Some(format) = table.get_ref().get("format")
            && let Some(number) = format.get_ref().as_integer()
            && u32::from_str_radix(number.as_str(), number.radix()) != Ok(current)
        {
            let message = format!(
                "this version reads {what} format {current}, not {number}; update clbind-gen"
            );
            return Err(self.location(format.span().start).error(message));
        }
        T::deserialize(toml::Deserializer::from(table)).map_err(|error| self.toml_error(&error))
    }

    fn toml_error(&self, error: &toml::de::Error) -> Diagnostic {
        self.location(error.span().map_or(0, |span| span.start)).decoding_error(error.message())
    }

    /// Reads the text as TOML.
    pub fn parse_toml<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| self.toml_error(&error))
    }
}

impl Location {
    /// An error with a message of serde's. If that is about an unknown key, the nearest known one is suggested.
    pub fn decoding_error(&self, message: &str) -> Diagnostic {
        let message = message.trim_end();
        // Serde quotes the unknown name first, and then those that it knows.
        let mut names = message.split('`').skip(1).step_by(2);
        let unknown = names.next().filter(|_| message.starts_with("unknown "));
        let hint = unknown.map(|name| suggestion(name, names)).unwrap_or_default();
        self.error(format!("{message}{hint}"))
    }
}

pub(crate) fn sha256(text: &str) -> String {
    hmac_sha256::Hash::hash(text.as_bytes()).iter().map(|byte| format!("{byte:02x}")).collect()
}
