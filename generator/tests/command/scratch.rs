//! A folder in which to run the generator and to build what it writes.

pub use clbind_testkit::{
    Ran, assert_mentions, edited, need, pinned_registry, registry, root, run, snapshot,
};

use clbind_gen::{Input, Selection, registry::Source};
use clbind_testkit::{Need, cargo, manifest, write_files};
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
        Ok(Self::with_registry(&pinned_registry()?))
    }

    /// It starts with the release `tag` of the registry as `cl.xml`.
    pub fn of_release(tag: &str) -> Need<Self> {
        Ok(Self::with_registry(&registry(tag)?))
    }

    /// It starts with a registry of a few lines as `cl.xml`.
    pub fn small() -> Self {
        Self::with_registry(&root().join("generator/tests/command/sample.xml"))
    }

    pub fn with_registry(registry: &Path) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        fs::copy(registry, scratch.path("original.xml")).unwrap();
        scratch.write("cl.xml", &scratch.read("original.xml"));
        scratch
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

    /// Writes the manifest of the package `name`, in `folder`.
    pub fn write_manifest(&self, folder: &str, name: &str, dependencies: &str) {
        self.write(&format!("{folder}/Cargo.toml"), &manifest(name, dependencies));
    }

    /// Writes the two files that [`ACME`] names: the registry that [`acme`] gives, and an overlay.
    pub fn write_acme(&self, types: &str, commands: &[&str], overlay: &str) {
        self.write("acme.xml", &acme(types, commands));
        self.write("acme.toml", overlay);
    }

    /// `cl.xml`, for the calls of the library.
    pub fn input(&self) -> Input {
        Input::load(Source::read(self.path("cl.xml")).unwrap(), &Selection::default()).unwrap()
    }

    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        snapshot(&self.path(folder))
    }

    /// Makes `cl.xml` the original with one edit, and returns the line of the edit as `cl.xml:N`.
    pub fn edit_registry(&self, old: &str, new: &str) -> String {
        let original = self.read("original.xml");
        self.write("cl.xml", &edited(&original, old, new));
        format!("cl.xml:{}:", line_of(&original, old))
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

    /// What a run that must succeed prints, as JSON.
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(arguments).succeeded().stdout).unwrap()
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
        self.write_manifest("program", "program", &dependency);
        let main = format!("#![allow(dead_code)]\n{source}\nfn main() {{}}");
        self.write("program/src/main.rs", &main);
        self.cargo("program", "check")
    }
}

/// The line of `text` in which `part` first starts, counted from 1.
pub fn line_of(text: &str, part: &str) -> usize {
    1 + text[..text.find(part).unwrap()].matches('\n').count()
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

/// A registry with only the extension `name`, which has these requirements.
pub fn extension_with(name: &str, required: &str) -> String {
    let extension = format!("<extension name='{name}'><require>{required}</require></extension>");
    format!("<registry><extensions>{extension}</extensions></registry>")
}

/// The code blocks of one section of a page in `docs`.
pub fn code_blocks(page: &str, heading: &str) -> Vec<String> {
    let page = fs::read_to_string(root().join("docs").join(page)).unwrap().replace("\r\n", "\n");
    let section = page.split_once(heading).unwrap().1.split("\n## ").next().unwrap();
    let blocks = section.split("```").skip(1).step_by(2);
    blocks.map(|block| block.split_once('\n').unwrap().1.to_owned()).collect()
}

pub const ACME: &str =
    "--extra-registry acme.xml --overlay acme.toml --extension acme_x --out acme";

pub const BYTEMUCK: &str = r#"bytemuck = { version = "1", features = ["min_const_generics"] }"#;
