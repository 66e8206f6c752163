//! The bytes of a dump. Integers are in native order, and nothing is aligned.
//!
//! ```text
//! every record  u32 kind, u32 size, u64 time
//! lines         u64 address, u64 count; each: u64 address, u32 line, u32 discriminator, file\0
//! unwind        u64 data size, u64 header size, u64 mapped size, data
//! load          u32 pid, u32 tid, u64 vma, u64 address, u64 size, u64 index, name\0, code
//! ```
//!
//! Lines and unwind data belong to the next load, so the three are written as one group.

use std::io;

use jitscope_core::event::{Code, CodeAddr};

use super::unwind;
use crate::common::cpu::Cpu;
use crate::common::lines::{self, Row};
use crate::common::names;

pub(super) const LOAD: u32 = 0;
pub(super) const LINES: u32 = 2;
pub(super) const UNWIND: u32 = 4;

pub(super) const PREFIX_SIZE: usize = 16;
pub(super) const LOAD_FIELDS_SIZE: usize = 40;
const LINE_FIELDS_SIZE: usize = 16;

/// The fields that make the record of one load differ from every other.
#[derive(Clone, Copy)]
pub(super) struct LoadIdentity {
    pub(super) time: u64,
    pub(super) pid: u32,
    pub(super) tid: u32,
    pub(super) index: u64,
}

pub(super) fn file_header(cpu: &Cpu, pid: u32, time: u64) -> Vec<u8> {
    const MAGIC: u32 = 0x4a69_5444;
    // The specification says 2, which perf rejects.
    const VERSION: u32 = 1;
    const SIZE: u32 = 40;
    const FLAGS: u64 = 0;
    let words = [MAGIC, VERSION, SIZE, cpu.elf_machine.into(), 0, pid].map(u32::to_ne_bytes);
    [words.as_flattened(), &time.to_ne_bytes(), &FLAGS.to_ne_bytes()].concat()
}

#[inline]
pub(super) fn push_group(
    out: &mut Vec<u8>,
    code: &Code<'_>,
    identity: LoadIdentity,
    cpu: &Cpu,
    copy_from_memory: impl FnOnce(CodeAddr, &mut [u8]),
) -> io::Result<()> {
    if lines::function_with_lines(code).is_some() {
        push_record(out, LINES, identity, |out| push_lines(out, code))?;
    }
    if let Some(info) = code.unwind {
        push_record(out, UNWIND, identity, |out| unwind::push(out, code.size, info, cpu))?;
    }
    push_record(out, LOAD, identity, |out| {
        out.extend_from_slice(&load_fields(code.addr, code.size.into(), identity));
        names::push_label(out, code);
        out.push(0);
        // perf counts the code back from the record's end, so it must have exactly this size.
        let (start, size) = (out.len(), code.size as usize);
        match code.bytes.and_then(|bytes| bytes.get(..size)) {
            Some(bytes) => out.extend_from_slice(bytes),
            None => {
                out.resize(start + size, 0);
                copy_from_memory(code.addr, &mut out[start..]);
            }
        }
    })
}

/// A record's kind and size.
pub(super) fn parse_prefix(record: &[u8]) -> Option<(u32, usize)> {
    let word = |at: usize| Some(u32::from_ne_bytes(*record.get(at..)?.first_chunk()?));
    let size = word(4)? as usize;
    (size >= PREFIX_SIZE).then_some((word(0)?, size))
}

/// A load's address, size and index, from the fields after its prefix.
pub(super) fn parse_load(fields: &[u8]) -> Option<(CodeAddr, u64, u64)> {
    Some((CodeAddr(u64_at(fields, 16)?), u64_at(fields, 24)?, u64_at(fields, 32)?))
}

/// Makes a group that [`push_group`] wrote describe the same code at `addr`.
pub(super) fn restamp(mut group: &mut [u8], addr: CodeAddr, identity: LoadIdentity) -> Option<()> {
    while !group.is_empty() {
        let (kind, size) = parse_prefix(group)?;
        let (record, rest) = group.split_at_mut_checked(size)?;
        let (prefix, body) = record.split_at_mut(PREFIX_SIZE);
        prefix[8..].copy_from_slice(&identity.time.to_ne_bytes());
        match kind {
            LINES => shift_lines(body, addr)?,
            LOAD => *body.first_chunk_mut()? = load_fields(addr, parse_load(body)?.1, identity),
            _ => {}
        }
        group = rest;
    }
    Some(())
}

#[inline]
fn push_record(
    out: &mut Vec<u8>,
    kind: u32,
    identity: LoadIdentity,
    push_body: impl FnOnce(&mut Vec<u8>),
) -> io::Result<()> {
    let start = out.len();
    out.extend_from_slice(&[0; PREFIX_SIZE]);
    push_body(out);
    let size = u32::try_from(out.len() - start).map_err(|_| io::ErrorKind::FileTooLarge)?;
    let prefix = &mut out[start..start + PREFIX_SIZE];
    prefix[..4].copy_from_slice(&kind.to_ne_bytes());
    prefix[4..8].copy_from_slice(&size.to_ne_bytes());
    prefix[8..].copy_from_slice(&identity.time.to_ne_bytes());
    Ok(())
}

#[inline]
fn load_fields(addr: CodeAddr, size: u64, identity: LoadIdentity) -> [u8; LOAD_FIELDS_SIZE] {
    let mut fields = [0; LOAD_FIELDS_SIZE];
    fields[..4].copy_from_slice(&identity.pid.to_ne_bytes());
    fields[4..8].copy_from_slice(&identity.tid.to_ne_bytes());
    let wide = [addr.0, addr.0, size, identity.index].map(u64::to_ne_bytes);
    fields[8..].copy_from_slice(wide.as_flattened());
    fields
}

/// Addresses carry no bias: the 0x40 that V8 and LLVM add puts samples on the wrong line.
fn push_lines(out: &mut Vec<u8>, code: &Code<'_>) {
    out.extend(code.addr.0.to_ne_bytes());
    let count_field = out.len();
    out.extend([0; 8]);
    let mut count = 0u64;
    let mut push_row = |row: &Row<'_>| {
        out.extend((code.addr.0 + u64::from(row.start)).to_ne_bytes());
        out.extend(row.line.to_ne_bytes());
        out.extend([0; 4]);
        names::push_text(out, row.file);
        out.push(0);
        count += 1;
    };
    if let Some(last) = lines::rows(code).inspect(&mut push_row).last() {
        // perf ends the table at its last entry, which would leave that range without a line.
        push_row(&Row { start: code.size, ..last });
    }
    out[count_field..][..8].copy_from_slice(&count.to_ne_bytes());
}

fn shift_lines(body: &mut [u8], addr: CodeAddr) -> Option<()> {
    let distance = addr.0.wrapping_sub(u64_at(body, 0)?);
    *body.first_chunk_mut()? = addr.0.to_ne_bytes();
    let mut entries = body.get_mut(16..)?;
    while !entries.is_empty() {
        *entries.first_chunk_mut()? = u64_at(entries, 0)?.wrapping_add(distance).to_ne_bytes();
        let file_length = entries.get(LINE_FIELDS_SIZE..)?.iter().position(|&byte| byte == 0)?;
        entries = &mut entries[LINE_FIELDS_SIZE + file_length + 1..];
    }
    Some(())
}

fn u64_at(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_ne_bytes(*bytes.get(at..)?.first_chunk()?))
}
