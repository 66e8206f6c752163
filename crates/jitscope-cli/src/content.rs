//! Opens an input file, and tells its kind by its first bytes.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use anyhow::{Result, anyhow};
use jitscope_recording::LogFile;

use crate::progress::Progress;
use crate::source::{STANDARD_INPUT, name_of};

/// Room for the line ends and indents before a trace's first event.
const SNIFFED_BYTES: u64 = 256;

/// A file's text, with any compression and byte order mark undone.
pub type Text = Box<dyn Read + Send>;

pub enum Content {
    Log(Text),
    Trace(Text),
    CpuProfile(Text),
}

impl Content {
    pub fn open(path: &Path, progress: &Progress) -> Result<Self> {
        Self::of_log(&LogFile::at(path), progress)
    }

    pub fn of_log(LogFile { path, lengths, .. }: &LogFile, progress: &Progress) -> Result<Self> {
        let open = || {
            let mut text = jitscope_v8log::decode(open_raw(path, progress)?.take(lengths[0]))?;
            let mut start = Vec::new();
            text.by_ref().take(SNIFFED_BYTES).read_to_end(&mut start)?;
            let kind = match &start {
                start if jitscope_cpuprofile::looks_like_a_profile(start) => Self::CpuProfile,
                start if jitscope_tracejson::looks_like_json(start) => Self::Trace,
                _ => Self::Log,
            };
            io::Result::Ok(kind(Box::new(Cursor::new(start).chain(text))))
        };
        open().map_err(|error| anyhow!("{} cannot be read: {error}", name_of(path)))
    }

    pub fn into_text(self) -> Text {
        let (Self::Log(text) | Self::Trace(text) | Self::CpuProfile(text)) = self;
        text
    }
}

pub fn open_raw(path: &Path, progress: &Progress) -> io::Result<impl Read + Send + use<>> {
    let is_stdin = path == Path::new(STANDARD_INPUT);
    let file: Text = if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    Ok(progress.watch(file))
}
