//! What a thread writes to its queue: a header word, a time word, then perhaps an encoded event.
//!
//! ```text
//! header bits   0-1 destinations   2-4 kind   5-31 site, or words of body   32-63 span's serial
//! ```

use crate::Flags;

pub(super) const HEAD_WORDS: usize = 2;
pub(super) const MAX_BODY_WORDS: usize = (1 << 27) - 1;

/// The flags whose events go through the queue.
pub(super) const BUFFERED: Flags =
    Flags::from_bits(Flags::RECORDING.bits() | Flags::MONITORING.bits());

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// A span begins at a site. There is no body.
    OpenSite,
    /// The span in the body begins.
    Open,
    /// A span ends. A body holds further arguments.
    Close,
    /// A span ends, and the time word holds its duration in nanoseconds.
    CloseAfter,
    /// A span begins at a site. The body holds the site and the values of its arguments.
    OpenPacked,
    /// The body is a whole event.
    Event,
}

#[derive(Clone, Copy)]
pub(super) struct Header(pub(super) u64);

impl Header {
    #[inline]
    pub(super) fn new(kind: Kind, destinations: Flags, payload: usize, serial: u32) -> Self {
        let destinations = u64::from((destinations & BUFFERED).bits());
        Self(destinations | (kind as u64) << 2 | (payload as u64) << 5 | u64::from(serial) << 32)
    }

    #[inline]
    pub(super) fn destinations(self) -> Flags {
        Flags::from_bits(self.0 as u8) & BUFFERED
    }

    #[inline]
    pub(super) fn kind(self) -> Kind {
        match self.0 >> 2 & 7 {
            0 => Kind::OpenSite,
            1 => Kind::Open,
            2 => Kind::Close,
            3 => Kind::CloseAfter,
            4 => Kind::OpenPacked,
            _ => Kind::Event,
        }
    }

    #[inline]
    pub(super) fn payload(self) -> usize {
        (self.0 as u32 >> 5) as usize
    }

    #[inline]
    pub(super) fn body_words(self) -> usize {
        if self.kind() == Kind::OpenSite { 0 } else { self.payload() }
    }

    /// Whether the record is of this kind, and is for the recording alone.
    #[inline]
    pub(super) fn is_only_recorded(self, kind: Kind) -> bool {
        self.0 & 0b11111 == Self::new(kind, Flags::RECORDING, 0, 0).0
    }

    #[inline]
    pub(super) fn serial(self) -> u32 {
        (self.0 >> 32) as u32
    }
}
