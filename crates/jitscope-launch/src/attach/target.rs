//! The process that is to be recorded, as `/proc` shows it.

use std::ffi::{OsStr, OsString};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use anyhow::{Result, anyhow, bail, ensure};
use object::{Object, ObjectSymbol, ReadCache};
use rustix::process::{Pid, PidfdFlags, Signal, geteuid, pidfd_open, pidfd_send_signal};

use crate::node_options::{Grammar, NodeOptions};

/// `node::Start`. Other runtimes offer Node's API, but not this.
const NODES_SYMBOL: &[u8] = b"_ZN4node5StartEiPPc";
const LOOK_EVERY: Duration = Duration::from_millis(10);

/// A running Node of this user's.
pub struct Target {
    pid: u32,
    /// Unlike its id, this can never come to mean another process.
    handle: OwnedFd,
    pub(super) folder: PathBuf,
    pub(super) program: PathBuf,
}

impl Target {
    /// Refuses any other process, and sends it nothing.
    pub fn find(pid: u32) -> Result<Self> {
        let id = i32::try_from(pid).ok().and_then(Pid::from_raw);
        let handle = id.and_then(|id| pidfd_open(id, PidfdFlags::empty()).ok());
        let handle = handle.ok_or_else(|| anyhow!("there is no process {pid}"))?;
        let folder = PathBuf::from(format!("/proc/{pid}"));
        let mut target = Self { pid, handle, folder, program: PathBuf::new() };
        let user = target.status("Uid").and_then(|ids| ids.split('\t').nth(1)?.parse().ok());
        ensure!(
            user == Some(geteuid().as_raw()),
            "{target} is another user's: run jitscope as that user"
        );
        let state = target.status("State").unwrap_or_default();
        ensure!(!state.starts_with(['Z', 'X']), "{target} has ended");
        ensure!(!state.starts_with(['T', 't']), "{target} is stopped, and could not answer");
        let link = target.folder.join("exe");
        target.program =
            link.read_link().map_err(|error| anyhow!("{target} cannot be looked at: {error}"))?;
        ensure!(target.is_node(), "{target} is no Node: it runs {}", target.program.display());
        ensure!(
            is_same_file(&target.folder.join("ns/net"), Path::new("/proc/self/ns/net")),
            "{target} has a network of its own: run jitscope inside its container"
        );
        if !is_same_file(&link, &target.program) {
            // Its file has been replaced, or is another here.
            target.program = link;
        }
        Ok(target)
    }

    /// Its command line.
    pub fn command(&self) -> Vec<String> {
        let words = self.list("cmdline").into_iter().filter(|word| !word.is_empty());
        words.map(|word| word.to_string_lossy().into()).collect()
    }

    pub(super) fn is_running(&self) -> bool {
        self.folder.join("exe").read_link().is_ok()
    }

    pub(super) fn cwd(&self) -> Option<String> {
        Some(self.folder.join("cwd").read_link().ok()?.to_string_lossy().into())
    }

    /// A program that sets its title hides those of its command line.
    pub(super) fn options(&self, grammar: &Grammar) -> NodeOptions {
        let variables = self.list("environ");
        let variable = variables.iter().find_map(|it| it.to_str()?.strip_prefix("NODE_OPTIONS="));
        let args = self.list("cmdline");
        NodeOptions::of(args.get(1..).unwrap_or_default(), Some(variable.unwrap_or("")), grammar)
    }

    pub(super) fn check_it_sees(&self, path: &Path) -> Result<()> {
        let there = self.folder.join("root").join(path.strip_prefix("/")?);
        ensure!(
            is_same_file(path, &there),
            "{self} cannot see {}, as when it is in a container or has a /tmp of its own. Run jitscope where it does",
            path.display()
        );
        Ok(())
    }

    pub(super) fn ask_for_inspector(&self) -> Result<()> {
        let caught = self.status("SigCgt").and_then(|mask| u64::from_str_radix(&mask, 16).ok());
        if caught.is_none_or(|mask| mask >> (Signal::USR1.as_raw() - 1) & 1 == 0) {
            bail!("{self} does not take the signal that opens Node's inspector, so none was sent");
        }
        pidfd_send_signal(&self.handle, Signal::USR1)
            .map_err(|error| anyhow!("{self} cannot be signalled: {error}"))
    }

    /// What its descriptors lead to.
    pub(super) fn open_files(&self) -> impl Iterator<Item = PathBuf> {
        let descriptors = fs::read_dir(self.folder.join("fd")).into_iter().flatten().flatten();
        descriptors.filter_map(|descriptor| descriptor.path().read_link().ok())
    }

    /// Those of its descriptors that lead into `folder`.
    pub(super) fn descriptors_in(&self, folder: &Path) -> Vec<PathBuf> {
        let all = fs::read_dir(self.folder.join("fd")).into_iter().flatten().flatten();
        all.map(|it| it.path()).filter(|descriptor| leads_into(descriptor, folder)).collect()
    }

    fn is_node(&self) -> bool {
        let maps = fs::read(self.folder.join("maps")).unwrap_or_default();
        let maps = String::from_utf8_lossy(&maps);
        let library =
            maps.lines().filter_map(|line| Some(Path::new(&line[line.find(" /")? + 2..])));
        let mut library = library.filter(|it| {
            it.file_name().is_some_and(|name| name.as_bytes().starts_with(b"libnode.so"))
        });
        let files = [
            Some(self.folder.join("exe")),
            library.next().map(|it| self.folder.join("root").join(it)),
        ];
        files.into_iter().flatten().any(|file| defines(&file, NODES_SYMBOL) == Some(true))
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

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "process {}", self.pid)
    }
}

pub(super) fn leads_into(descriptor: &Path, folder: &Path) -> bool {
    descriptor.read_link().is_ok_and(|file| file.parent() == Some(folder))
}

/// Nothing tells when another process has opened or closed a file, so this looks again and again.
pub(super) fn wait_for<T>(longest: Duration, mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        match look() {
            None if start.elapsed() < longest => thread::sleep(LOOK_EVERY),
            outcome => return outcome,
        }
    }
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(a).is_some_and(|a| Some(a) == identity(b))
}

fn defines(file: &Path, symbol: &[u8]) -> Option<bool> {
    let data = ReadCache::new(fs::File::open(file).ok()?);
    let file = object::File::parse(&data).ok()?;
    Some(file.dynamic_symbols().any(|it| it.is_definition() && it.name_bytes() == Ok(symbol)))
}
