//! A record's comma-separated fields, and the numbers in them.

use jitscope::clock::Timestamp;
use jitscope::event::CodeAddr;

/// The fields of a record that have not been taken yet.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a>(Option<&'a [u8]>);

impl<'a> Iterator for Fields<'a> {
    type Item = &'a [u8];

    /// Use this for short fields, where a plain loop is faster than `memchr`.
    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        let rest = self.0?;
        Some(self.cut(rest, rest.iter().position(|&byte| byte == b',')))
    }
}

impl<'a> Fields<'a> {
    pub fn new(record: &'a [u8]) -> Self {
        Self(Some(record))
    }

    /// Like `next`, for a field that may be long.
    pub fn long(&mut self) -> Option<&'a [u8]> {
        let rest = self.0?;
        Some(self.cut(rest, memchr::memchr(b',', rest)))
    }

    /// A field that older logs lack.
    pub fn or_empty(&mut self) -> &'a [u8] {
        self.long().unwrap_or_default()
    }

    /// All that is left, commas included.
    pub fn rest(self) -> Option<&'a [u8]> {
        self.0
    }

    /// Takes a field that an old V8 put in quotes and left the commas of as they were.
    pub fn quoted(&mut self) -> Option<&'a [u8]> {
        let inner = self.0?.strip_prefix(b"\"")?;
        let end = memchr::memmem::find(inner, b"\",");
        let text =
            end.map_or_else(|| inner.strip_suffix(b"\"").unwrap_or(inner), |end| &inner[..end]);
        self.0 = end.map(|end| &inner[end + 2..]);
        Some(text)
    }

    pub fn number<T: TryFrom<u64>>(&mut self) -> Option<T> {
        let field = self.next()?;
        let number = if field.starts_with(b"0x") { address(field) } else { decimal(field) };
        number?.try_into().ok()
    }

    pub fn signed(&mut self) -> Option<i64> {
        signed(self.next()?)
    }

    /// A number for which -1 or nothing means "none".
    pub fn index(&mut self) -> Option<Option<u32>> {
        match self.next()? {
            b"" => Some(None),
            field => signed(field).map(|number| number.try_into().ok()),
        }
    }

    /// A line or column, 0 if unknown.
    pub fn ordinal(&mut self) -> Option<u32> {
        self.index().map(Option::unwrap_or_default)
    }

    pub fn time(&mut self) -> Option<Timestamp> {
        self.signed().map(|micros| Timestamp(micros.max(0) as u64))
    }

    pub fn address(&mut self) -> Option<u64> {
        address(self.next()?)
    }

    pub fn code_addr(&mut self) -> Option<CodeAddr> {
        self.address().map(CodeAddr)
    }

    /// An address for which zero means "none".
    pub fn nullable<T>(&mut self, wrap: fn(u64) -> T) -> Option<Option<T>> {
        self.address().map(|address| (address != 0).then(|| wrap(address)))
    }

    #[inline]
    fn cut(&mut self, rest: &'a [u8], comma: Option<usize>) -> &'a [u8] {
        self.0 = comma.map(|comma| &rest[comma + 1..]);
        &rest[..comma.unwrap_or(rest.len())]
    }
}

#[inline]
pub(crate) fn decimal(digits: &[u8]) -> Option<u64> {
    // Nineteen digits cannot overflow.
    if digits.is_empty() || digits.len() > 19 {
        return std::str::from_utf8(digits).ok()?.parse().ok();
    }
    digits.iter().try_fold(0, |value, byte| {
        byte.is_ascii_digit().then(|| value * 10 + u64::from(byte - b'0'))
    })
}

pub(crate) fn signed(text: &[u8]) -> Option<i64> {
    match text.strip_prefix(b"-") {
        Some(digits) => 0i64.checked_sub_unsigned(decimal(digits)?),
        None => decimal(text)?.try_into().ok(),
    }
}

/// Hexadecimal with or without `0x`, which old Windows builds leave out.
#[inline]
pub(crate) fn address(text: &[u8]) -> Option<u64> {
    let digits = text.strip_prefix(b"0x").unwrap_or(text);
    match leading_hex(digits) {
        (value, length @ 1..=16) if length == digits.len() => Some(value),
        // This is how glibc prints a null pointer.
        _ => (text == b"(nil)").then_some(0),
    }
}

/// The value and the number of the hexadecimal digits that `text` starts with.
#[inline]
pub(crate) fn leading_hex(text: &[u8]) -> (u64, usize) {
    const DIGIT_VALUES: [u8; 256] = {
        let mut values = [u8::MAX; 256];
        let mut byte = 0;
        while byte < 256 {
            if let Some(value) = (byte as u8 as char).to_digit(16) {
                values[byte] = value as u8;
            }
            byte += 1;
        }
        values
    };
    let mut value = 0;
    for (length, &byte) in text.iter().enumerate() {
        match DIGIT_VALUES[usize::from(byte)] {
            u8::MAX => return (value, length),
            digit => value = value << 4 | u64::from(digit),
        }
    }
    (value, text.len())
}

/// Splits a trailing `:number` off. A script's line offset can make the number negative.
pub(crate) fn split_ordinal(text: &[u8]) -> Option<(&[u8], u32)> {
    let colon = memchr::memrchr(b':', text)?;
    Some((&text[..colon], signed(&text[colon + 1..])?.try_into().unwrap_or(0)))
}
