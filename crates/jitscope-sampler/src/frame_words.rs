//! A sample's frames as words in the ring. An address takes one word. A function takes two: a mark
//! with its tier and position, and then its id.

use jitscope_core::Dispatcher;
use jitscope_core::event::{CodeAddr, FunctionId, Tier};

/// No address starts with these 16 bits, on any CPU.
const MARK: u64 = 0xfffe;
const MARK_SHIFT: u32 = 48;

pub(super) fn is_mark(word: u64) -> bool {
    word >> MARK_SHIFT == MARK
}

pub(super) fn of_function(id: FunctionId, position: u32, tier: Tier) -> [u64; 2] {
    [MARK << MARK_SHIFT | (tier as u64) << u32::BITS | u64::from(position), id.0]
}

/// Replaces each function's two words with the address that stands for it.
pub(super) fn resolve(words: &mut Vec<CodeAddr>, dispatcher: &Dispatcher) {
    let (mut next, mut count) = (0, 0);
    while let Some(&CodeAddr(word)) = words.get(next) {
        let id = words.get(next + 1).filter(|_| is_mark(word)).map(|id| FunctionId(id.0));
        words[count] = id.map_or(CodeAddr(word), |id| {
            let tier = Tier::ALL.get(usize::from((word >> u32::BITS) as u8)).copied();
            dispatcher.address_in_declared(id, word as u32, tier.unwrap_or_default())
        });
        (next, count) = (next + 1 + usize::from(id.is_some()), count + 1);
    }
    words.truncate(count);
}
