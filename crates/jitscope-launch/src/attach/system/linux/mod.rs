//! A process as `/proc` shows it.

mod listeners;
mod program;

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use rustix::process::{Pid, PidfdFlags, Signal, geteuid, pidfd_open, pidfd_send_signal};

use super::{Listener, node_options_in};

pub struct Process {
    /// Unlike its id, this can never come to mean another process.
    handle: OwnedFd,
    folder: PathBuf,
    program: PathBuf,
}

impl Process {
    /// `None` if there is no such process.
    pub fn open(pid: u32) -> Option<Result<Self>> {
        let handle = pidfd_open(Pid::from_raw(pid.try_into().ok()?)?, PidfdFlags::empty()).ok()?;
        Some(
            Self { handle, folder: format!("/proc/{pid}").into(), program: PathBuf::new() }
                .checked(),
        )
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    pub fn args(&self) -> Vec<OsString> {
        let words = self.list("cmdline");
        let is_started_itself = is_same_file(&self.folder.join("exe"), &self.program);
        if is_started_itself { words } else { program::own_words(words, &self.program) }
    }

    pub fn node_options(&self) -> String {
        node_options_in(self.list("environ").into_iter().filter_map(|it| it.into_string().ok()))
    }

    pub fn cwd(&self) -> Option<PathBuf> {
        self.folder.join("cwd").read_link().ok()
    }

    pub fn is_running(&self) -> bool {
        self.folder.join("exe").read_link().is_ok()
    }

    pub fn sees(&self, path: &Path) -> bool {
        path.strip_prefix("/")
            .is_ok_and(|it| is_same_file(path, &self.folder.join("root").join(it)))
    }

    pub fn ask_for_inspector(&self) -> Result<()> {
        let caught = self.status("SigCgt").and_then(|mask| u64::from_str_radix(&mask, 16).ok());
        if caught.is_none_or(|mask| mask >> (Signal::USR1.as_raw() - 1) & 1 == 0) {
            bail!("does not take the signal that opens Node's inspector, so none was sent");
        }
        pidfd_send_signal(&self.handle, Signal::USR1)
            .map_err(|error| anyhow!("cannot be signalled: {error}"))
    }

    pub fn listeners(&self) -> Vec<Listener> {
        listeners::around(
            &self.folder,
            &self.descriptors().filter_map(|it| it.read_link().ok()).collect(),
        )
    }

    /// The paths are those of its descriptors.
    pub fn files_in(&self, folder: &Path) -> Vec<PathBuf> {
        self.descriptors().filter(|descriptor| self.still_has(descriptor, folder)).collect()
    }

    pub fn still_has(&self, descriptor: &Path, folder: &Path) -> bool {
        descriptor.read_link().is_ok_and(|file| file.parent() == Some(folder))
    }

    fn checked(mut self) -> Result<Self> {
        let user = self.status("Uid").and_then(|ids| ids.split('\t').nth(1)?.parse().ok());
        ensure!(user == Some(geteuid().as_raw()), "is another user's: run jitscope as that user");
        let state = self.status("State").unwrap_or_default();
        ensure!(!state.starts_with(['Z', 'X']), "has ended");
        ensure!(!state.starts_with(['T', 't']), "is stopped, and could not answer");
        let started = self.folder.join("exe").read_link();
        let started = started.map_err(|error| anyhow!("cannot be looked at: {error}"))?;
        let Some((link, name)) = program::find_node(&self.folder, &started) else {
            bail!("is no Node: it runs {}", started.display());
        };
        ensure!(
            is_same_file(&self.folder.join("ns/net"), Path::new("/proc/self/ns/net")),
            "has a network of its own: run jitscope inside its container"
        );
        // Its file may have been replaced, or be another here.
        self.program = if is_same_file(&link, &name) { name } else { link };
        Ok(self)
    }

    fn descriptors(&self) -> impl Iterator<Item = PathBuf> {
        fs::read_dir(self.folder.join("fd")).into_iter().flatten().flatten().map(|it| it.path())
    }

    fn status(&self, name: &str) -> Option<String> {
        let text = fs::read(self.folder.join("status")).ok()?;
        let text = String::from_utf8_lossy(&text);
        text.lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(":\t"))
            .map(str::to_owned)
    }

    fn list(&self, name: &str) -> Vec<OsString> {
        let bytes = fs::read(self.folder.join(name)).unwrap_or_default();
        bytes.split(|&byte| byte == 0).map(|word| OsStr::from_bytes(word).into()).collect()
    }
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(a).is_some_and(|a| Some(a) == identity(b))
}
