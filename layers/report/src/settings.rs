//! What the command tells a layer. It travels as JSON in a variable, so that a program's children get it too.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{env, fs::File, path::PathBuf};

#[derive(Serialize, Deserialize)]
pub struct Settings<T> {
    /// Where the layers of one run leave what the command reads.
    pub folder: PathBuf,
    /// When the run began, by `process::now`.
    pub start: u64,
    pub tool: T,
}

pub trait Tool: Serialize + DeserializeOwned {
    const NAME: &str;
}

#[derive(Default, Serialize, Deserialize)]
pub struct Trace {
    pub output: Option<PathBuf>,
    pub patterns: Vec<String>,
    pub only_failures: bool,
    pub is_brief: bool,
    pub is_uncut: bool,
    pub is_json: bool,
    pub programs: Option<PathBuf>,
}

impl Tool for Trace {
    const NAME: &str = "trace";
}

#[derive(Serialize, Deserialize)]
pub struct Profile;

impl Tool for Profile {
    const NAME: &str = "profile";
}

#[derive(Default, Serialize, Deserialize)]
pub struct Check {
    pub output: Option<PathBuf>,
    pub allowed: Vec<String>,
    pub is_json: bool,
}

impl Tool for Check {
    const NAME: &str = "check";
}

impl Settings<Check> {
    /// The file that is there once any process has found an error.
    pub fn error_mark(&self) -> PathBuf {
        self.folder.join("error")
    }
}

impl<T: Tool> Settings<T> {
    pub fn variable() -> String {
        format!("CLBIND_{}_SETTINGS", T::NAME.to_uppercase())
    }

    /// For a layer that is starting. There are none if the command has not started the program.
    pub fn take_up() -> Option<Self> {
        let settings: Self = serde_json::from_str(&env::var(Self::variable()).ok()?).ok()?;
        _ = File::create(settings.mark());
        Some(settings)
    }

    pub fn were_taken_up(&self) -> bool {
        self.mark().exists()
    }

    fn mark(&self) -> PathBuf {
        self.folder.join("loaded")
    }
}
