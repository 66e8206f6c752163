//! `jit-PID.dump`, as `tools/perf/Documentation/jitdump-specification.txt` in Linux describes it.
//!
//! ```text
//! header: magic, version, size, machine, padding, pid (4 bytes each), time, flags
//! record: type, size (4 bytes each), time, and then
//!   load:  pid, tid (4 bytes each), vma, address, size, index, name, NUL, the code
//!   move:  pid, tid (4 bytes each), vma, old address, new address, size, index
//!   lines: address, count, and for each: address, line, column (4 bytes each), file, NUL
//! ```
//!
//! `linux-perf-data` has a reader too, but it panics on a wrong size, and cannot read Node's lines.

use std::io::Read;

use crate::generated::{Change, Generated, Load};

const MAGIC: u32 = 0x4a69_5444;
const HEADER_BYTES: usize = 40;
const PREFIX_BYTES: usize = 16;
const ENTRY_BYTES: usize = 16;
const USES_CYCLE_COUNTER: u64 = 1;
/// As a file's name, this stands for that of the entry before.
const SAME_FILE: u8 = 0xff;
const LOAD: u32 = 0;
const MOVE: u32 = 1;
const LINES: u32 = 2;

/// The instructions from `offset` on come from this place.
pub(crate) struct Line<'a> {
    pub offset: u32,
    pub line: u32,
    pub column: u32,
    pub file: &'a str,
}

/// `None` if it is no jitdump. A process that is killed can leave half a record, which is ignored.
pub(crate) fn read(mut file: impl Read) -> Option<Generated> {
    let mut next = |length: usize, into: &mut Vec<u8>| {
        into.clear();
        file.by_ref().take(length as u64).read_to_end(into).is_ok_and(|count| count == length)
    };
    let (mut prefix, mut body, mut lines) = (Vec::new(), Vec::new(), Vec::new());
    next(HEADER_BYTES, &mut prefix);
    let flags = long(&prefix, 32).filter(|_| short(&prefix, 0) == Some(MAGIC))?;
    next((short(&prefix, 8)? as usize).checked_sub(HEADER_BYTES)?, &mut body);
    let mut dump = Generated { is_timed: flags & USES_CYCLE_COUNTER == 0, ..Generated::default() };
    while next(PREFIX_BYTES, &mut prefix) {
        let Some(length) = (short(&prefix, 4)? as usize).checked_sub(PREFIX_BYTES) else {
            dump.broken += 1;
            break;
        };
        if !next(length, &mut body) {
            break;
        }
        let change = match short(&prefix, 0)? {
            LOAD => load(&body, std::mem::take(&mut lines)),
            MOVE => {
                long(&body, 16).zip(long(&body, 24)).map(|(from, to)| Change::Move { from, to })
            }
            LINES => {
                lines.clone_from(&body);
                continue;
            }
            _ => continue,
        };
        dump.broken += u64::from(change.is_none());
        dump.changes.extend(long(&prefix, 8).zip(change));
    }
    Some(dump)
}

fn load(body: &[u8], lines: Vec<u8>) -> Option<Change> {
    let name = String::from_utf8_lossy(body.get(40..)?.split(|&byte| byte == 0).next()?).into();
    Some(Change::Load(Load {
        start: long(body, 16)?,
        size: long(body, 24)?.try_into().ok()?,
        name,
        lines,
    }))
}

impl Load {
    /// Its lines, or `None` if they are damaged. `bias` is what the writer added to each address.
    ///
    /// Node up to 24 writes stray bytes in place of each file's name, though of the right length. So
    /// if the names are no text, all entries are taken to be of the function's own `script`.
    pub fn lines<'a>(&'a self, script: &'a str, bias: u64) -> Option<Vec<Line<'a>>> {
        let by_nul = |rest: &'a [u8]| {
            let name = str::from_utf8(rest.split(|&byte| byte == 0).next()?).ok();
            name.filter(|name| !name.is_empty() && !name.contains(char::is_control))
        };
        match self.lines.is_empty() {
            true => Some(Vec::new()),
            false => self.entries(bias, by_nul).or_else(|| self.entries(bias, |_| Some(script))),
        }
    }

    fn entries<'a>(
        &'a self,
        bias: u64,
        file_at: impl Fn(&'a [u8]) -> Option<&'a str>,
    ) -> Option<Vec<Line<'a>>> {
        let (mut rest, mut lines) = (self.lines.get(PREFIX_BYTES..)?, Vec::new());
        for _ in 0..long(&self.lines, 8)? {
            let offset = long(rest, 0)?.checked_sub(self.start)?.saturating_sub(bias);
            let offset = u32::try_from(offset).ok().filter(|&offset| offset <= self.size)?;
            let (file, length) = match (rest.get(ENTRY_BYTES..)?, lines.last()) {
                ([SAME_FILE, 0, ..], Some(&Line { file, .. })) => (file, 1),
                (name, _) => file_at(name).map(|file| (file, file.len()))?,
            };
            lines.push(Line { offset, line: short(rest, 8)?, column: short(rest, 12)?, file });
            rest = rest.get(ENTRY_BYTES + length + 1..)?;
        }
        lines.sort_by_key(|line| line.offset);
        // No more than padding may be left.
        (rest.len() < 8).then_some(lines)
    }
}

fn short(bytes: &[u8], offset: usize) -> Option<u32> {
    bytes.get(offset..)?.first_chunk().copied().map(u32::from_le_bytes)
}

fn long(bytes: &[u8], offset: usize) -> Option<u64> {
    bytes.get(offset..)?.first_chunk().copied().map(u64::from_le_bytes)
}
