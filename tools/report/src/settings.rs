//! What the command tells a layer. It travels as JSON in a variable, so that a program's children get it too.

use crate::remote_flag::RemoteFlag;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{env, path::PathBuf};

/// The variable that names the layers for a loader.
pub const LAYERS: &str = "OPENCL_LAYERS";

#[derive(Serialize, Deserialize)]
pub struct Settings<T> {
    /// Where the layers of one run leave what the command reads.
    pub folder: PathBuf,
    /// When the run began, by `process::now`.
    pub start: u64,
    /// The value of [`LAYERS`].
    pub layers: String,
    /// It is set once any process has loaded the layer.
    pub loaded: RemoteFlag,
    pub tool: T,
}

pub trait ToolSettings: Serialize + DeserializeOwned {
    const NAME: &str;
}

#[derive(Default, Serialize, Deserialize)]
pub struct TraceSettings {
    pub output: Option<PathBuf>,
    pub patterns: Vec<String>,
    pub only_failures: bool,
    pub is_brief: bool,
    pub is_uncut: bool,
    pub is_json: bool,
    pub programs: Option<PathBuf>,
}

impl ToolSettings for TraceSettings {
    const NAME: &str = "trace";
}

#[derive(Serialize, Deserialize)]
pub struct ProfileSettings;

impl ToolSettings for ProfileSettings {
    const NAME: &str = "profile";
}

#[derive(Default, Serialize, Deserialize)]
pub struct CheckSettings {
    pub output: Option<PathBuf>,
    pub allowed: Vec<String>,
    pub is_json: bool,
    /// It is set once any process has found an error.
    pub error: Option<RemoteFlag>,
}

impl ToolSettings for CheckSettings {
    const NAME: &str = "check";
}

impl<T: ToolSettings> Settings<T> {
    pub fn variable() -> String {
        format!("CLBIND_{}_SETTINGS", T::NAME.to_uppercase())
    }

    /// For a layer that is starting. There are none if the command has not started the program.
    pub fn from_environment() -> Option<Self> {
        let settings: Self = serde_json::from_str(&env::var(Self::variable()).ok()?).ok()?;
        settings.loaded.set();
        settings.restore_layers();
        Some(settings)
    }

    /// ocl-icd cuts the variable at each `:` in place, so the program's children would get only the first layer.
    fn restore_layers(&self) {
        let is_cut =
            |now: String| self.layers.strip_prefix(&now).is_some_and(|rest| rest.starts_with(':'));
        if env::var(LAYERS).is_ok_and(is_cut) {
            // SAFETY: the variable is there, so the C library only replaces one pointer, and keeps the old text.
            unsafe { env::set_var(LAYERS, &self.layers) };
        }
    }
}
