//! Packets that differ only in their time are encoded once, and then copied.

use integer_encoding::VarInt;

/// Holds the longest packet of a bare span, with a ten-byte timestamp.
const CAPACITY: usize = 48;
const LENGTH_POSITION: usize = 1;

#[derive(Clone, Copy)]
pub(super) struct Template {
    bytes: [u8; CAPACITY],
    timestamp_position: u8,
}

impl Template {
    /// `packet` must end in a timestamp of zero.
    pub(super) fn of(packet: &[u8]) -> Self {
        let mut bytes = [0; CAPACITY];
        bytes[..packet.len()].copy_from_slice(packet);
        Self { bytes, timestamp_position: packet.len() as u8 - 1 }
    }

    #[inline]
    pub(super) fn put(&self, timestamp: u64, out: &mut Vec<u8>) {
        let (start, position) = (out.len(), usize::from(self.timestamp_position));
        // A copy of fixed size needs no call.
        out.extend_from_slice(&self.bytes);
        let packet = &mut out[start..];
        let length = position + timestamp.encode_var(&mut packet[position..]);
        packet[LENGTH_POSITION] = (length - LENGTH_POSITION - 1) as u8;
        out.truncate(start + length);
    }
}
