//! `cargo xtask install`: builds the command `clbind` and its layers, and copies them below a prefix.

use crate::{
    console::say,
    project::{self, Project, Result},
};
use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX},
    fs,
    path::Path,
};

const LAYERS: [&str; 4] =
    ["clbind-check", "clbind-profile", "clbind-semaphore-layer", "clbind-trace"];

pub fn run(project: &Project, prefix: &Path) -> Result<()> {
    let (bin, lib, target) =
        (prefix.join("bin"), prefix.join("lib/clbind"), project.root.join("target/install"));
    for folder in [&bin, &lib] {
        fs::create_dir_all(folder)
            .map_err(|error| format!("cannot make {}: {error}", folder.display()))?;
    }
    let packages = LAYERS.iter().chain(&["clbind-command"]).map(|name| format!("--package={name}"));
    let mut cargo = project.cargo();
    cargo.args(["build", "--release", "--locked"]).args(packages);
    project::run(cargo.arg("--target-dir").arg(&target))?;
    let layers =
        LAYERS.map(|name| (&lib, format!("{DLL_PREFIX}{}{DLL_SUFFIX}", name.replace('-', "_"))));
    for (folder, name) in layers.into_iter().chain([(&bin, "clbind".to_owned())]) {
        // A program that is running keeps the old file, and would crash if that were overwritten.
        let (staged, path) = (folder.join(format!("{name}.new")), folder.join(&name));
        fs::copy(target.join("release").join(name), &staged)
            .and_then(|_| fs::rename(&staged, &path))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    say!("Installed {}, with its layers in {}", bin.join("clbind").display(), lib.display());
    Ok(())
}
