//! What a crate offers to its users, as lines of text. It is read from the sources, so it needs no
//! build and covers every feature and target at once.
//!
//! A line is `PATH: FACT [CONDITIONS]`. It holds what a user's program can depend on and nothing
//! else, so an addition only adds lines. [`breaks()`] tells which of the lines that a change takes away
//! matter to users.

mod breaks;
#[cfg(test)]
mod circles;
mod exports;
mod lines;
mod manifest;
mod modules;
mod spelling;

use std::collections::BTreeSet;

pub use breaks::{about_same_item, breaks, is_order, subject};
pub use modules::{Read, Result};

pub fn list(read: Read<'_>) -> Result<BTreeSet<String>> {
    let mut lines = lines::of(&modules::Tree::read(read)?);
    lines.extend(unconditional(&lines));
    lines.extend(manifest::lines(read, &lines)?);
    Ok(lines)
}

/// What holds both with a condition and without it holds always.
fn unconditional(lines: &BTreeSet<String>) -> Vec<String> {
    let either_way = lines.iter().filter_map(|line| {
        let (fact, condition) = line.strip_suffix(")]")?.rsplit_once(" [not (")?;
        lines.contains(&format!("{fact} [{condition}]")).then(|| fact.to_owned())
    });
    either_way.collect()
}
