//! Protobuf encoding straight into a buffer, and the numbers of the fields that we write.

use integer_encoding::VarInt;

/// Appends fields to the message that is being written.
pub(super) struct Message<'b>(pub(super) &'b mut Vec<u8>);

const VARINT: u32 = 0;
const FIXED_64: u32 = 1;
const DELIMITED: u32 = 2;

impl Message<'_> {
    #[inline]
    pub(super) fn uint(&mut self, field: u32, value: u64) {
        self.tag(field, VARINT);
        self.varint(value);
    }

    pub(super) fn fixed64(&mut self, field: u32, value: u64) {
        self.tag(field, FIXED_64);
        self.0.extend_from_slice(&value.to_le_bytes());
    }

    pub(super) fn text(&mut self, field: u32, text: &str) {
        self.nested(field, |message| message.0.extend_from_slice(text.as_bytes()));
    }

    /// Leaves one byte for the length, which is enough for most messages.
    #[inline]
    pub(super) fn nested(&mut self, field: u32, fill: impl FnOnce(&mut Self)) {
        self.tag(field, DELIMITED);
        self.0.push(0);
        let start = self.0.len();
        fill(self);
        match self.0.len() - start {
            length @ ..0x80 => self.0[start - 1] = length as u8,
            length => self.insert_length(start, length),
        }
    }

    #[cold]
    fn insert_length(&mut self, start: usize, length: usize) {
        self.0.splice(start - 1..start, length.encode_var_vec());
    }

    #[inline]
    fn tag(&mut self, field: u32, wire_type: u32) {
        self.varint(u64::from(field << 3 | wire_type));
    }

    #[inline]
    fn varint(&mut self, value: u64) {
        if value < 0x80 { self.0.push(value as u8) } else { self.long_varint(value) }
    }

    fn long_varint(&mut self, value: u64) {
        let mut bytes = [0; 10];
        let length = value.encode_var(&mut bytes);
        self.0.extend_from_slice(&bytes[..length]);
    }
}

macro_rules! fields {
    ($($message:ident { $($field:ident = $number:literal),* })*) => {$(
        pub(super) mod $message {
            $(pub const $field: u32 = $number;)*
        }
    )*};
}

fields! {
    trace { PACKET = 1 }
    packet {
        CLOCK_SNAPSHOT = 6, TIMESTAMP = 8, SEQUENCE_ID = 10, TRACK_EVENT = 11, INTERNED_DATA = 12,
        SEQUENCE_FLAGS = 13, CLOCK_ID = 58, DEFAULTS = 59, TRACK_DESCRIPTOR = 60
    }
    packet_defaults { TRACK_EVENT = 11, CLOCK_ID = 58 }
    clock_snapshot { CLOCKS = 1, PRIMARY_CLOCK = 2 }
    clock { ID = 1, TIMESTAMP = 2, IS_INCREMENTAL = 3 }
    interned { CATEGORIES = 1, EVENT_NAMES = 2, ANNOTATION_NAMES = 3 }
    interned_name { IID = 1, NAME = 2 }
    track_event {
        CATEGORY_IIDS = 3, ANNOTATIONS = 4, LEGACY_EVENT = 6, TYPE = 9, NAME_IID = 10,
        TRACK_UUID = 11, COUNTER_VALUE = 30, DOUBLE_COUNTER_VALUE = 44
    }
    legacy_event {
        PHASE = 2, UNSCOPED_ID = 6, BIND_ID = 8, BIND_TO_ENCLOSING = 12, FLOW_DIRECTION = 13
    }
    annotation {
        NAME_IID = 1, BOOL = 2, UINT = 3, INT = 4, DOUBLE = 5, STRING = 6, POINTER = 7,
        DICT_ENTRIES = 11, ARRAY_VALUES = 12
    }
    track { UUID = 1, NAME = 2, PROCESS = 3, THREAD = 4, PARENT_UUID = 5, COUNTER = 8 }
    process { PID = 1, NAME = 6 }
    thread { PID = 1, TID = 2, NAME = 5 }
}
