//! Writes the comments that mark a file as generated, and say what it was made from.

use crate::{plan::origin::Origin, writer::MARKER};

/// `text` behind the line that marks every Rust file as generated.
pub fn marked(text: &str) -> String {
    format!("// {MARKER} from the Khronos OpenCL registry. Do not edit.\n\n{text}")
}

pub fn comment(Origin { tag, sha256, files, command }: &Origin) -> String {
    let release = tag.as_deref().unwrap_or("of no known release");
    let lines = [format!("Registry:  cl.xml {release}, SHA-256 {sha256}")]
        .into_iter()
        .chain(files.iter().map(|[name, sha256]| format!("With:      {name}, SHA-256 {sha256}")))
        .chain([
            format!("Generator: clbind-gen {}", env!("CARGO_PKG_VERSION")),
            format!("Command:   {command}"),
        ]);
    // A line end or a direction mark in a file's name must stay text.
    let escaped =
        |c: char| if "\\'\"".contains(c) { c.to_string() } else { c.escape_debug().to_string() };
    lines
        .map(|line| format!("// {}\n", line.chars().map(escaped).collect::<String>()))
        .collect::<String>()
        + "\n"
}
