//! Ticks are most of a large log, and each shares most of its outer frames with the one before.
//! So only the text that differs is parsed.

use jitscope::event::CodeAddr;

use crate::fields::{Fields, address, leading_hex};

#[derive(Default)]
pub(crate) struct TickState {
    pub too_deep: bool,
    /// The last stack's text.
    text: Vec<u8>,
    stack: Stack,
    spare: Stack,
}

#[derive(Default)]
struct Stack {
    frames: Vec<CodeAddr>,
    /// For each frame, the length of the text from its start to the end of the line.
    tails: Vec<usize>,
}

impl TickState {
    /// The frames of the latest tick.
    pub fn frames(&self) -> &[CodeAddr] {
        &self.stack.frames
    }

    pub fn read_stack(&mut self, text: &[u8], pc: CodeAddr, v8_major: Option<u32>) {
        let shared = common_suffix(text, &self.text);
        // A frame is reused only if the comma before it is shared too, or it starts both lines.
        let whole_line = shared == text.len() && shared == self.text.len();
        let reused_from = self.stack.tails.partition_point(|&tail| tail >= shared && !whole_line);
        let reused_text = self.stack.tails.get(reused_from).copied().unwrap_or(0);

        let (old, new) = (&self.stack, &mut self.spare);
        new.frames.clear();
        new.tails.clear();
        let (mut rest, mut running, mut has_offsets) = (text, pc.0, false);
        while rest.len() > reused_text {
            let (frame, length) = match rest.strip_prefix(b"0x").map(leading_hex) {
                Some((frame, digits)) if rest.get(2 + digits).is_none_or(|&next| next == b',') => {
                    (Some(frame), 2 + digits)
                }
                _ => {
                    let field = Fields::new(rest).or_empty();
                    let offset = offset(field, v8_major);
                    has_offsets |= offset.is_some();
                    running = running.wrapping_add_signed(offset.unwrap_or(0));
                    (offset.map(|_| running).or_else(|| address(field)), field.len())
                }
            };
            if let Some(frame) = frame {
                new.frames.push(CodeAddr(frame));
                new.tails.push(rest.len());
            }
            rest = rest.get(length + 1..).unwrap_or_default();
        }
        new.frames.extend_from_slice(&old.frames[reused_from..]);
        new.tails.extend_from_slice(&old.tails[reused_from..]);
        std::mem::swap(&mut self.stack, &mut self.spare);

        self.text.clear();
        if has_offsets {
            // The same text means other frames after another pc.
            self.stack.tails.fill(usize::MAX);
            self.text.push(b'\n');
        } else {
            self.text.extend_from_slice(text);
        }
    }
}

/// `+n` or `-n`: the distance from the last such frame, or from pc.
fn offset(field: &[u8], v8_major: Option<u32>) -> Option<i64> {
    let (sign, digits) = match field {
        [b'+', digits @ ..] => (1, digits),
        [b'-', digits @ ..] => (-1, digits),
        _ => return None,
    };
    let is_hex = v8_major.is_none_or(|major| major < 11);
    let distance = if is_hex { address(digits) } else { Fields::new(digits).number() };
    Some((distance? as i64).wrapping_mul(sign))
}

fn common_suffix(a: &[u8], b: &[u8]) -> usize {
    const CHUNK: usize = 16;
    let chunks = a.as_rchunks::<CHUNK>().1.iter().rev().zip(b.as_rchunks::<CHUNK>().1.iter().rev());
    let shared = CHUNK * chunks.take_while(|(a, b)| a == b).count();
    let bytes = a[..a.len() - shared].iter().rev().zip(b[..b.len() - shared].iter().rev());
    shared + bytes.take_while(|(a, b)| a == b).count()
}
