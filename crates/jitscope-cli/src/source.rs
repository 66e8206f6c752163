//! The inputs on the command line.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jitscope_recording::{LogFile, Recording, SourceMapFiles};

pub const STANDARD_INPUT: &str = "-";

/// One input.
#[allow(clippy::large_enum_variant, reason = "there is one for each argument")]
pub enum Source {
    Recording(Recording),
    Log(LogFile),
}

impl Source {
    /// With no paths, the newest recording.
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

    pub fn logs(&self) -> &[LogFile] {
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

    pub fn recording(&self) -> Option<&Recording> {
        if let Self::Recording(recording) = self { Some(recording) } else { None }
    }

    pub fn source_maps(&self) -> Result<SourceMapFiles> {
        Ok(self
            .recording()
            .map(|it| SourceMapFiles::saved_in(&it.folder))
            .transpose()?
            .unwrap_or_default())
    }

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

pub fn name_of(path: &Path) -> String {
    if path == Path::new(STANDARD_INPUT) {
        "standard input".into()
    } else {
        path.display().to_string()
    }
}
