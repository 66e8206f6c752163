//! Turns a `perf.data` file into the stream that `perf record -o -` would have written.
//!
//! A file keeps its optional sections at its end. A stream needs none of them, so it can come from
//! a pipe or a decompressor, and what a killed `perf` has left can still be read.
//!
//! ```text
//! file:   magic, header size, size of an attribute, attributes (offset, size), data (offset, size)
//! stream: magic, 16, a record for each attribute with its ids, the data
//! ```

use std::io::{self, Cursor, Read};

use crate::ReadError;

const MAGIC: &[u8] = b"PERFILE2";
const SWAPPED_MAGIC: &[u8] = b"2ELIFREP";
const STREAM_HEADER_BYTES: u64 = 16;
const FIELDS_BYTES: u64 = 56;
/// The attributes and their ids lie between the header and the data.
const MAX_DATA_OFFSET: u64 = 64 << 20;
const ATTRIBUTE_RECORD: u32 = 64;
/// An attribute in a file ends with the offset and size of its ids.
const SECTION_BYTES: usize = 16;

/// Whether a file that starts with these bytes was written by `perf record`.
pub fn is_perf_data(start: &[u8]) -> bool {
    start.starts_with(MAGIC) || start.starts_with(SWAPPED_MAGIC)
}

/// A recording, as a stream.
pub(crate) struct Stream<R> {
    start: Cursor<Vec<u8>>,
    data: io::Take<R>,
    /// A file gives 0 until `perf` has ended, and a stream gives none.
    data_size: Option<u64>,
}

impl<R: Read> Stream<R> {
    pub fn new(mut input: R) -> Result<Self, ReadError> {
        let mut head = Vec::new();
        let mut read_to = |length: u64, head: &mut Vec<u8>| {
            input.by_ref().take(length.saturating_sub(head.len() as u64)).read_to_end(head)?;
            if head.len() as u64 == length { Ok(()) } else { Err(ReadError::DamagedHeader) }
        };
        read_to(STREAM_HEADER_BYTES, &mut head)?;
        if head.starts_with(SWAPPED_MAGIC) {
            return Err(ReadError::BigEndian);
        }
        let mut data_size = None;
        if word(&head, 1) != Some(STREAM_HEADER_BYTES) {
            read_to(FIELDS_BYTES, &mut head)?;
            data_size = word(&head, 6);
            let data_offset = word(&head, 5).filter(|&it| it <= MAX_DATA_OFFSET);
            read_to(data_offset.ok_or(ReadError::DamagedHeader)?, &mut head)?;
            head = stream_start(&head).ok_or(ReadError::DamagedHeader)?;
        }
        let data = input.take(data_size.filter(|&size| size > 0).unwrap_or(u64::MAX));
        Ok(Self { start: Cursor::new(head), data, data_size })
    }

    /// Why the recording is not whole, once it has been read to its end.
    pub fn cut_short(&self) -> Option<&'static str> {
        match self.data_size? {
            0 => Some("perf did not end it"),
            _ => (self.data.limit() > 0).then_some("it ends inside its data"),
        }
    }
}

impl<R: Read> Read for Stream<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.start.by_ref().chain(&mut self.data).read(buffer)
    }
}

fn stream_start(head: &[u8]) -> Option<Vec<u8>> {
    let attribute_bytes = usize::try_from(word(head, 2)?).ok().filter(|&it| it > SECTION_BYTES)?;
    let mut start = [MAGIC, &STREAM_HEADER_BYTES.to_le_bytes()].concat();
    for entry in section(head, head.get(24..)?)?.chunks_exact(attribute_bytes) {
        let (attribute, ids) = entry.split_at(attribute_bytes - SECTION_BYTES);
        let ids = section(head, ids)?;
        let size = u16::try_from(8 + attribute.len() + ids.len()).ok()?;
        start.extend(
            [&ATTRIBUTE_RECORD.to_le_bytes()[..], &[0, 0], &size.to_le_bytes(), attribute, ids]
                .concat(),
        );
        if start.len() as u64 > MAX_DATA_OFFSET {
            return None;
        }
    }
    Some(start)
}

/// The part of `head` whose offset and size `place` starts with.
fn section<'h>(head: &'h [u8], place: &[u8]) -> Option<&'h [u8]> {
    head.get(word(place, 0)?.try_into().ok()?..)?.get(..word(place, 1)?.try_into().ok()?)
}

fn word(bytes: &[u8], index: usize) -> Option<u64> {
    bytes.as_chunks().0.get(index).copied().map(u64::from_le_bytes)
}
