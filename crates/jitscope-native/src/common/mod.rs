//! What the listeners for native tools have in common.

// Each listener uses only part of this module, so dead code is reported only when all of them are
// built.
#![cfg_attr(
    not(all(feature = "gdb", feature = "jitdump", feature = "perf-map", feature = "vtune")),
    allow(dead_code)
)]

pub(super) mod cpu;
pub(super) mod eh_frame;
pub(super) mod lines;
pub(super) mod names;
pub(super) mod process;
pub(super) mod shared_file;

use jitscope_core::event::{Code, Tier};

/// Whether the CPU can ever be found executing this code.
pub(super) fn is_machine_code(code: &Code<'_>) -> bool {
    code.tier != Tier::Interpreted
        && !code.made_up
        && code.size != 0
        && code.addr.0 != 0
        && code.addr.0.checked_add(code.size.into()).is_some()
}
