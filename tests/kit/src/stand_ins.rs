//! The built-in profiles' crates.

use crate::{Need, pinned_registry, root};
use clbind_gen::{Input, Profile, Selection, registry::Source};
use std::{path::PathBuf, sync::Mutex};

/// Brings the stand-in crate `name` up to date, and returns its folder.
pub fn stand_in(name: &str) -> Need<PathBuf> {
    static WRITING: Mutex<()> = Mutex::new(());
    let input =
        Input::load(Source::read(pinned_registry()?).unwrap(), &Selection::default()).unwrap();
    let mut output = clbind_gen::stand_in(&input, &Profile::find(name.as_ref()).unwrap()).unwrap();
    assert_eq!(output.warnings, []);
    // It lies below this workspace, which would claim it.
    output.files.get_mut("Cargo.toml").unwrap().push_str("\n[workspace]\n");
    let (folder, _alone) = (root().join("target/stand-ins").join(name), WRITING.lock());
    output.compare(&folder).unwrap().apply().unwrap();
    Ok(folder)
}

/// The crate in a stand-in's folder that has its declarations.
pub fn declarations(name: &str) -> Need<PathBuf> {
    let folder = stand_in(name)?;
    Ok(Some(folder.join("declarations")).filter(|inner| inner.exists()).unwrap_or(folder))
}
