//! Splits the input into lines on a thread of its own.
//!
//! The file is read in blocks that are handed back for reuse, not mapped: mapped pages would make
//! resident memory grow with the file, and a log may still be growing.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};
use std::thread;

use crate::{MAX_LINE_BYTES, ReadError};

/// A block is small enough to stay in the processor's cache between the two threads.
const BLOCK_BYTES: usize = 256 << 10;
const BLOCKS_AHEAD: usize = 16;

pub(crate) struct Line<'a> {
    /// The line end is not part of it.
    pub text: &'a [u8],
    pub ending: Ending,
    /// Lines count from 1.
    pub number: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Newline,
    /// A run of NUL bytes. What follows it is the next `Line`.
    Nul,
    /// The input ended first.
    None,
}

pub(crate) struct Lines {
    filled: Receiver<Result<Block, Stop>>,
    emptied: Sender<Block>,
    block: Block,
    next_in_block: usize,
    number: u64,
    interruption: Option<io::Error>,
}

#[derive(Default)]
struct Block {
    bytes: Vec<u8>,
    lines: Vec<(Range<usize>, Ending)>,
}

enum Stop {
    Io(io::Error),
    LineTooLong,
}

impl Lines {
    pub fn new(input: Box<dyn Read + Send>) -> Self {
        let (send_filled, filled) = sync_channel(BLOCKS_AHEAD);
        let (emptied, receive_emptied) = channel();
        // The thread is never joined, since after a refusal it may be blocked on a pipe that never closes.
        let spawned = thread::Builder::new().name("log reader".into()).spawn(move || {
            if let Err(stop) = split(input, &send_filled, &receive_emptied) {
                let _ = send_filled.send(Err(stop));
            }
        });
        let interruption = spawned.err();
        Self { filled, emptied, block: Block::default(), next_in_block: 0, number: 1, interruption }
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<Line<'_>>, ReadError> {
        while self.next_in_block == self.block.lines.len() {
            if !self.take_next_block()? {
                return Ok(None);
            }
        }
        let (range, ending) = self.block.lines[self.next_in_block].clone();
        let text = &self.block.bytes[range];
        let line =
            Line { text: text.strip_suffix(b"\r").unwrap_or(text), ending, number: self.number };
        self.next_in_block += 1;
        self.number += u64::from(ending == Ending::Newline);
        Ok(Some(line))
    }

    /// How many lines with an end have been returned.
    pub fn count(&self) -> u64 {
        self.number - 1
    }

    /// The error that ended the input early.
    pub fn take_interruption(&mut self) -> Option<io::Error> {
        self.interruption.take()
    }

    fn take_next_block(&mut self) -> Result<bool, ReadError> {
        self.next_in_block = 0;
        let used = std::mem::take(&mut self.block);
        if used.bytes.len() == BLOCK_BYTES {
            let _ = self.emptied.send(used);
        }
        match self.filled.recv() {
            Ok(Ok(block)) => {
                self.block = block;
                return Ok(true);
            }
            Ok(Err(Stop::LineTooLong)) => return Err(ReadError::LineTooLong { line: self.number }),
            Ok(Err(Stop::Io(error))) if error.kind() == io::ErrorKind::FileTooLarge => {
                return Err(error.into());
            }
            Ok(Err(Stop::Io(error))) => self.interruption = Some(error),
            Err(_) => {}
        }
        Ok(false)
    }
}

fn split(
    mut input: Box<dyn Read + Send>,
    filled: &SyncSender<Result<Block, Stop>>,
    emptied: &Receiver<Block>,
) -> Result<(), Stop> {
    let mut block = Block { bytes: vec![0; BLOCK_BYTES], lines: Vec::new() };
    let (mut length, mut line_start) = (0, 0);
    loop {
        let read = match input.read(&mut block.bytes[length..]) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) => Err(None),
            other => other.map_err(Some),
        };
        match read {
            Ok(count) => {
                line_start = block.find_lines(line_start, length..length + count);
                length += count;
            }
            Err(error) => {
                if line_start < length {
                    block.lines.push((line_start..length, Ending::None));
                }
                let _ = filled.send(Ok(block));
                return error.map_or(Ok(()), |error| Err(Stop::Io(error)));
            }
        }
        if length < block.bytes.len() {
            continue;
        }
        let unfinished = length - line_start;
        if unfinished >= MAX_LINE_BYTES {
            return Err(Stop::LineTooLong);
        }
        if line_start == 0 {
            block.bytes.resize(length + BLOCK_BYTES, 0);
            continue;
        }
        let mut next = emptied.try_recv().unwrap_or_default();
        next.lines.clear();
        next.bytes.resize(BLOCK_BYTES, 0);
        next.bytes[..unfinished].copy_from_slice(&block.bytes[line_start..]);
        (length, line_start) = (unfinished, 0);
        if filled.send(Ok(std::mem::replace(&mut block, next))).is_err() {
            return Ok(());
        }
    }
}

impl Block {
    /// Notes the lines that end within `fresh`, and returns where the unfinished one starts.
    fn find_lines(&mut self, mut line_start: usize, fresh: Range<usize>) -> usize {
        let mut cursor = fresh.start;
        while let Some(offset) = memchr::memchr2(b'\n', 0, &self.bytes[cursor..fresh.end]) {
            let end = cursor + offset;
            cursor = end + 1;
            if self.bytes[end] == b'\n' {
                self.lines.push((line_start..end, Ending::Newline));
            } else {
                self.lines.push((line_start..end, Ending::Nul));
                cursor +=
                    self.bytes[cursor..fresh.end].iter().take_while(|&&byte| byte == 0).count();
            }
            line_start = cursor;
        }
        line_start
    }
}
