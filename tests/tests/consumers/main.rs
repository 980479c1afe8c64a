//! Programs that depend on `clbind`, built with cargo as a user builds them.

mod compile_fail;
mod documentation;
mod features;
mod loading;
mod owned;

use clbind_testkit::{manifest, root, write_files};
use tempfile::TempDir;

/// A program called `name`, with these features of `clbind`.
fn program(name: &str, features: &[&str], source: &str) -> TempDir {
    let project = tempfile::tempdir().unwrap();
    let clbind =
        format!("clbind = {{ path = {:?}, features = {features:?} }}", root().join("generated"));
    let manifest = manifest(name, &clbind);
    write_files(project.path(), &[("Cargo.toml", &manifest), ("src/main.rs", source)]);
    std::fs::copy(root().join("Cargo.lock"), project.path().join("Cargo.lock")).unwrap();
    project
}
