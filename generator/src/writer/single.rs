//! Brings one generated file up to date.

use super::changes::{failure, in_the_way, is_marked, read_output};
use clbind_registry::Result;
use std::{fs, path::Path};

pub fn is_up_to_date(path: &Path, text: &str) -> Result<bool> {
    let Some(old) = read_output(path)? else { return Ok(false) };
    // An editor may have added a byte-order mark.
    let old = old.trim_start_matches('\u{feff}');
    if old.trim().is_empty() || is_marked(old) { Ok(old == text) } else { Err(in_the_way(path)) }
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    if is_up_to_date(path, text)? {
        return Ok(());
    }
    let staged = path.with_extension(format!("{}.tmp", std::process::id()));
    let written = fs::create_dir_all(path.parent().unwrap_or(Path::new("")))
        .and_then(|()| fs::write(&staged, text))
        .and_then(|()| fs::rename(&staged, path));
    written.map_err(|error| {
        _ = fs::remove_file(&staged);
        failure("write", path, error)
    })
}
