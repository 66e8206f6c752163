use std::cell::Cell;

use jitscope::event::CodeAddr;

/// One compiled function. Its instructions hold no address of their own, so it can be moved by
/// copying. It is obsolete once only the code space refers to it.
pub struct MachineCode {
    pub(super) start: Cell<*const u8>,
    pub size: u32,
    /// The bytes that it takes up, including its padding.
    pub(super) room: usize,
    /// How many calls are inside it. Their return addresses pin it.
    pub(super) activations: Cell<u32>,
}

impl MachineCode {
    pub fn start(&self) -> *const u8 {
        self.start.get()
    }

    pub fn address(&self) -> CodeAddr {
        self.start().into()
    }

    pub fn while_running<T>(&self, run: impl FnOnce() -> T) -> T {
        self.activations.update(|count| count + 1);
        let result = run();
        self.activations.update(|count| count - 1);
        result
    }
}
