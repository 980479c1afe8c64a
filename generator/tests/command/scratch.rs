//! A folder in which to run the generator and to build what it writes.

pub use clbind_testkit::{
    Ran, assert_mentions, edited, need, pinned_registry, registry, root, run, snapshot,
};

use clbind_testkit::{Need, cargo, write_files};
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};
use tempfile::TempDir;

pub struct Scratch(TempDir);

impl Scratch {
    /// It starts with the pinned registry as `cl.xml`.
    pub fn new() -> Need<Self> {
        Self::with_registry(&pinned_registry()?)
    }

    pub fn with_registry(registry: &Path) -> Need<Self> {
        let scratch = Self(tempfile::tempdir().unwrap());
        fs::copy(registry, scratch.path("original.xml")).unwrap();
        scratch.write("cl.xml", &scratch.read("original.xml"));
        Ok(scratch)
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn write(&self, path: &str, text: &str) {
        write_files(self.0.path(), &[(path, text)]);
    }

    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        snapshot(&self.path(folder))
    }

    /// Makes `cl.xml` the original with one edit, and returns the line of the edit as `cl.xml:N`.
    pub fn edit_registry(&self, old: &str, new: &str) -> String {
        let original = self.read("original.xml");
        self.write("cl.xml", &edited(&original, old, new));
        format!("cl.xml:{}:", 1 + original[..original.find(old).unwrap()].matches('\n').count())
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_clbind-gen"));
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command
            .env("CARGO_NET_OFFLINE", "true")
            .env("XDG_CACHE_HOME", self.path("cache"))
            .env_remove("CL_XML");
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        run(&mut self.command(arguments))
    }

    /// Generates from `cl.xml`.
    pub fn generate(&self, arguments: &str) -> Ran {
        self.run(&format!("--registry cl.xml {arguments}"))
    }

    /// Runs cargo in a project, with warnings denied.
    pub fn cargo(&self, project: &str, arguments: &str) -> Ran {
        run(cargo(&self.path(project)).args(arguments.split_whitespace()))
    }

    /// Checks a program that depends on the generated crate in the folder `name`.
    pub fn check_program(&self, name: &str, source: &str) -> Ran {
        let dependency = format!("{name} = {{ path = \"../{name}\" }}");
        self.write("program/Cargo.toml", &clbind_testkit::manifest("program", &dependency));
        self.write(
            "program/src/main.rs",
            &format!("#![allow(dead_code)]\n{source}\nfn main() {{}}"),
        );
        self.cargo("program", "check")
    }
}
