//! The settings that the command `clbind` gives a layer. They are JSON in an environment variable, so that a program's
//! children get them too.

use crate::{findings::Report, remote_flag::RemoteFlag, rules::Rule, suppressions::Suppression};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{env, path::PathBuf};

/// The environment variable that tells an ICD loader which layers to load.
pub const LAYERS: &str = "OPENCL_LAYERS";

/// The settings that every layer gets, with those of its own tool in `tool`.
#[derive(Serialize, Deserialize)]
pub struct Settings<T> {
    /// A temporary folder in which the layer leaves files for the command.
    pub folder: PathBuf,
    /// When the run began, by `process::now`.
    pub start: u64,
    /// The value of [`LAYERS`].
    pub layers: String,
    /// The layer sets this when it is loaded, in any process.
    pub loaded: RemoteFlag,
    pub tool: T,
}

/// The settings of one tool.
pub trait ToolSettings: Serialize + DeserializeOwned {
    /// The tool's name, from which the names of its library and its environment variable are made.
    const NAME: &str;
}

/// The tracer's settings, from the options of `clbind trace`.
#[derive(Default, Serialize, Deserialize)]
pub struct TraceSettings {
    pub output: Option<PathBuf>,
    /// Wildcard patterns for the commands to show. Empty means all.
    pub patterns: Vec<String>,
    pub only_failures: bool,
    pub is_brief: bool,
    pub is_uncut: bool,
    pub is_json: bool,
    /// The folder in which to save each program's source, options and build log.
    pub programs: Option<PathBuf>,
}

impl ToolSettings for TraceSettings {
    const NAME: &str = "trace";
}

/// The profiler's settings. It has none of its own.
#[derive(Serialize, Deserialize)]
pub struct ProfileSettings;

impl ToolSettings for ProfileSettings {
    const NAME: &str = "profile";
}

/// The checker's settings, from the options of `clbind check`.
#[derive(Default, Serialize, Deserialize)]
pub struct CheckSettings {
    pub output: Option<PathBuf>,
    /// The names of the rules that are silenced.
    pub allowed: Vec<String>,
    pub suppressions: Vec<Suppression>,
    pub is_json: bool,
    pub checks_kernels: bool,
    pub denies_warnings: bool,
    /// The checker sets this, in any process, for a finding that fails the run.
    pub failure: Option<RemoteFlag>,
}

impl CheckSettings {
    pub fn allows(&self, rule: Rule) -> bool {
        self.allowed.iter().any(|name| name == rule.name)
    }

    pub fn suppresses(&self, report: &Report<'_>) -> bool {
        self.suppressions.iter().any(|own| own.matches(report.rule.name, report.place()))
    }
}

impl ToolSettings for CheckSettings {
    const NAME: &str = "check";
}

impl<T: ToolSettings> Settings<T> {
    /// The name of the environment variable that holds the settings.
    pub fn variable() -> String {
        format!("CLBIND_{}_SETTINGS", T::NAME.to_uppercase())
    }

    /// Reads the settings for a layer that is starting, and tells the command that it has been loaded. None if the
    /// command did not start the program.
    pub fn from_environment() -> Option<Self> {
        let settings: Self = serde_json::from_str(&env::var(Self::variable()).ok()?).ok()?;
        settings.loaded.set();
        settings.restore_layers();
        Some(settings)
    }

    /// Repairs `OPENCL_LAYERS`. ocl-icd cuts it at each `:` in place, so the program's children would get only the
    /// first layer.
    fn restore_layers(&self) {
        let is_cut =
            |now: String| self.layers.strip_prefix(&now).is_some_and(|rest| rest.starts_with(':'));
        if env::var(LAYERS).is_ok_and(is_cut) {
            // SAFETY: the variable is there, so the C library only replaces one pointer, and keeps the old text.
            unsafe { env::set_var(LAYERS, &self.layers) };
        }
    }
}
