//! A process as macOS shows it. Its files and sockets come from `lsof`, which every Mac has.

#![allow(unsafe_code)]

use std::ffi::{OsStr, OsString, c_int};
use std::net::{Ipv4Addr, SocketAddr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::ptr::null_mut;

use anyhow::{Result, anyhow, ensure};
use rustix::process::{Pid, Signal, geteuid, kill_process};

use super::{Listener, holds_node, is_libnode, node_options_in};

/// No command line and environment together are longer.
const MOST_ARGUMENT_BYTES: usize = 1 << 20;

pub struct Process {
    pid: Pid,
    /// Tells it from a later process with the same id.
    started_at: (u64, u64),
    program: PathBuf,
    args: Vec<OsString>,
    variables: Vec<OsString>,
}

impl Process {
    /// `None` if there is no such process.
    pub fn open(pid: u32) -> Option<Result<Self>> {
        let pid = Pid::from_raw(pid.try_into().ok()?)?;
        match rustix::process::test_kill_process(pid) {
            Err(rustix::io::Errno::SRCH) => None,
            _ => Some(Self::checked(pid)),
        }
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    pub fn args(&self) -> Vec<OsString> {
        self.args.clone()
    }

    pub fn node_options(&self) -> String {
        node_options_in(self.variables.iter().map(|it| it.to_string_lossy().into()))
    }

    pub fn cwd(&self) -> Option<PathBuf> {
        self.files(&["-d", "cwd"]).pop()
    }

    pub fn is_running(&self) -> bool {
        facts(self.pid)
            .is_some_and(|it| (it.pbi_start_tvsec, it.pbi_start_tvusec) == self.started_at)
    }

    pub fn sees(&self, _: &Path) -> bool {
        true
    }

    pub fn ask_for_inspector(&self) -> Result<()> {
        ensure!(self.is_running(), "has ended");
        kill_process(self.pid, Signal::USR1)
            .map_err(|error| anyhow!("cannot be signalled: {error}"))
    }

    /// Other users' are not among them.
    pub fn listeners(&self) -> Vec<Listener> {
        let listener = |(pid, name): (i32, String)| {
            let address = match name.strip_prefix("*:") {
                Some(port) => SocketAddr::from((Ipv4Addr::UNSPECIFIED, port.parse().ok()?)),
                None => name.parse().ok()?,
            };
            Listener::new(address, pid == self.pid.as_raw_pid(), pid as u64)
        };
        lsof(&["-iTCP", "-sTCP:LISTEN"]).into_iter().filter_map(listener).collect()
    }

    pub fn files_in(&self, folder: &Path) -> Vec<PathBuf> {
        let all = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
        all.filter(|file| self.still_has(file, folder)).collect()
    }

    /// The addon locks each light log for as long as it writes to it.
    pub fn still_has(&self, file: &Path, _: &Path) -> bool {
        jitscope_os::is_held(file, jitscope_os::LOCKED)
    }

    fn checked(pid: Pid) -> Result<Self> {
        let facts = facts(pid).filter(|it| it.pbi_uid == geteuid().as_raw());
        let facts = facts.ok_or_else(|| anyhow!("has ended, or is another user's"))?;
        ensure!(facts.pbi_status != libc::SSTOP, "is stopped, and could not answer");
        let (args, variables) = command_line(pid).ok_or_else(|| anyhow!("cannot be looked at"))?;
        let started_at = (facts.pbi_start_tvsec, facts.pbi_start_tvusec);
        let mut process = Self { pid, started_at, program: PathBuf::new(), args, variables };
        // The program comes first.
        let mapped = process.files(&["-d", "txt"]);
        process.program = mapped.first().cloned().unwrap_or_default();
        let mut files = mapped.iter().filter(|it| **it == process.program || is_libnode(it));
        ensure!(
            files.any(|it| holds_node(it)),
            "is no Node: it runs {}",
            process.program.display()
        );
        Ok(process)
    }

    fn files(&self, which: &[&str]) -> Vec<PathBuf> {
        let pid = self.pid.as_raw_pid().to_string();
        lsof(&[&["-a", "-p", &pid], which].concat()).into_iter().map(|it| it.1.into()).collect()
    }
}

/// The process and the name of each file that `lsof` lists.
fn lsof(selection: &[&str]) -> Vec<(i32, String)> {
    let output = Command::new("/usr/sbin/lsof").args(["-n", "-P", "-Fpn"]).args(selection).output();
    let (bytes, mut pid) = (output.map(|it| it.stdout).unwrap_or_default(), 0);
    let file = |line: &str| {
        pid = line.strip_prefix('p').and_then(|it| it.parse().ok()).unwrap_or(pid);
        Some((pid, line.strip_prefix('n')?.to_owned()))
    };
    String::from_utf8_lossy(&bytes).lines().filter_map(file).collect()
}

fn facts(pid: Pid) -> Option<libc::proc_bsdinfo> {
    // SAFETY: all zeros is a valid record, and the call writes no more than its size.
    unsafe {
        let mut facts: libc::proc_bsdinfo = std::mem::zeroed();
        let (size, to) = (size_of_val(&facts) as c_int, (&raw mut facts).cast());
        (libc::proc_pidinfo(pid.as_raw_pid(), libc::PROC_PIDTBSDINFO, 0, to, size) == size)
            .then_some(facts)
    }
}

/// The kernel gives a count, the program's path, some zeros, that many arguments and the variables.
fn command_line(pid: Pid) -> Option<(Vec<OsString>, Vec<OsString>)> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.as_raw_pid()];
    let (mut bytes, mut length) = (vec![0_u8; MOST_ARGUMENT_BYTES], MOST_ARGUMENT_BYTES);
    // SAFETY: the name and the buffer have the lengths that are passed.
    let status = unsafe {
        libc::sysctl(name.as_mut_ptr(), 3, bytes.as_mut_ptr().cast(), &mut length, null_mut(), 0)
    };
    let (count, rest) = bytes.get(..length).filter(|_| status == 0)?.split_first_chunk()?;
    let words = rest.split(|&byte| byte == 0).skip(1).skip_while(|word| word.is_empty());
    let mut words = words.map(|word| OsStr::from_bytes(word).to_owned());
    Some((words.by_ref().take(u32::from_ne_bytes(*count) as usize).collect(), words.collect()))
}
