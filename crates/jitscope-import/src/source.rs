//! The inputs on the command line.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jitscope_recording::{LogFile, Recording};

pub(crate) const STANDARD_INPUT: &str = "-";

/// One input.
#[allow(clippy::large_enum_variant, reason = "there is one for each argument")]
pub enum Source {
    /// A folder that `jitscope run` or a VM wrote.
    Recording(Recording),
    /// One file of any format, or standard input.
    Log(LogFile),
}

impl Source {
    /// Opens each path, or the newest recording if there are none.
    pub fn all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        if paths.is_empty() {
            return Ok(vec![Self::Recording(Recording::newest(&std::env::current_dir()?)?)]);
        }
        let open = |path: &PathBuf| match path.is_dir() {
            true => Ok(Self::Recording(Recording::open(path)?)),
            false => Ok(Self::Log(LogFile::at(path))),
        };
        paths.iter().map(open).collect()
    }

    pub(crate) fn logs(&self) -> &[LogFile] {
        match self {
            Self::Recording(recording) => &recording.logs,
            Self::Log(log) => std::slice::from_ref(log),
        }
    }

    /// Its logs, samples, traces and types.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let traces = self.recording().into_iter().flat_map(|recording| &recording.traces);
        let logs = self.logs().iter().flat_map(|log| log.samples.iter().chain([&log.path]));
        let types = self.recording().and_then(|recording| recording.types_file.as_ref());
        logs.chain(traces.map(|trace| &trace.path)).chain(types)
    }

    /// The recording, if it is one.
    pub fn recording(&self) -> Option<&Recording> {
        if let Self::Recording(recording) = self { Some(recording) } else { None }
    }

    /// The command that was recorded, or else the path.
    pub fn title(&self) -> String {
        match self {
            Self::Recording(recording) if recording.manifest.command.is_empty() => {
                name_of(&recording.folder)
            }
            Self::Recording(recording) => recording.manifest.command.join(" "),
            Self::Log(log) => name_of(&log.path),
        }
    }
}

/// What a message calls an input file.
pub fn name_of(path: &Path) -> String {
    if path == Path::new(STANDARD_INPUT) {
        "standard input".into()
    } else {
        path.display().to_string()
    }
}
