//! The built-in profiles' crates.

use crate::{Need, pinned_registry, root};
use clbind_gen::{Input, Profile, Selection, registry::Source};
use std::{path::PathBuf, sync::Mutex};

/// Generates the stand-in of the profile `name` by itself, and returns its folder.
pub fn stand_in(name: &str) -> Need<PathBuf> {
    generated(name, Profile::find(name.as_ref()).unwrap())
}

/// The same with `--loader`.
pub fn loading_stand_in(name: &str) -> Need<PathBuf> {
    generated(&format!("{name}-loader"), Profile::find(name.as_ref()).unwrap().loader(true))
}

fn generated(folder: &str, profile: Profile) -> Need<PathBuf> {
    static WRITING: Mutex<()> = Mutex::new(());
    let input =
        Input::load(Source::read(pinned_registry()?).unwrap(), &Selection::default()).unwrap();
    let mut output = clbind_gen::stand_in(&input, &profile).unwrap();
    assert_eq!(output.warnings, []);
    // It lies below this workspace, which would claim it.
    output.files.get_mut("Cargo.toml").unwrap().push_str("\n[workspace]\n");
    let (folder, _alone) = (root().join("target/stand-ins").join(folder), WRITING.lock());
    output.compare(&folder).unwrap().apply().unwrap();
    Ok(folder)
}

/// The crate in a stand-in's folder that has its declarations.
pub fn declarations(name: &str) -> Need<PathBuf> {
    let folder = stand_in(name)?;
    Ok(Some(folder.join("declarations")).filter(|inner| inner.exists()).unwrap_or(folder))
}

/// The folder of the checked-in stand-in of the profile `name`.
pub fn checked_in(name: &str) -> PathBuf {
    let profile = Profile::find(name.as_ref()).unwrap();
    let (name, version) = profile.package();
    root().join("stand-ins").join(format!("{name}-{}", version.rsplit_once('.').unwrap().0))
}
