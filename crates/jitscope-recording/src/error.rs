use std::io;
use std::path::{Path, PathBuf};

use crate::{DEFAULT_FOLDER, FORMAT_VERSION, MANIFEST_FILE};

/// Why a recording cannot be made or opened.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum RecordingError {
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("{} is damaged: {source}", path.display())]
    Damaged { path: PathBuf, source: serde_json::Error },
    #[error("{} is a folder, but not a recording: it has no {MANIFEST_FILE}", .0.display())]
    NoManifest(PathBuf),
    #[error(
        "{} has format version {version}, and this jitscope reads up to {FORMAT_VERSION}: upgrade jitscope",
        folder.display()
    )]
    TooNew { folder: PathBuf, version: u32 },
    #[error(
        "no recording in {DEFAULT_FOLDER}/: make one with `jitscope run -- node app.js`, or name a log"
    )]
    NoneFound,
    /// The library's own message, which names the file.
    #[error(transparent)]
    Write(#[from] io::Error),
}

impl RecordingError {
    pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}
