//! What the output is made from, and how to make it again.

use crate::{Input, Selection, names};
use std::path::Path;

/// The input files and the command line that an output is made from, for the comment in its root file.
pub struct Origin {
    /// The tag of the registry's release, if it is a known one.
    pub tag: Option<String>,
    pub sha256: String,
    /// The further input files, each with its SHA-256.
    pub files: Vec<[String; 2]>,
    /// The command that makes the output again. It names files without their folders, which differ from one machine to
    /// the next.
    pub command: String,
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

impl Origin {
    /// The origin of an output from `input`. `flags` say what is generated.
    pub fn new(input: &Input, flags: Vec<String>) -> Self {
        let words =
            ["clbind-gen", "--registry", "cl.xml"].map(String::from).into_iter().chain(flags);
        let words: Vec<String> =
            words.chain(["--out", "DIR"].map(String::from)).map(quoted).collect();
        let files = input.extra_files.iter().map(|(path, hash)| [file_name(path), hash.clone()]);
        Self {
            tag: input.release.tag.clone(),
            sha256: input.release.sha256.clone(),
            files: files.collect(),
            command: words.join(" "),
        }
    }

    /// The origin of the output for a selection. Its command has flags in the place of a selection file wherever it
    /// can, so that both give the same bytes.
    pub fn of_selection(input: &Input, selection: &Selection) -> Self {
        let (package, mut flags) = (&selection.package, Vec::new());
        let needs_file = selection.default_features.is_some()
            || package.version.is_some()
            || package.description.is_some()
            || package.repository.is_some()
            || package.readme.is_some();
        let file = selection.file.as_ref().filter(|_| needs_file);
        if let Some(file) = file {
            flags.extend(["--selection".to_owned(), file_name(&file.path)]);
        }
        flags.extend(further_files(selection, file.map_or([0; 2], |file| file.further_files)));
        let mut extensions: Vec<String> =
            selection.extensions.iter().map(|name| names::module(name.trim())).collect();
        extensions.sort();
        extensions.dedup();
        let values = [
            ("--core", selection.core.clone()),
            ("--extension", (!extensions.is_empty()).then(|| extensions.join(","))),
            ("--name", package.name.clone().filter(|_| !selection.is_module())),
        ];
        for (flag, value) in values {
            if let Some(value) = value {
                flags.extend([flag.to_owned(), value]);
            }
        }
        let switches = [
            ("--all", selection.all),
            ("--module", selection.module),
            ("--include", selection.include),
            ("--sys-only", selection.sys_only),
            ("--loader", selection.loader),
            ("--link", selection.link),
            ("--names", selection.names),
            ("--std", selection.std),
            ("--layer", selection.layer),
            ("--owned", selection.owned),
        ];
        let given = switches.into_iter().filter(|(_, is_on)| *is_on);
        flags.extend(given.map(|(flag, _)| flag.to_owned()));
        let origin = Self::new(input, flags);
        Self { command: selection.command.clone().unwrap_or(origin.command), ..origin }
    }
}

/// The flags for the further registries and overlays. `skipped` says how many of each to leave out, because a selection
/// file names them.
pub fn further_files(selection: &Selection, skipped: [usize; 2]) -> Vec<String> {
    let kinds =
        [("--extra-registry", &selection.extra_registries), ("--overlay", &selection.overlays)];
    let files = kinds.into_iter().zip(skipped).flat_map(|((flag, paths), skipped)| {
        paths.iter().skip(skipped).flat_map(move |path| [flag.to_owned(), file_name(path)])
    });
    files.collect()
}

/// Quotes a word for a POSIX shell.
fn quoted(word: String) -> String {
    match word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.,@".contains(c)) {
        true => word,
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
