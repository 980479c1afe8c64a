//! The lines that come from Cargo.toml: features, the oldest Rust, and public dependencies.

use super::modules::{Read, Result};
use std::collections::BTreeSet;
use toml::{Table, Value};

/// The start of the line that names the oldest Rust that builds the crate.
pub const OLDEST_RUST: &str = "(Rust): from ";

/// `items` are the lines of the crate's sources.
pub fn lines(read: Read<'_>, items: &BTreeSet<String>) -> Result<Vec<String>> {
    let manifest: Table = read("Cargo.toml").ok_or("Cargo.toml is missing")?.parse()?;
    let mut lines = features(&manifest);
    let rust = manifest.get("package").and_then(|package| package.get("rust-version")?.as_str());
    lines.extend(rust.map(|version| format!("{OLDEST_RUST}{version}")));
    for (name, entry) in table(&manifest, "dependencies") {
        if items.iter().any(|line| mentions(line, &name.replace('-', "_"))) {
            let version = requirement(read, name, entry)?;
            lines.extend(version.map(|version| format!("({name}): version {}", series(&version))));
        }
    }
    Ok(lines)
}

fn table<'a>(manifest: &'a Table, name: &str) -> impl Iterator<Item = (&'a String, &'a Value)> {
    manifest.get(name).and_then(Value::as_table).into_iter().flatten()
}

fn features(manifest: &Table) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, enabled) in table(manifest, "features") {
        lines.push(format!("{name}: feature"));
        let enabled = enabled.as_array().into_iter().flatten().filter_map(Value::as_str);
        let own = enabled.filter(|entry| !entry.starts_with("dep:"));
        lines.extend(own.map(|other| format!("{name}: feature that enables {other}")));
    }
    lines
}

/// Whether a line's fact has a path that starts with this crate.
fn mentions(line: &str, dependency: &str) -> bool {
    let fact = line.split_once(": ").map_or("", |(_, fact)| fact);
    let fact = fact.split(" [").next().unwrap_or(fact);
    let mut paths = fact.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':');
    paths.any(|path| path.trim_start_matches("::").split("::").next() == Some(dependency))
}

/// The version that a dependency's entry asks for, here or in the workspace above.
fn requirement(read: Read<'_>, name: &str, entry: &Value) -> Result<Option<String>> {
    if entry.get("workspace").is_none() {
        return Ok(entry.get("version").unwrap_or(entry).as_str().map(str::to_owned));
    }
    let root: Table =
        read("../Cargo.toml").ok_or("the workspace's Cargo.toml is missing")?.parse()?;
    let entry = root.get("workspace").and_then(|all| all.get("dependencies")?.get(name));
    requirement(read, name, entry.ok_or_else(|| format!("the workspace has no `{name}`"))?)
}

/// The part of a version that compatible versions share: up to its first number that is not zero.
fn series(requirement: &str) -> String {
    let numbers: Vec<&str> = requirement.trim_start_matches(['=', '^', '~']).split('.').collect();
    let first = numbers.iter().position(|number| *number != "0").unwrap_or(numbers.len() - 1);
    numbers[..=first].join(".")
}
