//! Cuts a trace into the texts of its events, by brackets and quotes alone.
//!
//! A JSON parser would give up on the whole file at a missing end or at one bad event.

use std::io::{self, BufRead, BufReader, Read};

use crate::error::{MAX_EVENT_BYTES, ReadError};
use crate::strings;

const BUFFER_BYTES: usize = 64 << 10;

pub(crate) enum Piece<'a> {
    Whole(&'a [u8]),
    /// The last event up to its last whole object, with the brackets closed. It may be empty.
    CutOff(&'a [u8]),
    /// A run of bytes that belong to no event.
    Stray,
}

pub(crate) struct Splitter<R> {
    input: BufReader<R>,
    offset: u64,
    place: Place,
    found_events: bool,
    interruption: Option<io::Error>,
    text: Vec<u8>,
    text_offset: u64,
    /// The brackets that would close `text`, outermost first.
    closers: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Outside,
    /// In the object around the events.
    Wrapper,
    Events {
        wrapped: bool,
    },
}

impl<R: Read> Splitter<R> {
    pub fn new(input: R) -> Self {
        Self {
            input: BufReader::with_capacity(BUFFER_BYTES, input),
            offset: 0,
            place: Place::Outside,
            found_events: false,
            interruption: None,
            text: Vec::new(),
            text_offset: 0,
            closers: Vec::new(),
        }
    }

    /// The next piece, and the offset at which it starts.
    pub fn next(&mut self) -> Result<Option<(u64, Piece<'_>)>, ReadError> {
        while let Some(byte) = self.peek() {
            let offset = self.offset;
            match (self.place, byte) {
                (_, b',' | b':') => self.advance(1),
                _ if byte.is_ascii_whitespace() => self.advance(1),
                (Place::Events { .. }, b'{') => {
                    let piece = if self.read_value()? { Piece::Whole } else { Piece::CutOff };
                    return Ok(Some((offset, piece(&self.text))));
                }
                (Place::Events { wrapped: true }, b']') => self.enter(Place::Wrapper),
                (Place::Events { .. }, b']') | (Place::Wrapper, b'}') => self.enter(Place::Outside),
                (Place::Outside, b'{') => self.enter(Place::Wrapper),
                (Place::Outside, b'[') => self.enter(Place::Events { wrapped: false }),
                (Place::Wrapper, b'[') if self.text == br#""traceEvents""# => {
                    self.text.clear();
                    self.enter(Place::Events { wrapped: true });
                }
                (Place::Wrapper, b'"' | b'[' | b'{') => _ = self.read_value()?,
                // This is part of a number, or of `true`, `false` or `null`.
                (Place::Wrapper, _) => self.advance(1),
                _ if !self.found_events => return Err(ReadError::NotATrace),
                _ => {
                    self.advance(1);
                    while self.peek().is_some_and(|byte| !b"{]".contains(&byte)) {
                        self.advance(1);
                    }
                    return Ok(Some((offset, Piece::Stray)));
                }
            }
        }
        let failure = self.interruption.as_ref().map(io::Error::kind);
        if self.found_events && failure != Some(io::ErrorKind::FileTooLarge) {
            return Ok(None);
        }
        Err(self.interruption.take().map_or(ReadError::NotATrace, ReadError::Io))
    }

    /// Why the input ended early. The format allows a list that is never closed.
    pub fn cut_short(&self) -> Option<String> {
        let inside_an_event = (!self.closers.is_empty()).then(|| "it ends inside an event".into());
        self.interruption.as_ref().map(io::Error::to_string).or(inside_an_event)
    }

    fn enter(&mut self, place: Place) {
        self.advance(1);
        self.place = place;
        self.found_events |= matches!(place, Place::Events { .. });
    }

    /// Reads an object, array or string into `text`, and returns whether it was whole.
    fn read_value(&mut self) -> Result<bool, ReadError> {
        self.text.clear();
        self.closers.clear();
        self.text_offset = self.offset;
        // The text's length and depth after the latest bracket that closed.
        let (mut whole_length, mut whole_depth) = (0, 0);
        while let Some(mark) = self.copy_through(|bytes| bytes.iter().position(is_mark))? {
            match mark {
                b'"' if !self.read_string()? => break,
                b'"' => {}
                b'{' => self.closers.push(b'}'),
                b'[' => self.closers.push(b']'),
                _ => {
                    self.closers.pop();
                    (whole_length, whole_depth) = (self.text.len(), self.closers.len());
                }
            }
            if self.closers.is_empty() {
                return Ok(true);
            }
        }
        self.text.truncate(whole_length);
        self.text.extend(self.closers[..whole_depth].iter().rev());
        Ok(false)
    }

    /// Reads on from an opening quote, and returns whether the string ended.
    fn read_string(&mut self) -> Result<bool, ReadError> {
        let start = self.text.len() - 1;
        let is_unescaped = self.closers.len() == 1 && strings::is_v8_name_next(&self.text[..start]);
        while self.copy_through(|bytes| memchr::memchr(b'"', bytes))?.is_some() {
            if let Some(length) = strings::length(&self.text[start..], is_unescaped) {
                strings::mend(&mut self.text, start..start + length);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Appends the input to `text`, up to and including the byte that `find` picks.
    #[inline]
    fn copy_through(
        &mut self,
        find: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<Option<u8>, ReadError> {
        while self.peek().is_some() {
            let bytes = self.input.buffer();
            let found = find(bytes);
            let length = found.map_or(bytes.len(), |index| index + 1);
            self.text.extend_from_slice(&bytes[..length]);
            self.advance(length);
            if self.text.len() > MAX_EVENT_BYTES {
                return Err(ReadError::EventTooLong { offset: self.text_offset });
            }
            if found.is_some() {
                return Ok(self.text.last().copied());
            }
        }
        Ok(None)
    }

    #[inline]
    fn peek(&mut self) -> Option<u8> {
        while self.interruption.is_none() {
            match self.input.fill_buf() {
                Ok(bytes) => return bytes.first().copied(),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => self.interruption = Some(error),
            }
        }
        None
    }

    #[inline]
    fn advance(&mut self, bytes: usize) {
        self.input.consume(bytes);
        self.offset += bytes as u64;
    }
}

fn is_mark(byte: &u8) -> bool {
    matches!(byte, b'"' | b'{' | b'}' | b'[' | b']')
}
