//! Finds the records that were written for a piece of code.
//!
//! The file already holds all that a move or a fork needs, so nothing is kept when code is loaded.
//! The index is brought up to date from the file when it is asked, and a VM that never moves code
//! pays nothing for it.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use jitscope_core::CodeMap;
use jitscope_core::code_map::Entry;
use jitscope_core::event::CodeAddr;

use super::records::{self, LINES, LOAD, LOAD_FIELDS_SIZE, PREFIX_SIZE, UNWIND};
use crate::common::shared_file::SharedFile;

pub(super) struct History {
    /// Where the first group that has not been indexed begins.
    unread: u64,
    /// All load indexes below this have been looked for.
    next_index: u64,
    groups: CodeMap<Group>,
}

/// Where a load lies in the file, with the lines and unwind data before it.
pub(super) struct Group(Range<u64>);

impl History {
    pub(super) fn starting_at(offset: u64) -> Self {
        Self { unread: offset, next_index: 0, groups: CodeMap::new() }
    }

    /// Indexes the loads whose index is in `ours`. It reads no further than the last of them, so
    /// it never meets a record that is still being written, nor what a parent wrote after a fork.
    pub(super) fn catch_up(&mut self, file: &File, ours: &Range<u64>) -> io::Result<()> {
        if self.next_index.max(ours.start) == ours.end {
            return Ok(());
        }
        let mut reader = BufReader::new(ReadAt { file, offset: self.unread });
        let mut end = self.unread;
        while self.next_index != ours.end
            && let Some((kind, size, fields)) = next_record(&mut reader)?
        {
            end += size;
            if kind == LOAD
                && let Some((addr, code_size, index)) = records::parse_load(&fields)
                && ours.contains(&index)
            {
                self.groups.insert(addr, code_size as u32, Group(self.unread..end));
                self.next_index = index + 1;
            }
            if kind != LINES && kind != UNWIND {
                self.unread = end;
            }
        }
        self.next_index = ours.end;
        Ok(())
    }

    pub(super) fn take(&mut self, addr: CodeAddr) -> Option<Group> {
        self.groups.remove(addr)
    }

    pub(super) fn live(&self) -> impl Iterator<Item = Entry<'_, Group>> {
        self.groups.iter()
    }
}

impl Group {
    pub(super) fn read(&self, file: &SharedFile) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; (self.0.end - self.0.start) as usize];
        file.file().read_exact_at(&mut bytes, self.0.start).map_err(|error| file.explain(error))?;
        Ok(bytes)
    }
}

/// A record's kind, its size and the start of its body.
fn next_record(reader: &mut impl Read) -> io::Result<Option<(u32, u64, Vec<u8>)>> {
    let mut bytes = Vec::with_capacity(LOAD_FIELDS_SIZE);
    reader.take(PREFIX_SIZE as u64).read_to_end(&mut bytes)?;
    let Some((kind, size)) = records::parse_prefix(&bytes) else { return Ok(None) };
    let mut body = reader.take((size - PREFIX_SIZE) as u64);
    bytes.clear();
    body.by_ref().take(LOAD_FIELDS_SIZE as u64).read_to_end(&mut bytes)?;
    io::copy(&mut body, &mut io::sink())?;
    Ok(Some((kind, size as u64, bytes)))
}

/// Reads without the file's own position, which a child shares with its parent.
struct ReadAt<'f> {
    file: &'f File,
    offset: u64,
}

impl Read for ReadAt<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read_at(buffer, self.offset)?;
        self.offset += length as u64;
        Ok(length)
    }
}
