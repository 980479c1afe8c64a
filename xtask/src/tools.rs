//! Installs drivers and tools from conda-forge into `.tools/`, where the tests look for them.

use crate::{
    console::complain,
    project::{Project, Result, output},
};
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

/// A conda environment: its folder and its packages.
pub struct Tool(pub &'static str, pub &'static [&'static str]);

pub const POCL: Tool = Tool(
    "pocl",
    &[
        "pocl-cpu=7.1",
        "ocl-icd=2.3.4",
        "opencl-headers=2025.06.13",
        "clhpp=2.0.16",
        "clinfo=3.0.21.02.21",
    ],
);
/// Intel's CPU driver. It has an environment of its own, because it needs another version of hwloc than PoCL.
pub const INTEL: Tool = Tool("intel", &["intel-opencl-rt=2026.2.0"]);
pub const CLANG: Tool = Tool("clang", &["clang-19=19.1.7", "libclang=19.1.7"]);
pub const PYTHON: Tool = Tool("python", &["python=3.12", "pip", "ruff=0.16.9", "mypy=1.20.0"]);
/// Packages whose OpenCL C files are the input of tests. Nothing in them is run.
pub const REAL_KERNELS: [Tool; 2] = [
    Tool("pyfai", &["pyfai-base=2026.9.0", "--no-deps"]),
    Tool("silx", &["silx-base=3.1.2", "--no-deps"]),
];
pub const OLDEST_RUST: Tool = Tool(
    "rust",
    &[
        "rust=1.85",
        "rust-std-x86_64-pc-windows-msvc=1.85",
        "rust-std-aarch64-apple-darwin=1.85",
        "rust-std-i686-linux-android=1.85",
        "rust-std-armv7-linux-androideabi=1.85",
    ],
);

pub fn folder(project: &Project) -> PathBuf {
    project.root.join(".tools")
}

impl Tool {
    pub fn prefix(&self, project: &Project) -> PathBuf {
        folder(project).join(self.0)
    }

    /// Installs the tool unless it is there. A failure is only a warning, and the tests then use the system's copy.
    pub fn provide(&self, project: &Project) {
        if let Err(cause) = self.install(project) {
            complain!(
                "warning: {} is not installed, so the system's is used if there is one: {cause}",
                self.1[0]
            );
        }
    }

    pub fn install(&self, project: &Project) -> Result<()> {
        let prefix = self.prefix(project);
        // An environment has its own path written into it, so a moved one is out of date too.
        let stamp = prefix.join("installed.txt");
        let contents = format!("{}\n{}\n", prefix.display(), self.1.join("\n"));
        if fs::read_to_string(&stamp).is_ok_and(|installed| installed == contents) {
            return Ok(());
        }
        let is_there = |program: &&str| output(Command::new(program).arg("--version")).is_ok();
        let installer = ["micromamba", "mamba", "conda"]
            .into_iter()
            .find(is_there)
            .ok_or("there is no micromamba, mamba or conda")?;
        complain!("Installing {} with {installer}", self.1.join(" "));
        if prefix.exists() {
            fs::remove_dir_all(&prefix)?;
        }
        let mut create = Command::new(installer);
        create.args(["create", "--yes", "--override-channels", "--channel", "conda-forge"]);
        create.arg("--prefix").arg(&prefix).args(self.1);
        if let Err(error) = output(create.args(project.search.offline.then_some("--offline"))) {
            // Remove it, or the next run would take the half-installed environment for a whole one.
            _ = fs::remove_dir_all(&prefix);
            return Err(error);
        }
        Ok(fs::write(stamp, contents)?)
    }
}

/// Installs the drivers, and gives a cargo command that uses them and no others. Without them it is left to the
/// system's OpenCL.
pub fn cargo_on_drivers(project: &Project) -> Result<Command> {
    POCL.provide(project);
    INTEL.provide(project);
    let mut cargo = project.cargo();
    let loader = POCL.prefix(project).join("lib/libOpenCL.so.1");
    if !loader.exists() {
        return Ok(cargo);
    }
    // A folder of its own, so that conda's other libraries do not displace the system's.
    let (libraries, vendors) = (folder(project).join("lib"), folder(project).join("vendors"));
    fs::create_dir_all(&libraries)?;
    fs::create_dir_all(&vendors)?;
    for name in ["libOpenCL.so.1", "libOpenCL.so"] {
        copy_if_different(&loader, &libraries.join(name))?;
    }
    for entry in [POCL, INTEL]
        .iter()
        .flat_map(|tool| fs::read_dir(tool.prefix(project).join("etc/OpenCL/vendors")))
        .flatten()
    {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "icd") {
            copy_if_different(&entry.path(), &vendors.join(entry.file_name()))?;
        }
    }
    for variable in ["LD_LIBRARY_PATH", "LIBRARY_PATH"] {
        let before = env::var_os(variable).unwrap_or_default();
        let others = env::split_paths(&before).filter(|path| !path.as_os_str().is_empty());
        cargo.env(variable, env::join_paths([libraries.clone()].into_iter().chain(others))?);
    }
    cargo.env("OCL_ICD_VENDORS", vendors);
    Ok(cargo)
}

/// Copies a file unless it is already the same, since rewriting a library would crash a program that has it loaded.
fn copy_if_different(from: &Path, to: &Path) -> Result<()> {
    let bytes = fs::read(from)?;
    if fs::read(to).ok().as_ref() != Some(&bytes) {
        fs::write(to, bytes)?;
    }
    Ok(())
}
