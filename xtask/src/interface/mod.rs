//! What a crate offers to its users, as lines of text. It is read from the sources, so it needs no
//! build and covers every feature and target at once.
//!
//! A line is `PATH: FACT [CONDITIONS]`. It holds what a user's program can depend on and nothing
//! else, so an addition only adds lines, and a private change alters none.

#[cfg(test)]
mod circles;
mod exports;
mod lines;
mod modules;
mod spelling;

use std::collections::BTreeSet;

pub use modules::{Read, Result};

pub fn list(read: Read<'_>) -> Result<BTreeSet<String>> {
    let mut lines = lines::of(&modules::Tree::read(read)?);
    lines.extend(unconditional(&lines));
    lines.extend(features(&read("Cargo.toml").ok_or("Cargo.toml is missing")?)?);
    Ok(lines)
}

/// What a line is about.
pub fn subject(line: &str) -> &str {
    line.split_once(": ").map_or(line, |(path, _)| path)
}

/// What holds both with a condition and without it holds always.
fn unconditional(lines: &BTreeSet<String>) -> Vec<String> {
    let either_way = lines.iter().filter_map(|line| {
        let (fact, condition) = line.strip_suffix(")]")?.rsplit_once(" [not (")?;
        lines.contains(&format!("{fact} [{condition}]")).then(|| fact.to_owned())
    });
    either_way.collect()
}

fn features(manifest: &str) -> Result<Vec<String>> {
    let manifest: toml::Table = manifest.parse()?;
    let mut lines = Vec::new();
    for (name, enabled) in
        manifest.get("features").and_then(|all| all.as_table()).into_iter().flatten()
    {
        lines.push(format!("{name}: feature"));
        let enabled = enabled.as_array().into_iter().flatten().filter_map(|entry| entry.as_str());
        let own = enabled.filter(|entry| !entry.starts_with("dep:"));
        lines.extend(own.map(|other| format!("{name}: feature that enables {other}")));
    }
    Ok(lines)
}
