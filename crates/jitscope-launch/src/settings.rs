//! How the processes of a run are to record.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::assets::Assets;
use crate::hold::HoldPlace;
use crate::notes::Notes;
use crate::types::TypeSettings;

pub const SETTINGS_FILE: &str = "session.json";

/// Read by the shim and by the preload.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub recording: PathBuf,
    pub notes: Notes,
    /// This program, which serves as the shim.
    pub program: PathBuf,
    /// The folder that holds these settings.
    pub session: PathBuf,
    /// A folder for the run's temporary files.
    pub scratch: PathBuf,
    /// What programs other than Node get in their `NODE_OPTIONS`.
    pub stub_option: String,
    pub assets: Assets,
    pub deep: bool,
    pub interval_micros: u32,
    /// When sampling starts and stops on the monotonic clock, in nanoseconds. Either may be empty.
    pub window: [String; 2],
    /// As text, like the window.
    pub max_bytes: String,
    pub hold: HoldPlace,
    pub log: bool,
    /// Whether the addon writes a log in place of V8's.
    pub light: bool,
    pub sample: bool,
    pub follows_requests: bool,
    /// By their names in `JITSCOPE_LISTEN`.
    pub listeners: Vec<String>,
    pub trace_categories: Vec<String>,
    pub types: Option<TypeSettings>,
}

impl Settings {
    pub fn serves_gdb(&self) -> bool {
        self.listeners.iter().any(|name| name == "gdb")
    }

    pub fn read(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(SETTINGS_FILE)).ok()?).ok()
    }
}
