//! Writes the comments that mark a file as generated, and say what it was made from.

use crate::{plan::origin::Origin, writer::MARKER};

/// `text` behind the line that marks every Rust file as generated.
pub fn marked(text: &str) -> String {
    format!("// {MARKER} from the Khronos OpenCL registry. Do not edit.\n\n{text}")
}

pub fn comment(Origin { tag, sha256, files, command }: &Origin) -> String {
    let release = tag.as_deref().unwrap_or("of no known release");
    let mut lines = vec![format!("Registry:  cl.xml {release}, SHA-256 {sha256}")];
    lines.extend(files.iter().map(|[name, sha256]| format!("With:      {name}, SHA-256 {sha256}")));
    lines.push(format!("Generator: clbind-gen {}", env!("CARGO_PKG_VERSION")));
    lines.push(format!("Command:   {command}"));
    // A line end or a direction mark in a file's name must stay text.
    let escaped =
        |c: char| if "\\'\"".contains(c) { c.to_string() } else { c.escape_debug().to_string() };
    let comment = |line: &String| format!("// {}\n", String::from_iter(line.chars().map(escaped)));
    String::from_iter(lines.iter().map(comment)) + "\n"
}
