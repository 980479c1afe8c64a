//! A checkout with the real pin and overlay, whose address is on the loopback interface.

pub use clbind_testkit::{Ran, assert_mentions, edited, need, root, run};
pub use std::fs;

use crate::server::serve;
use clbind_testkit::{Need, copy_folder, pinned_registry, snapshot, write_files};
use std::{collections::BTreeMap, path::PathBuf, process::Command};
use tempfile::TempDir;

/// A temporary checkout in which a test runs a task.
pub struct Checkout {
    folder: TempDir,
    /// The pinned cl.xml.
    pub xml: String,
}

impl Checkout {
    /// It selects one extension, and has no cl.xml and no output yet.
    pub fn bare() -> Need<Self> {
        let checkout = Self {
            folder: tempfile::tempdir().unwrap(),
            xml: fs::read_to_string(pinned_registry()?).unwrap(),
        };
        copy_folder(&root().join("registry/overlay"), &checkout.path("registry/overlay"));
        checkout.write(
            "xtask/selection.toml",
            "extensions = ['khr_semaphore']\npackage.name = 'clbind'",
        );
        checkout.set_server(&serve("500 Unexpected", "", 0));
        Ok(checkout)
    }

    /// With cl.xml in the cache, and generated.
    pub fn new() -> Need<Self> {
        let checkout = Self::bare()?;
        checkout.write("registry/cl.xml", &checkout.xml);
        checkout.xtask("regen").succeeded();
        Ok(checkout)
    }

    pub fn set_server(&self, address: &str) {
        let pin = fs::read_to_string(root().join("registry/pin.toml")).unwrap();
        let release = pin
            .lines()
            .filter(|line| ["tag", "commit", "sha256"].iter().any(|key| line.starts_with(key)));
        let repository = self.path("upstream");
        let places = format!(
            "repository = {repository:?}\naddress = '{address}/{{commit}}/cl.xml'\nmirrors = ['mirror']\n"
        );
        let release = release.collect::<Vec<_>>().join("\n");
        self.write("registry/pin.toml", &format!("{release}\n{places}"));
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn write(&self, path: &str, text: &str) {
        write_files(self.folder.path(), &[(path, text)]);
    }

    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        snapshot(self.folder.path())
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
        xtask.args(arguments.split(' ')).arg("--root").arg(self.folder.path());
        xtask.env_remove("CL_XML").env_remove("CARGO_NET_OFFLINE").env("no_proxy", "*");
        xtask
    }

    pub fn xtask(&self, arguments: &str) -> Ran {
        run(&mut self.command(arguments))
    }

    /// Checks that a task fails with this message and changes no file.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, message: &[&str]) -> Ran {
        let before = self.files();
        let ran = self.xtask(arguments).failed_with(message);
        assert!(self.files() == before, "files changed");
        ran
    }
}
