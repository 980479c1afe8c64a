//! The published crates, and projects that use them with or without the stand-ins.

use clbind_testkit::{Need, Ran, installed, manifest, root, run, stand_in};
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

const CRATES: [(&str, &str); 6] = [
    ("opencl-sys", "0.6.5"),
    ("cl3", "0.13.2"),
    ("opencl3", "0.12.4"),
    ("cl-sys", "0.4.3"),
    ("ocl-core", "0.11.5"),
    ("ocl", "0.19.7"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Original,
    StandIn,
}

/// The folder in which cargo has unpacked a crate.
pub fn source(name: &str) -> Need<PathBuf> {
    static FOLDERS: LazyLock<Need<BTreeMap<String, PathBuf>>> = LazyLock::new(|| {
        let dependencies: String = CRATES.iter().map(|(name, _)| dependency(name, &[])).collect();
        let project = Project::new(
            "published",
            Side::Original,
            "",
            &[("Cargo.toml", &manifest("published", &dependencies)), ("src/lib.rs", "")],
        )?;
        let ran = run(project.cargo().args(["metadata", "--format-version=1"]));
        if !ran.success {
            return Err(format!("cargo cannot fetch the peers: {}", ran.stderr));
        }
        let metadata: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
        let packages = metadata["packages"].as_array().unwrap().iter();
        let folder = |package: &serde_json::Value| {
            Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap().to_owned()
        };
        Ok(packages
            .map(|package| (package["name"].as_str().unwrap().to_owned(), folder(package)))
            .collect())
    });
    Ok(FOLDERS.clone()?[name].clone())
}

/// A line of a manifest.
pub fn dependency(name: &str, features: &[&str]) -> String {
    let (_, version) = CRATES.iter().find(|(known, _)| *known == name).unwrap();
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

/// It stays in the target folder, so that a second run builds only what has changed.
pub struct Project {
    pub folder: PathBuf,
}

impl Project {
    /// The one line that switches to the stand-in for `sys` is all that the two sides differ in.
    pub fn new(name: &str, side: Side, sys: &str, files: &[(&str, &str)]) -> Need<Self> {
        let folder = root().join("target/peers").join(format!("{name}-{side:?}"));
        for (path, text) in files {
            let text = match (*path, side) {
                ("Cargo.toml", Side::StandIn) => format!(
                    "{text}\n[patch.crates-io]\n{sys} = {{ path = {:?} }}\n",
                    stand_in(sys)?
                ),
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
        let manifest = manifest(&format!("{name}-{side:?}").to_lowercase(), dependencies);
        Self::new(name, side, sys, &[("Cargo.toml", &manifest), ("src/main.rs", main)])
    }

    pub fn cargo(&self) -> Command {
        let mut cargo = clbind_testkit::cargo(&self.folder);
        cargo.env("CARGO_TARGET_DIR", root().join("target/peers/target")).env("RUSTFLAGS", "");
        cargo.envs(installed("lib").map(|folder| ("LIBRARY_PATH", folder)));
        cargo
    }

    /// Builds with these arguments, and returns the programs.
    pub fn build(&self, arguments: &[&str]) -> Result<Vec<PathBuf>, Ran> {
        let ran = run(self.cargo().args(arguments).arg("--message-format=json-render-diagnostics"));
        if !ran.success {
            return Err(Ran { stdout: String::new(), ..ran });
        }
        let messages =
            ran.stdout.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        Ok(messages.filter_map(|message| Some(message["executable"].as_str()?.into())).collect())
    }

    #[track_caller]
    pub fn programs(&self, arguments: &[&str]) -> Vec<PathBuf> {
        self.build(arguments)
            .unwrap_or_else(|ran| panic!("{}: {}", self.folder.display(), ran.stderr))
    }

    /// Whether the last build took `sys` from a path. Cargo only warns of a patch that it does not use.
    pub fn is_patched(&self, sys: &str) -> bool {
        let lock = fs::read_to_string(self.folder.join("Cargo.lock")).unwrap();
        let entry = lock
            .split("[[package]]")
            .find(|entry| entry.starts_with(&format!("\nname = \"{sys}\"\n")));
        !entry.unwrap().contains("source = ")
    }
}

/// A program that sees the pinned ICD loader, and the drivers in the folder or the file `vendors`.
pub fn with_drivers(program: &Path, vendors: &Path) -> Need<Command> {
    let mut command = Command::new(program);
    command.env("LD_LIBRARY_PATH", installed("lib")?).env("OCL_ICD_VENDORS", vendors);
    Ok(command)
}
