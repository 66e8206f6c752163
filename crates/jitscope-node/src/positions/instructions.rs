//! The few instructions that lead to Maglev's exits, on each CPU.

pub(super) use cpu::{forward_branches, starts_with_exit};

pub(super) const EXIT_SIZE: usize = 4;

#[cfg(target_arch = "x86_64")]
mod cpu {
    /// An exit is `call [r13 + offset]`.
    pub fn starts_with_exit(code: &[u8]) -> bool {
        code.starts_with(&[0x41, 0xff, 0x55])
    }

    /// The end and the target of each conditional jump. That of a backward one is far past the code.
    pub fn forward_branches(code: &[u8]) -> impl Iterator<Item = (usize, usize)> {
        code.windows(6).enumerate().filter_map(|(start, instruction)| {
            let &[0x0f, 0x80..=0x8f, a, b, c, d] = instruction else { return None };
            let end = start + instruction.len();
            Some((end, end + u32::from_le_bytes([a, b, c, d]) as usize))
        })
    }
}

#[cfg(target_arch = "aarch64")]
mod cpu {
    const SIZE: usize = 4;

    /// An exit is a `bl`.
    pub fn starts_with_exit(code: &[u8]) -> bool {
        code.first_chunk().is_some_and(|&bytes| u32::from_le_bytes(bytes) >> 26 == 0b10_0101)
    }

    /// The end and the target of each conditional branch that leads forward.
    pub fn forward_branches(code: &[u8]) -> impl Iterator<Item = (usize, usize)> {
        code.as_chunks::<SIZE>().0.iter().enumerate().filter_map(|(index, &bytes)| {
            let word = u32::from_le_bytes(bytes);
            let distance_bits = match word >> 24 {
                // `b.cond`, `cbz` and `cbnz`.
                0x54 | 0x34 | 0x35 | 0xb4 | 0xb5 => 19,
                // `tbz` and `tbnz`.
                0x36 | 0x37 | 0xb6 | 0xb7 => 14,
                _ => return None,
            };
            let distance = (word >> 5) as usize % (1 << distance_bits);
            let is_forward = distance >> (distance_bits - 1) == 0;
            is_forward.then_some(((index + 1) * SIZE, (index + distance) * SIZE))
        })
    }
}
