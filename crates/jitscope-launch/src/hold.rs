//! Lets the addon in another process see whether this one is still waiting, however this one ends.

#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only `attach` reads the pipe"))]

use std::io::{self, PipeReader};
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::process;

use serde::{Deserialize, Serialize};

/// A pipe without a writer, which `/proc` shows until it is dropped.
pub struct Hold {
    pipe: PipeReader,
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
        Ok(Self { pipe, place: HoldPlace { path, inode } })
    }

    /// What another process has written to the pipe by its path, and then closed.
    pub fn message(&mut self) -> Option<String> {
        io::read_to_string(&mut self.pipe).ok().filter(|text| !text.is_empty())
    }

    pub fn place(&self) -> &HoldPlace {
        &self.place
    }
}
