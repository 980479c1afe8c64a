//! A registry and an overlay ten times the size: nine renamed copies beside the original.

use clbind_testkit::{root, snapshot};
use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The names that stand right after each `marker`.
fn names_after<'a>(text: &'a str, marker: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(marker).skip(1).filter_map(|rest| rest.split(|c| !is_in_name(c)).next())
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    &text[text.find(start).unwrap()..text.rfind(end).unwrap() + end.len()]
}

fn renamed(text: &str, copy: usize, is_renamed: impl Fn(&str) -> bool) -> String {
    let rename = |piece: &str| {
        let (word, separator) = piece.split_at(piece.trim_end_matches(|c| !is_in_name(c)).len());
        match word {
            _ if !is_renamed(word) => piece.to_owned(),
            _ if word[2..].starts_with('_') => format!("{word}_copy{copy}{separator}"),
            _ => format!("clCopy{copy}{}{separator}", &word[2..]),
        }
    };
    text.split_inclusive(|c| !is_in_name(c)).map(rename).collect()
}

/// Returns the registry and the further overlay files.
pub fn write(registry: &Path, folder: &Path) -> (PathBuf, Vec<PathBuf>) {
    let xml = fs::read_to_string(registry).unwrap();
    let (types, rest) =
        (between(&xml, "<types", "</types>"), between(&xml, "<enums", "</extensions>"));
    // A registry has each core version once, so their copies are extensions.
    let rest = rest
        .replace(
            "<feature api=\"opencl\" name=\"CL_VERSION",
            "<extensions><extension supported=\"opencl\" name=\"cl_core",
        )
        .replace("</feature>", "</extension></extensions>");
    let constants = names_after(between(&xml, "<enums", "</enums>"), " name=\"")
        .filter(|name| name.starts_with("CL_"));
    let commands = names_after(&rest, "<command name=\"");
    let extensions = names_after(&rest, "<extension name=\"")
        .chain(names_after(&rest, "supported=\"opencl\" name=\""));
    // Copied commands use the original types, which the conventions know by name.
    let names: HashSet<&str> = constants.chain(commands).chain(extensions).collect();
    let type_names: HashSet<&str> = names_after(types, "<name>")
        .chain(names_after(types, "\"struct\" name=\""))
        .filter(|name| name.to_lowercase().starts_with("cl_"))
        .collect();

    let (mut copies, mut overlays) = (String::new(), Vec::new());
    for copy in 1..10 {
        copies += &renamed(types, copy, |word| type_names.contains(word));
        copies += &renamed(&rest, copy, |word| names.contains(word));
        let files = snapshot(&root().join("registry/overlay"));
        for (name, bytes) in files.into_iter().filter(|(name, _)| !name.starts_with("vendors.")) {
            let path = folder.join(format!("{copy}-{name}"));
            let text = str::from_utf8(&bytes).unwrap();
            fs::write(&path, renamed(text, copy, |word| names.contains(word))).unwrap();
            overlays.push(path);
        }
    }
    let path = folder.join("tenfold.xml");
    fs::write(&path, xml.replace("</registry>", &(copies + "</registry>"))).unwrap();
    (path, overlays)
}
