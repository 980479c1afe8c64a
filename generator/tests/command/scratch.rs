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

/// A temporary folder with a `cl.xml`, in which a test runs the generator.
pub struct Scratch(TempDir);

impl Scratch {
    /// It starts with the pinned registry as `cl.xml`.
    pub fn new() -> Need<Self> {
        Self::with_registry(&pinned_registry()?)
    }

    /// It starts with a registry of a few lines as `cl.xml`.
    pub fn small() -> Self {
        Self::with_registry(&root().join("generator/tests/command/sample.xml")).unwrap()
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

/// A registry with these declarations, all of which the extension `cl_acme_x` requires.
pub fn acme(types: &str, commands: &[&str]) -> String {
    let mut requires = String::new();
    for rest in types.split("<type name='").skip(1) {
        requires += &format!("<type name='{}'/>", rest.split('\'').next().unwrap());
    }
    let mut declarations = String::new();
    for prototype in commands {
        let (head, params) = prototype.split_once('(').unwrap();
        let (result, name) = head.rsplit_once(' ').unwrap();
        let params = params.strip_suffix(')').unwrap();
        declarations += &format!(
            "<command><proto>{result} <name>{name}</name></proto><param>{params}</param></command>\n"
        );
        requires += &format!("<command name='{name}'/>");
    }
    format!(
        "<registry><types>{types}</types><commands>{declarations}</commands>
        <extensions><extension name='cl_acme_x'><require>{requires}</require></extension></extensions></registry>"
    )
}

pub const ACME: &str =
    "--extra-registry acme.xml --overlay acme.toml --extension acme_x --out acme";

pub const BYTEMUCK: &str = r#"bytemuck = { version = "1", features = ["min_const_generics"] }"#;
