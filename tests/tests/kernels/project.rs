//! A package with typed kernels.

use clbind_testkit::{
    Need, Ran, built, cargo, clbind_dependency, installed, package, run, write_files,
};
use clbind_tests::drivers::devices;
use std::{fs, path::PathBuf, process::Command};
use tempfile::TempDir;

const FEATURES: [&str; 4] = ["cache", "half", "khr_command_buffer", "intel_unified_shared_memory"];

/// A temporary Cargo package in which a test generates typed kernels and builds a program on them.
pub struct Project {
    folder: TempDir,
    libclang: PathBuf,
}

impl Project {
    /// `name` is that of its program, which stays in target/scratch/debug.
    pub fn new(name: &str) -> Need<Self> {
        let libclang = installed("clang/lib")?;
        let files = [("src/each.rs", include_str!("programs/each.rs"))];
        Ok(Self { folder: package(name, &clbind_dependency(&FEATURES), &files), libclang })
    }

    pub fn write(&self, path: &str, text: &str) {
        write_files(self.folder.path(), &[(path, text)]);
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    /// Runs `clbind-gen kernels` in its folder.
    pub fn kernels(&self, arguments: &[&str]) -> Ran {
        let mut command = Command::new(built("clbind-gen"));
        command.current_dir(&self.folder).env("LIBCLANG_PATH", &self.libclang);
        run(command.arg("kernels").args(arguments))
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Writes `source` to a file, and generates `module` from that. The file is removed, since no program needs it.
    pub fn generate(&self, module: &str, source: &str, options: &[&str]) -> Ran {
        let (file, out) = (format!("{module}.cl"), format!("src/{module}.rs"));
        self.write(&file, source);
        let ran = self.kernels(&[&[&file, "--out", &out], options].concat());
        fs::remove_file(self.path(&file)).unwrap();
        ran
    }

    pub fn cargo(&self, arguments: &str, main: &str) -> Ran {
        self.write("src/main.rs", main);
        run(cargo(self.folder.path()).args(arguments.split(' ')))
    }

    /// Runs a program that uses `each::device`, and returns what it printed.
    pub fn on_each_device(&self, main: &str) -> Need<String> {
        let (devices, printed) = (devices()?.len(), self.cargo("run", main).succeeded().stdout);
        assert_eq!(printed.matches("passed on ").count(), devices, "{printed}");
        Ok(printed)
    }
}
