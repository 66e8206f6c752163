//! One process's dump in one folder.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use jitscope_core::clock::monotonic_nanos;
use jitscope_core::event::{Code, CodeAddr};
use jitscope_core::internal::process_id;

use super::history::History;
use super::marker;
use super::records::{self, LoadIdentity};
use crate::common::cpu::Cpu;
use crate::common::process;
use crate::common::shared_file::SharedFile;

const INDEXES_PER_WRITER: u64 = 10_000_000_000;
/// The buffer is kept between records, unless one made it larger than this.
const LARGEST_KEPT_BUFFER: usize = 1 << 20;

pub(super) struct Dump {
    folder: PathBuf,
    pid: u32,
    cpu: &'static Cpu,
    file: SharedFile,
    /// The load indexes used so far.
    indexes: std::ops::Range<u64>,
    history: History,
    buffer: Vec<u8>,
}

impl Dump {
    pub(super) fn open(folder: PathBuf) -> io::Result<Self> {
        let (pid, cpu) = (process_id(), Cpu::host()?);
        let file = SharedFile::open(folder.join(format!("jit-{pid}.dump")))?;
        let length = || file.file().metadata().map(|metadata| metadata.len());
        if length()? == 0 {
            file.append(&records::file_header(cpu, pid, monotonic_nanos()))?;
        }
        marker::announce(file.file()).map_err(|error| file.explain(error))?;
        // perf names its ELF files by index, so no two writers in a process may share one. Other
        // engines count from zero, and another copy of this library has another descriptor. The
        // length skips the indexes that this process used before an `exec`.
        let length = length()?;
        let first_index = (file.file().as_raw_fd() as u64 + 1) * INDEXES_PER_WRITER + length;
        let history = History::starting_at(length);
        let indexes = first_index..first_index;
        Ok(Self { folder, pid, cpu, file, indexes, history, buffer: Vec::new() })
    }

    pub(super) fn is_in(&self, folder: &Path) -> bool {
        self.folder == folder
    }

    #[inline]
    pub(super) fn load(&mut self, code: &Code<'_>) -> io::Result<()> {
        let identity = self.next_stamp();
        self.buffer.clear();
        records::push_group(&mut self.buffer, code, identity, self.cpu, copy_from_memory)?;
        let written = self.file.append(&self.buffer);
        if self.buffer.capacity() > LARGEST_KEPT_BUFFER {
            self.buffer = Vec::new();
        }
        written
    }

    /// Repeats the code's records at the new address. perf's move record would lose its unwinding.
    pub(super) fn relocate(&mut self, from: CodeAddr, to: CodeAddr) -> io::Result<()> {
        self.catch_up()?;
        match self.history.take(from) {
            Some(group) => self.repeat(group.read(&self.file)?, to),
            None => Ok(()),
        }
    }

    /// A child gets a dump of its own, which starts with the code that it inherited.
    #[inline]
    pub(super) fn follow_fork(&mut self) -> io::Result<()> {
        if self.pid == process_id() { Ok(()) } else { self.leave_parent() }
    }

    #[cold]
    fn leave_parent(&mut self) -> io::Result<()> {
        self.catch_up()?;
        let parent = std::mem::replace(self, Self::open(self.folder.clone())?);
        let mut inherited = parent.history.live();
        inherited.try_for_each(|code| self.repeat(code.value.read(&parent.file)?, code.start))
    }

    fn catch_up(&mut self) -> io::Result<()> {
        let caught_up = self.history.catch_up(self.file.file(), &self.indexes);
        caught_up.map_err(|error| self.file.explain(error))
    }

    fn repeat(&mut self, mut group: Vec<u8>, addr: CodeAddr) -> io::Result<()> {
        let damaged = || io::Error::new(io::ErrorKind::InvalidData, "something overwrote a record");
        let restamped = records::restamp(&mut group, addr, self.next_stamp());
        restamped.ok_or_else(|| self.file.explain(damaged()))?;
        self.file.append(&group)
    }

    #[inline]
    fn next_stamp(&mut self) -> LoadIdentity {
        let index = self.indexes.end;
        self.indexes.end += 1;
        LoadIdentity { time: monotonic_nanos(), pid: self.pid, tid: process::tid(), index }
    }
}

/// Goes through the kernel, since an event's address is not a promise that it can be read. What
/// cannot be read stays zero, which costs only `perf annotate`.
fn copy_from_memory(addr: CodeAddr, into: &mut [u8]) {
    _ = File::open("/proc/self/mem").and_then(|memory| memory.read_exact_at(into, addr.0));
}
