//! Decides which differences between two listings of an interface would break a user's program.

use super::manifest::OLDEST_RUST;
use std::collections::BTreeSet;

/// The start of a line's fact that lists a function's parameter names. A function has one if two of its parameters have
/// the same type.
pub const ORDER: &str = "order ";

/// The lines of `before` that `now` lacks, except for harmless changes: a renamed parameter, or support for an older
/// Rust.
pub fn breaks<'a>(before: &'a BTreeSet<String>, now: &BTreeSet<String>) -> Vec<&'a String> {
    let is_break = |lost: &&String| {
        let mut successors = about_same_item(lost, now);
        match (parameters(lost), oldest_rust(lost)) {
            (Some(names), _) => {
                successors.filter_map(|line| parameters(line)).any(|now| has_moved(&names, &now))
            }
            (_, Some(oldest)) => {
                !successors.any(|line| oldest_rust(line).is_some_and(|now| now <= oldest))
            }
            _ => true,
        }
    };
    before.iter().filter(|line| !now.contains(*line)).filter(is_break).collect()
}

/// The path of the item that a line describes.
pub fn subject(line: &str) -> &str {
    line.split_once(": ").map_or(line, |(path, _)| path)
}

/// Those of `lines` that describe the same item as `line`.
pub fn about_same_item<'a>(
    line: &str,
    lines: &'a BTreeSet<String>,
) -> impl Iterator<Item = &'a String> + use<'a> {
    let start = format!("{}: ", subject(line));
    lines.range(start.clone()..).take_while(move |other| other.starts_with(&start))
}

/// Whether the line gives the order of a function's parameters.
pub fn is_order(line: &str) -> bool {
    parameters(line).is_some()
}

fn parameters(line: &str) -> Option<Vec<&str>> {
    Some(line.split_once(": ")?.1.strip_prefix(ORDER)?.split(", ").collect())
}

fn has_moved(before: &[&str], now: &[&str]) -> bool {
    let is_elsewhere =
        |(name, successor): (&&str, &&str)| name != successor && *name != "_" && now.contains(name);
    before.iter().zip(now).any(is_elsewhere)
}

fn oldest_rust(line: &str) -> Option<Vec<u32>> {
    line.strip_prefix(OLDEST_RUST)?.split('.').map(|number| number.parse().ok()).collect()
}
