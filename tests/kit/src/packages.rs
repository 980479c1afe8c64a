//! The scratch packages that tests build with cargo.

use crate::{root, write_files};
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    sync::atomic::{AtomicUsize, Ordering},
};
use tempfile::TempDir;

/// Cargo in a scratch project. All of them share a target folder, and so their dependencies.
pub fn cargo(project: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(project).env("CARGO_TARGET_DIR", scratch_target());
    cargo
        .env("CARGO_INCREMENTAL", "0")
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env("CARGO_TERM_COLOR", "never")
        .env("RUSTFLAGS", "-Dwarnings");
    cargo
}

/// The target folder of the projects that tests build. Test programs that run side by side have one each, since cargo
/// builds only one project at a time in a folder.
pub fn scratch_target() -> PathBuf {
    root().join("target").join(env::var_os("CLBIND_SCRATCH").unwrap_or("scratch".into()))
}

/// The manifest of a scratch package that is a workspace of its own. Each has another version: in a shared
/// target folder, cargo would take one that was built a moment later for this one.
pub fn manifest(name: &str, dependencies: &str) -> String {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let (process, count) = (std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
    format!(
        "[package]\nname = \"{name}\"\nversion = \"0.{process}.{count}\"\nedition = \"2021\"\n[workspace]\n[dependencies]\n{dependencies}\n"
    )
}

/// The line of a manifest that depends on the checked-in `clbind`.
pub fn clbind_dependency(features: &[&str]) -> String {
    format!("clbind = {{ path = {:?}, features = {features:?} }}\n", root().join("generated"))
}

/// A scratch package with these files. It gets the workspace's lock file, so that all such packages use the same
/// versions and share their builds.
pub fn package(name: &str, dependencies: &str, files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_files(folder.path(), &[("Cargo.toml", &manifest(name, dependencies))]);
    write_files(folder.path(), files);
    fs::copy(root().join("Cargo.lock"), folder.path().join("Cargo.lock")).unwrap();
    folder
}

/// A scratch package whose program is `main`, with these features of `clbind`.
pub fn program(name: &str, features: &[&str], main: &str) -> TempDir {
    package(name, &clbind_dependency(features), &[("src/main.rs", main)])
}
