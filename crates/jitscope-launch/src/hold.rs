//! Lets the addon in another process see whether this one is still waiting, however this one ends.

use std::io::{self, PipeReader};
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::process;

use serde::{Deserialize, Serialize};

/// A pipe, which `/proc` shows until it is dropped.
pub struct Hold {
    _pipe: PipeReader,
    place: HoldPlace,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct HoldPlace {
    pub path: PathBuf,
    /// As text, since a double might round it.
    pub inode: String,
}

impl Hold {
    pub fn new() -> io::Result<Self> {
        let (pipe, _) = io::pipe()?;
        let path = format!("/proc/{}/fd/{}", process::id(), pipe.as_raw_fd()).into();
        let inode = rustix::fs::fstat(&pipe)?.st_ino.to_string();
        Ok(Self { _pipe: pipe, place: HoldPlace { path, inode } })
    }

    pub fn place(&self) -> &HoldPlace {
        &self.place
    }
}
