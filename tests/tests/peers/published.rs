//! The published crates, and projects that use them with or without the stand-ins.

use clbind_testkit::{Need, checked_in, installed, loading_stand_in, manifest, root, run};
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::{Mutex, PoisonError},
};

/// An older series is named with `@`, as its profile is.
const CRATES: [(&str, &str); 16] = [
    ("opencl-sys", "0.6.5"),
    ("opencl-sys@0.5", "0.5.0"),
    ("opencl-sys@0.4", "0.4.0"),
    ("opencl-sys@0.2", "0.2.9"),
    ("cl3", "0.13.2"),
    ("cl3@0.12", "0.12.0"),
    ("cl3@0.11", "0.11.0"),
    ("cl3@0.9", "0.9.5"),
    ("opencl3", "0.12.4"),
    ("opencl3@0.11", "0.11.0"),
    ("opencl3@0.10", "0.10.0"),
    ("opencl3@0.9", "0.9.5"),
    ("rust-gpu-tools", "0.7.2"),
    ("cl-sys", "0.4.3"),
    ("ocl-core", "0.11.5"),
    ("ocl", "0.19.7"),
];

/// The `-sys` crate that a project is built with: the published one, or a stand-in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Original,
    /// The checked-in one.
    StandIn,
    /// One that is generated with `--loader`.
    Loading,
}

/// The name of a crate without its series.
pub fn package(name: &str) -> &str {
    name.split('@').next().unwrap()
}

pub fn program(name: &str) -> String {
    fs::read_to_string(root().join("tests/tests/peers/programs").join(name)).unwrap()
}

/// The folder in which cargo has unpacked a crate.
pub fn source(name: &str) -> Need<PathBuf> {
    static FETCHED: Mutex<BTreeMap<String, Need<PathBuf>>> = Mutex::new(BTreeMap::new());
    let mut fetched = FETCHED.lock().unwrap_or_else(PoisonError::into_inner);
    fetched.entry(name.to_owned()).or_insert_with(|| fetch(name)).clone()
}

/// Each crate has a project of its own, since two series of opencl-sys cannot be in one.
fn fetch(name: &str) -> Need<PathBuf> {
    let manifest = manifest("published", &dependency(name, &[]));
    let files = [("Cargo.toml", &*manifest), ("src/lib.rs", "")];
    let project = Project::new(&format!("published-{name}"), Side::Original, "", &files)?;
    let ran = run(project.cargo().args(["metadata", "--format-version=1"]));
    if !ran.success {
        return Err(format!("cargo cannot fetch {name}: {}", ran.stderr));
    }
    let metadata: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let found = packages.find(|found| found["name"] == package(name)).unwrap();
    Ok(Path::new(found["manifest_path"].as_str().unwrap()).parent().unwrap().to_owned())
}

/// A line of a manifest.
pub fn dependency(name: &str, features: &[&str]) -> String {
    let (_, version) = CRATES.iter().find(|(known, _)| *known == name).unwrap();
    let name = package(name);
    format!(
        "{name} = {{ version = \"={version}\", default-features = false, features = {features:?} }}\n"
    )
}

pub fn features(name: &str) -> Need<Vec<String>> {
    let lines = xtask::interface::list(&|path| match path {
        "Cargo.toml" => fs::read_to_string(source(name).ok()?.join(path)).ok(),
        _ => Some(String::new()),
    });
    let lines = lines.map_err(|_| source(name).err().unwrap_or_default())?;
    Ok(lines.iter().filter_map(|line| line.strip_suffix(": feature")).map(str::to_owned).collect())
}

/// A package on the published crates. It stays in the target folder, so that a second run builds only what has changed.
pub struct Project {
    pub folder: PathBuf,
}

impl Project {
    /// The one line that switches to the stand-in for `sys` is all that the two sides differ in.
    pub fn new(name: &str, side: Side, sys: &str, files: &[(&str, &str)]) -> Need<Self> {
        let folder = root().join("target/peers").join(format!("{name}-{side:?}"));
        let patch = match side {
            Side::Original => None,
            Side::StandIn => Some(checked_in(sys)),
            Side::Loading => Some(loading_stand_in(sys)?),
        };
        for (path, text) in files {
            let text = match (*path, &patch) {
                ("Cargo.toml", Some(patch)) => {
                    format!(
                        "{text}\n[patch.crates-io]\n{} = {{ path = {patch:?} }}\n",
                        package(sys)
                    )
                }
                _ => (*text).to_owned(),
            };
            let path = folder.join(path);
            if fs::read_to_string(&path).ok().as_ref() != Some(&text) {
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, text).unwrap();
            }
        }
        Ok(Self { folder })
    }

    /// A program whose source is `main`.
    pub fn program(
        name: &str,
        side: Side,
        sys: &str,
        dependencies: &str,
        main: &str,
    ) -> Need<Self> {
        source(sys)?;
        let title = format!("{name}-{side:?}").to_lowercase().replace(['@', '.'], "-");
        let manifest = manifest(&title, dependencies);
        Self::new(name, side, sys, &[("Cargo.toml", &manifest), ("src/main.rs", main)])
    }

    pub fn cargo(&self) -> Command {
        let mut cargo = clbind_testkit::cargo(&self.folder);
        cargo.env("CARGO_TARGET_DIR", root().join("target/peers/target")).env("RUSTFLAGS", "");
        cargo.envs(installed("lib").map(|folder| ("LIBRARY_PATH", folder)));
        cargo
    }

    /// Builds it, and returns its one program.
    #[track_caller]
    pub fn build(&self) -> PathBuf {
        executables(self.cargo().arg("build")).remove(0)
    }

    /// Whether the last build took `sys` from a path. Cargo only warns of a patch that it does not use.
    pub fn is_patched(&self, sys: &str) -> bool {
        let lock = fs::read_to_string(self.folder.join("Cargo.lock")).unwrap();
        let entry = lock
            .split("[[package]]")
            .find(|entry| entry.starts_with(&format!("\nname = \"{}\"\n", package(sys))));
        !entry.unwrap().contains("source = ")
    }
}

/// Runs a cargo command that builds, and returns the programs.
#[track_caller]
pub fn executables(cargo: &mut Command) -> Vec<PathBuf> {
    let ran = run(cargo.arg("--message-format=json-render-diagnostics"));
    assert!(ran.success, "{}: {}", cargo.get_current_dir().unwrap().display(), ran.stderr);
    let messages = clbind_tests::json_lines(&ran.stdout).into_iter();
    messages.filter_map(|message| Some(message["executable"].as_str()?.into())).collect()
}

/// A program that sees the pinned ICD loader, and the drivers in the folder or the file `vendors`.
pub fn with_drivers(program: &Path, vendors: &Path) -> Need<Command> {
    let mut command = Command::new(program);
    command.env("LD_LIBRARY_PATH", installed("lib")?).env("OCL_ICD_VENDORS", vendors);
    Ok(command)
}
