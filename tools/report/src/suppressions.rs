//! Suppressions, each of which silences a rule at some places. docs/check.md has the format of their file.

use crate::{frames::Frame, rules};
use serde::{Deserialize, Serialize};
use std::path::Path;

const ANY: &str = "*";

/// One line of a file of suppressions.
#[derive(Serialize, Deserialize)]
pub struct Suppression {
    rule: String,
    /// The end of a file's path, a folder with a `/` after it, or a library's name.
    path: String,
    line: Option<u32>,
}

impl Suppression {
    /// Reads the text of a file. An error starts with the number of its line.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, String> {
        let rules = Vec::from_iter(rules::names());
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        lines
            .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
            .map(|(number, line)| {
                Self::parse(line, &rules).map_err(|cause| format!("{number}: {cause}"))
            })
            .collect()
    }

    fn parse(line: &str, rules: &[&str]) -> Result<Self, String> {
        let (rule, place) = line
            .split_once(char::is_whitespace)
            .ok_or_else(|| format!("{line:?} needs a rule and a place, or `*` for any place"))?;
        if rule != ANY && !rules.contains(&rule) {
            return Err(format!("{rule:?} is no rule; `clbind rules` lists them"));
        }
        let place = place.trim();
        if place.contains(" #") || place.contains("\t#") {
            return Err("a comment must have a line of its own".to_owned());
        }
        if place != ANY && place.contains(ANY) {
            return Err(format!("`*` stands for a whole place, and cannot be a part of {place:?}"));
        }
        let numbered =
            place.rsplit_once(':').and_then(|(path, line)| Some((path, line.parse().ok()?)));
        let path = numbered.map_or(place, |(path, _)| path).trim_start_matches("./");
        Ok(Self { rule: rule.into(), path: path.into(), line: numbered.map(|(_, line)| line) })
    }

    /// Whether it silences `rule` at `place`. Any frame may match, so a library's name covers all that it calls.
    pub fn matches(&self, rule: &str, place: &[Frame]) -> bool {
        let is_in = |frame: &Frame| {
            let in_source = frame.source.as_ref().is_some_and(|(file, line)| {
                self.names(file) && self.line.is_none_or(|own| own == *line)
            });
            let in_binary = frame.binary.as_ref().is_some_and(|(binary, _)| {
                self.line.is_none() && (self.names(binary) || self.names_a_version_of(binary))
            });
            in_source || in_binary
        };
        [ANY, rule].contains(&&*self.rule) && (self.path == ANY || place.iter().any(is_in))
    }

    fn names(&self, file: &Path) -> bool {
        match self.path.ends_with('/') {
            true => file.ancestors().skip(1).any(|folder| folder.ends_with(&self.path)),
            false => file.ends_with(&self.path),
        }
    }

    /// Whether this is `libblur.so`, say, and the library is `libblur.so.4.1`.
    fn names_a_version_of(&self, library: &Path) -> bool {
        let name = library.file_name().unwrap_or_default().to_string_lossy();
        name.strip_prefix(&self.path).is_some_and(|version| version.starts_with('.'))
    }
}
