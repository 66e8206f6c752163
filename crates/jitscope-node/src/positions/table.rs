//! V8's `SourcePositionTable`. Each entry is two variable-length differences from the one before:
//! of code offset, and of source position.

use jitscope::event::{Position, SourcePoint};

/// Where an entry says whether it starts a statement.
#[derive(Clone, Copy)]
pub(super) enum Dialect {
    /// In the sign of the code offset's difference. Up to Node 24.
    Sign,
    /// In two bits below that difference.
    LowBits,
}

/// `None` unless the whole table is made of places in JavaScript, within code of this size.
pub(super) fn decode(table: &[u8], dialect: Dialect, code_size: usize) -> Option<Vec<Position>> {
    let (mut bytes, mut entries) = (table.iter().copied(), Vec::new());
    // A function's entry comes before its first bytecode.
    let (mut code_offset, mut position) = (-1_i64, 0_u64);
    while bytes.len() > 0 {
        let step = next_number(&mut bytes)?;
        code_offset += i64::from(
            u32::try_from(match dialect {
                Dialect::Sign => step >> 1,
                Dialect::LowBits => step >> 2,
            })
            .ok()?,
        );
        let difference = next_number(&mut bytes)?;
        position = position.wrapping_add((difference >> 1) ^ (difference & 1).wrapping_neg());
        let offset =
            u32::try_from(code_offset.max(0)).ok().filter(|&it| it as usize <= code_size)?;
        entries.push(Position::new(offset, source_point(position)?));
    }
    Some(entries)
}

/// V8's `SourcePosition`, from the lowest bit: one that marks C++ source, 30 of script offset and 16
/// of inlining id. The numbers are stored plus one, and zero means none.
pub(super) fn source_point(word: u64) -> Option<SourcePoint> {
    let offset = ((word >> 1) as u32 & ((1 << 30) - 1)).checked_sub(1);
    let inlining = u32::from((word >> 31) as u16).checked_sub(1);
    (word & 1 == 0 && word >> 47 == 0).then(|| SourcePoint::new().offset(offset).inlining(inlining))
}

/// Seven bits a byte, lowest first.
pub(super) fn next_number(bytes: &mut impl Iterator<Item = u8>) -> Option<u64> {
    let mut value = 0;
    for (shift, byte) in (0..64).step_by(7).zip(bytes) {
        value |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(value);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offsets(table: &[u8], dialect: Dialect, code_size: usize) -> Option<Vec<(u32, u32)>> {
        let entries = decode(table, dialect, code_size)?.into_iter();
        entries.map(|it| Some((it.code_offset, it.source.offset?))).collect()
    }

    #[test]
    fn one_function_in_node_24_and_26() {
        let sign = [0x01, 0xb8, 0x03, 0x02, 0x2c, 0x04, 0x20, 0x16, 0x20, 0x16, 0x2c];
        let low_bits = [0x02, 0xb8, 0x03, 0x07, 0x2c, 0x0b, 0x20, 0x2f, 0x20, 0x2f, 0x2c];
        let logged = Some(vec![(0, 109), (0, 120), (2, 128), (13, 136), (24, 147)]);
        assert_eq!(offsets(&sign, Dialect::Sign, 25), logged);
        assert_eq!(offsets(&low_bits, Dialect::LowBits, 25), logged);
        assert_eq!(offsets(&low_bits, Dialect::Sign, 25), None);
        assert_eq!(offsets(&sign[..10], Dialect::Sign, 25), None);
    }
}
