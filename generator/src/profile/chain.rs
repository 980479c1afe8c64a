//! Reads a profile and those that it extends, and merges them into one.

use super::{
    builtin,
    file::{File, Name},
};
use clbind_registry::{Diagnostic, Location, Result, Source, suggestion};
use serde::Deserialize;
use std::path::{Path, PathBuf};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

const FORMAT: u32 = 1;

/// The keys that are read before the others.
#[derive(Clone, Debug, Deserialize)]
struct Head {
    extends: Option<Name>,
    #[serde(default)]
    without: Vec<Name>,
}

/// One file in a chain of profiles.
#[derive(Clone, Debug)]
pub struct Part {
    pub name: String,
    /// None for a built-in profile.
    pub path: Option<PathBuf>,
    pub source: Source,
    head: Head,
    /// Where its text would start if all parts were one file. The spans of merged values count from there.
    start: usize,
}

/// A profile and those that it extends. The chosen profile comes first, and each extends the next.
#[derive(Clone, Debug)]
pub struct Chain(Vec<Part>);

impl Part {
    /// `name` is a built-in profile, or a path from `folder`.
    fn read(name: &Path, folder: &Path, start: usize) -> Result<Self> {
        let (text, path) = (name.to_string_lossy(), folder.join(name));
        let (source, path) = match builtin::find(&text) {
            Some(source) => (source, None),
            None if path.exists() => (Source::read(&path)?, Some(path)),
            None => {
                let unknown = |error| Diagnostic::new(format!("{error}; {}", builtin::hint(&text)));
                (Source::read(&path).map_err(unknown)?, Some(path))
            }
        };
        let name = name.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, path, head: source.parse_format("profile", FORMAT)?, source, start })
    }

    fn error(&self, at: &Name, message: impl Into<String>) -> Diagnostic {
        self.source.location(at.span().start).error(message)
    }

    /// The text, padded with spaces so that it begins at `start`. A byte order mark becomes spaces too, since TOML
    /// allows one only at the very start.
    fn placed_text(&self) -> String {
        let (whole, text) = (self.source.text(), self.source.text().trim_start_matches('\u{feff}'));
        " ".repeat(self.start + whole.len() - text.len()) + text
    }

    fn real_path(&self) -> Option<PathBuf> {
        self.path.as_ref()?.canonicalize().ok()
    }
}

impl Chain {
    pub fn read(name: &Path) -> Result<Self> {
        let mut parts = vec![Part::read(name, Path::new(""), 0)?];
        while let Some(last) = parts.last()
            && let Some(name) = &last.head.extends
        {
            let folder = last.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
            let start = last.start + last.source.text().len() + 1;
            let base = Part::read(Path::new(name.get_ref()), folder, start)
                .map_err(|error| last.error(name, error.to_string()))?;
            if base.path.is_some() && parts.iter().any(|part| part.real_path() == base.real_path())
            {
                return Err(last.error(name, format!("`{name}` would extend itself")));
            }
            parts.push(base);
        }
        Ok(Self(parts))
    }

    pub fn parts(&self) -> &[Part] {
        &self.0
    }

    pub fn own(&self) -> &Part {
        &self.0[0]
    }

    pub fn location(&self, offset: usize) -> Location {
        let part = self.0.iter().rfind(|part| part.start <= offset).unwrap_or(self.own());
        part.source.location(offset - part.start)
    }

    pub fn merged(&self) -> Result<File> {
        let failed = |error: toml::de::Error| {
            self.location(error.span().map_or(0, |span| span.start)).decoding_error(error.message())
        };
        let texts: Vec<String> = self.0.iter().map(Part::placed_text).collect();
        let mut merged = DeTable::new();
        for (part, text) in self.0.iter().zip(&texts).rev() {
            for key in &part.head.without {
                remove(&mut merged, key.get_ref()).map_err(|hint| {
                    part.error(key, format!("no profile that this one extends has `{key}`{hint}"))
                })?;
            }
            let mut table = DeTable::parse(text).map_err(failed)?.into_inner();
            table.remove("extends");
            table.remove("without");
            merge(&mut merged, table);
        }
        File::deserialize(toml::Deserializer::from(Spanned::new(0..0, merged))).map_err(failed)
    }
}

/// Merges `later` into `base`. Tables are merged key by key, lists are appended, and any other value replaces the
/// earlier one.
fn merge<'a>(base: &mut DeTable<'a>, later: DeTable<'a>) {
    for (key, value) in later {
        let span = value.span();
        match (base.get_mut(&key).map(Spanned::get_mut), value.into_inner()) {
            (Some(DeValue::Table(earlier)), DeValue::Table(later)) => merge(earlier, later),
            (Some(DeValue::Array(earlier)), DeValue::Array(later)) => {
                later.into_iter().for_each(|entry| earlier.push(entry));
            }
            (_, value) => {
                // The key goes too, so that an error names the later line.
                base.remove(&key);
                base.insert(key, Spanned::new(span, value));
            }
        }
    }
}

/// Removes the value at `path`, which is keys joined by dots; the last key may hold dots itself. The error is a
/// suggestion.
fn remove(table: &mut DeTable<'_>, path: &str) -> std::result::Result<(), String> {
    if table.remove(path).is_some() {
        return Ok(());
    }
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    match table.get_mut(first).map(Spanned::get_mut) {
        Some(DeValue::Table(inner)) => remove(inner, rest),
        Some(_) => Err(String::new()),
        None => Err(suggestion(first, table.keys().map(|key| &**key.get_ref()))),
    }
}
