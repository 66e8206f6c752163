use std::fs::File;
use std::io::{BufReader, Write};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{MANIFEST_FILE, RecordingError};

/// The version of the format that this release writes, and the highest that it reads.
pub const FORMAT_VERSION: u32 = 1;

/// What a recording says of itself. Only `format` is required.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Manifest {
    /// See [`FORMAT_VERSION`].
    pub format: u32,
    /// The program and version that wrote it.
    pub producer: String,
    /// The command that was run.
    pub command: Vec<String>,
    /// The folder that it ran in.
    pub cwd: Option<String>,
    /// When it started, in milliseconds since 1970.
    pub started_at: Option<u64>,
    /// The reading of `CLOCK_MONOTONIC` at that millisecond, in nanoseconds.
    pub started_at_monotonic: Option<u64>,
    /// The trace categories that were asked for.
    pub trace_categories: Vec<String>,
    /// How long it ran. Absent until it has ended.
    pub wall_millis: Option<u64>,
    /// When sampling was asked to start, in milliseconds from the start of the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_millis: Option<u64>,
    /// When it was asked to stop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to_millis: Option<u64>,
    /// The name of its folder, if jitscope chose that. Only such a recording is ever pruned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub automatic_name: Option<String>,
    /// How it ended.
    pub exit: Option<Exit>,
}

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Exit {
    /// With this exit status.
    Code(i32),
    /// By this signal.
    Signal(i32),
}

impl Manifest {
    pub(crate) fn is_unfinished(&self) -> bool {
        self.started_at.is_some() && self.exit.is_none()
    }

    pub(crate) fn read(folder: &Path) -> Result<Self, RecordingError> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }

        let path = folder.join(MANIFEST_FILE);
        if !path.exists() {
            return Err(RecordingError::NoManifest(folder.to_owned()));
        }
        // The version comes first, because a newer one may have changed any other field.
        match read_json::<Version>(&path)?.format {
            ..=FORMAT_VERSION => read_json(&path),
            version => Err(RecordingError::TooNew { folder: folder.to_owned(), version }),
        }
    }
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, RecordingError> {
    let text =
        File::open(path).and_then(jitscope_v8log::decode).map_err(RecordingError::at(path))?;
    serde_json::from_reader(BufReader::new(text))
        .map_err(|source| RecordingError::Damaged { path: path.to_owned(), source })
}

pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<(), RecordingError> {
    replace_file(path, serde_json::to_vec_pretty(value))
}

/// Replaces the file in one step, so that a full disk or a reader never finds half of it.
pub(crate) fn replace_file(
    path: &Path,
    json: serde_json::Result<Vec<u8>>,
) -> Result<(), RecordingError> {
    let draft = path.with_extension("tmp");
    let write = || {
        let mut text = json?;
        text.push(b'\n');
        File::create(&draft)?.write_all(&text)?;
        std::fs::rename(&draft, path)
    };
    write().map_err(|error| {
        let _ = std::fs::remove_file(&draft);
        RecordingError::at(path)(error)
    })
}
