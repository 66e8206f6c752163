//! The process that is to be recorded.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use anyhow::{Result, anyhow, ensure};

use super::system::Process;
use crate::node_options::{Grammar, NodeOptions};

const LOOK_EVERY: Duration = Duration::from_millis(10);

/// A running Node of this user's.
pub struct Target {
    pid: u32,
    pub(super) process: Process,
}

impl Target {
    /// Refuses any other process, and sends it nothing.
    pub fn find(pid: u32) -> Result<Self> {
        let process = Process::open(pid).ok_or_else(|| anyhow!("there is no process {pid}"))?;
        Ok(Self { pid, process: process.map_err(|problem| anyhow!("process {pid} {problem}"))? })
    }

    /// Its command line.
    pub fn command(&self) -> Vec<String> {
        let words = self.process.args().into_iter().filter(|word| !word.is_empty());
        words.map(|word| word.to_string_lossy().into()).collect()
    }

    /// A program that sets its title hides those of its command line.
    pub(super) fn options(&self, grammar: &Grammar) -> NodeOptions {
        let (args, variable) = (self.process.args(), self.process.node_options());
        NodeOptions::of(args.get(1..).unwrap_or_default(), Some(&variable), grammar)
    }

    pub(super) fn check_it_sees(&self, path: &Path) -> Result<()> {
        ensure!(
            self.process.sees(path),
            "{self} cannot see {}, as when it is in a container or has a /tmp of its own. Run jitscope where it does",
            path.display()
        );
        Ok(())
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "process {}", self.pid)
    }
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
