//! Which release of cl.xml a file is.

use crate::{Pin, Result, Source};
use std::collections::BTreeMap;

/// What tells one input file from another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Release {
    /// The tag of the Khronos release that has this file, if it is a known one.
    pub tag: Option<String>,
    /// The SHA-256 of its text with Unix line ends and no byte-order mark, as Khronos publishes it.
    pub sha256: String,
}

impl Release {
    /// Identifies `source` by its hash.
    pub fn of(source: &Source) -> Result<Self> {
        let text = source.text().trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let sha256 = crate::source::sha256(&text);
        let known: BTreeMap<String, String> =
            Source::new("releases.toml", include_str!("../releases.toml")).parse_toml()?;
        let pin = Pin::builtin()?;
        let mut releases = [(pin.tag, pin.sha256)].into_iter().chain(known);
        Ok(Self { tag: releases.find(|(_, hash)| *hash == sha256).map(|(tag, _)| tag), sha256 })
    }
}
