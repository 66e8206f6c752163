//! The frames of one tick.

use jitscope::event::{CodeAddr, Tick};

use super::code::Frame;

#[derive(Default)]
pub(super) struct Stack {
    /// Outermost first.
    pub frames: Vec<Frame>,
    /// How many of them, from the outermost, the tick before had too.
    pub shared: usize,
    /// Where the frames that can be shared were found.
    addresses: Vec<CodeAddr>,
    outdated: bool,
    fresh: Vec<Frame>,
}

impl Stack {
    /// Says that an address may have come to mean something else.
    pub fn forget(&mut self) {
        self.outdated = true;
    }

    /// Looks frames up innermost first: that order decides how namesakes are numbered.
    pub fn resolve(&mut self, tick: &Tick<'_>, mut frame_at: impl FnMut(CodeAddr) -> Frame) {
        if std::mem::take(&mut self.outdated) {
            self.addresses.clear();
        }
        // The word is a return address only if the running code has no frame of its own.
        let word = tick.top_of_stack.filter(|_| tick.callback.is_none());
        let frameless_caller = word.map(&mut frame_at).filter(|frame| frame.is_function);
        self.fresh.clear();
        self.fresh.push(frame_at(tick.callback.unwrap_or(tick.pc)));
        self.fresh.extend(frameless_caller);

        let pairs = self.addresses.iter().zip(tick.frames.iter().rev());
        let known = pairs.take_while(|(old, new)| old == new).count();
        let unknown = &tick.frames[..tick.frames.len() - known];
        self.fresh.extend(unknown.iter().map(|&addr| frame_at(addr)));
        self.addresses.truncate(known);
        self.addresses.extend(unknown.iter().rev());

        let pairs = self.frames[known..].iter().zip(self.fresh.iter().rev());
        self.shared = known + pairs.take_while(|(old, new)| old == new).count();
        self.frames.truncate(known);
        self.frames.extend(self.fresh.iter().rev());
    }
}
