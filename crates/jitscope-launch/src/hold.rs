//! Lets the addon in another process see whether this one is still waiting, however this one ends.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// On Linux a pipe without a writer, which `/proc` shows until it is dropped. Elsewhere a locked file.
pub struct Hold {
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "it only holds the lock"))]
    file: File,
    place: HoldPlace,
}

/// What `jitscope_os::is_held` takes.
#[derive(Clone, Serialize, Deserialize)]
pub struct HoldPlace {
    pub path: PathBuf,
    /// As text, since a double might round it.
    pub inode: String,
}

impl Hold {
    #[cfg(target_os = "linux")]
    pub fn new(_scratch: &Path) -> io::Result<Self> {
        use std::os::fd::{AsRawFd, OwnedFd};
        let file = File::from(OwnedFd::from(io::pipe()?.0));
        let path = format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd()).into();
        let inode = rustix::fs::fstat(&file)?.st_ino.to_string();
        Ok(Self { file, place: HoldPlace { path, inode } })
    }

    #[cfg(not(target_os = "linux"))]
    pub fn new(scratch: &Path) -> io::Result<Self> {
        let path = scratch.join("hold");
        let file = File::create(&path)?;
        file.lock()?;
        Ok(Self { file, place: HoldPlace { path, inode: jitscope_os::LOCKED.into() } })
    }

    /// What another process has written to the pipe by its path, and then closed.
    #[cfg(target_os = "linux")]
    pub fn message(&mut self) -> Option<String> {
        io::read_to_string(&mut self.file).ok().filter(|text| !text.is_empty())
    }

    /// What another process has written to the file beside this one.
    #[cfg(not(target_os = "linux"))]
    pub fn message(&mut self) -> Option<String> {
        let file = self.place.path.with_extension("answer");
        std::fs::read_to_string(file).ok().filter(|text| !text.is_empty())
    }

    pub fn place(&self) -> &HoldPlace {
        &self.place
    }
}
