//! Helpers for the Markdown in generated docs: lists, links, and escaping so that text from the input stays plain text.

use crate::plan::provenance::Provenance;

/// Prose from an overlay as one line of Markdown. Everything is escaped but `code` in backticks.
pub fn plain(text: &str) -> String {
    let is_direction_mark =
        |c: char| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let words: Vec<&str> = text.split_whitespace().collect();
    let line = words.join(" ").replace(|c: char| c.is_control() || is_direction_mark(c), "");
    let parts: Vec<&str> = line.split('`').collect();
    let mut escaped = String::new();
    for (position, part) in parts.iter().enumerate() {
        let is_code = position % 2 == 1 && position + 1 < parts.len();
        if is_code && !part.trim().is_empty() && !part.contains('|') && !escaped.ends_with('`') {
            escaped.extend(["`", part, "`"]);
            continue;
        }
        for c in part.chars() {
            let could_start_block = || escaped.chars().all(|c| c.is_ascii_digit() || c == ' ');
            if c.is_ascii_punctuation() && (could_start_block() || "\\*_[]<>#|~&!:".contains(c)) {
                escaped.push('\\');
            }
            escaped.push(c);
        }
    }
    escaped
}

/// `name` as code, linked if there is a usable address.
pub fn linked(name: &str, address: Option<&str>) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._~:/?#@&+=%".contains(c);
    let is_web = |address: &str| address.starts_with("https://") || address.starts_with("http://");
    match address.filter(|address| is_web(address) && address.chars().all(is_plain)) {
        Some(address) => format!("[`{name}`]({address})"),
        None => format!("`{name}`"),
    }
}

/// "a", "a and b", or "a, b and c".
pub fn enumerate(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

/// A core version or an extension, as a sentence names it.
pub fn title(name: &str) -> String {
    match name.strip_prefix("CL_VERSION_") {
        Some(number) => format!("OpenCL {}", number.replace('_', ".")),
        None => format!("`{name}`"),
    }
}

/// The sentence that says where an item comes from.
pub fn origin(provenance: &Provenance<'_>) -> String {
    let titles: Vec<String> = provenance.owners.iter().map(|owner| title(owner)).collect();
    match (enumerate(&titles), provenance.deprecated_in) {
        (owners, _) if owners.is_empty() => owners,
        (owners, _) if provenance.is_from_vendor => {
            format!("From {owners}; not in the Khronos registry.")
        }
        (owners, None) => format!("From {owners}."),
        (owners, Some(version)) => format!("From {owners}. Deprecated since OpenCL {version}."),
    }
}

/// Each name as code.
pub fn codes(names: &[impl AsRef<str>]) -> Vec<String> {
    names.iter().map(|name| format!("`{}`", name.as_ref())).collect()
}
