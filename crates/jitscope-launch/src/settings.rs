//! How the processes of a run are to record.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde::{Deserialize, Serialize};

use crate::assets::Assets;
use crate::notes::Notes;
use crate::types::TypeSettings;

/// Names the session's folder, for the preload.
pub const SESSION_VARIABLE: &str = "JITSCOPE_SESSION";
pub const SETTINGS_FILE: &str = "session.json";

/// Read by the shim and by the preload.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub recording: PathBuf,
    pub notes: Notes,
    pub shim: PathBuf,
    pub assets: Assets,
    pub deep: bool,
    pub interval_micros: u32,
    /// When sampling starts and stops on the monotonic clock, in nanoseconds. Either may be empty.
    pub window: [String; 2],
    pub log: bool,
    pub sample: bool,
    /// By their names in `JITSCOPE_LISTEN`.
    pub listeners: Vec<String>,
    pub trace_categories: Vec<String>,
    pub types: Option<TypeSettings>,
}

impl Settings {
    pub fn serves_gdb(&self) -> bool {
        self.listeners.iter().any(|name| name == "gdb")
    }

    /// Where V8 prints each deopt, as well as logging it.
    pub fn deopt_prints(&self) -> PathBuf {
        self.assets.folder.join("deopts.txt")
    }

    pub fn read(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(SETTINGS_FILE)).ok()?).ok()
    }

    /// Makes any Node below `command` load the preload, even one that gets past the shim.
    pub fn offer_preload(&self, folder: &Path, command: &mut Command) {
        let options = self.users_node_options();
        let separator = if options.is_empty() { "" } else { " " };
        command.env("NODE_OPTIONS", format!("{}{separator}{options}", self.preload_option()));
        command.env(SESSION_VARIABLE, folder);
    }

    pub fn users_node_options(&self) -> String {
        let options = env::var_os("NODE_OPTIONS").unwrap_or_default();
        options.to_string_lossy().replace(&self.preload_option(), "").trim().into()
    }

    fn preload_option(&self) -> String {
        let path = self.assets.preload.to_string_lossy();
        format!("--require=\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\""))
    }
}
