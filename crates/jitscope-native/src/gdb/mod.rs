//! GDB's JIT interface: a list of ELF images in memory, which the debugger reads as it changes.
//!
//! See "JIT Compilation Interface" in GDB's manual.

mod dwarf;
mod elf;
mod interface;
mod registry;
mod symbol;

use std::cell::Cell;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use jitscope_core::{Event, Listener, ListenerError};

use crate::common::cpu::Cpu;
use crate::common::is_machine_code;
use crate::common::process::ForkSafe;
use registry::{Owner, Registry};
use symbol::Symbol;

/// All VMs share one registry, because their code may be interleaved in memory and GDB's images
/// must not overlap.
static REGISTRY: ForkSafe<Registry> = ForkSafe::new(Registry::new());
static IN_USE: AtomicBool = AtomicBool::new(false);

thread_local! {
    static OPEN_BATCHES: Cell<usize> = const { Cell::new(0) };
}

/// Gives GDB the names, lines and unwind data of code. Dropping it takes them back.
///
/// GDB knows of code when the event returns, so a breakpoint is in place before the code first
/// runs. A debugger that attaches later finds it all too. To report much at once, use a
/// [`batch`](super::batch()).
///
/// ```
/// let dispatcher = jitscope::Dispatcher::new();
/// dispatcher.add(std::sync::Arc::new(jitscope::listeners::Gdb::new()?));
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// An executable that will be stripped must export the interface's two symbols, by linking with
/// `-Wl,--export-dynamic-symbol=__jit_debug_*`.
#[derive(Debug)]
pub struct Gdb {
    owner: Owner,
}

impl Gdb {
    /// Fails on a CPU other than x86-64 and AArch64.
    pub fn new() -> io::Result<Self> {
        Cpu::host()?;
        IN_USE.store(true, Ordering::Relaxed);
        Ok(Self { owner: REGISTRY.with(Registry::new_owner) })
    }
}

impl Listener for Gdb {
    fn on_event(&self, event: &Event<'_>) -> Result<(), ListenerError> {
        match event {
            Event::CodeCreated(code) if is_machine_code(code) => {
                let symbol = Symbol::of(code);
                change(|registry| registry.add(self.owner, code.addr, code.size, symbol))
            }
            Event::CodeMoved(moved) => change(|registry| registry.relocate(moved.from, moved.to)),
            Event::CodeDeleted(deleted) => change(|registry| registry.remove(deleted.addr)),
            _ => Ok(()),
        }
    }

    fn flush(&self) -> Result<(), ListenerError> {
        REGISTRY.with(Registry::publish)
    }

    fn name(&self) -> &str {
        "gdb"
    }
}

impl Drop for Gdb {
    fn drop(&mut self) {
        _ = change(|registry| registry.remove_all_of(self.owner));
    }
}

pub(super) fn begin_batch() {
    OPEN_BATCHES.set(OPEN_BATCHES.get() + 1);
}

pub(super) fn end_batch() {
    OPEN_BATCHES.set(OPEN_BATCHES.get() - 1);
    if IN_USE.load(Ordering::Relaxed) {
        // A change that cannot be published stays pending, so the next event or flush reports the
        // error.
        _ = change(|_| {});
    }
}

fn change(edit: impl FnOnce(&mut Registry)) -> Result<(), ListenerError> {
    REGISTRY.with(|registry| {
        edit(registry);
        if OPEN_BATCHES.get() > 0 { Ok(()) } else { registry.publish() }
    })
}
