//! What happens when a change to code cannot wait for the ticks that came before it.
//!
//! A tick's addresses mean the code as last reported, so a change waits until the earlier ticks
//! are out. If the listeners are slow, that would stall the VM. The change then goes ahead and is
//! noted here, and the earlier ticks that it would falsify are reported as lost.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use jitscope_core::Event;
use jitscope_core::clock::monotonic_nanos;
use jitscope_core::event::{Code, CodeAddr};
use jitscope_core::internal::lock;

/// How long a change waits. A busy machine keeps a quick reporter off the CPU for less.
pub(super) const PATIENCE_NANOS: u64 = 50_000_000;
/// A report is slow if it takes this long for each sample.
const SLOW_SAMPLE_NANOS: u64 = 500_000;
/// After this many slow reports in a row, changes no longer wait at all.
const SLOW_REPORTS: u32 = 3;
const MAX_CHANGES: usize = 256;
const ANYWHERE: Range<u64> = 0..u64::MAX;

#[derive(Debug, Default)]
pub(super) struct Overtaking {
    slow_reports: AtomicU32,
    /// When each change went ahead, and the addresses that it gave a new meaning.
    changes: Mutex<Vec<(u64, Range<u64>)>>,
}

impl Overtaking {
    pub fn listeners_are_slow(&self) -> bool {
        self.slow_reports.load(Ordering::Relaxed) >= SLOW_REPORTS
    }

    pub fn add(&self, change: &Event<'_>) {
        self.slow_reports.store(SLOW_REPORTS, Ordering::Relaxed);
        let of =
            |code: &Code<'_>| code.addr.0..code.addr.0.saturating_add(u64::from(code.size) + 1);
        let addresses = match change {
            Event::CodeCreated(code) => of(code),
            Event::CallbackCreated(callback) => of(&callback.as_code()),
            // Neither says how long the code is.
            Event::CodeMoved(_) | Event::CodeDeleted(_) => ANYWHERE,
            _ => return,
        };
        let mut changes = lock(&self.changes);
        let addresses = if changes.len() == MAX_CHANGES { ANYWHERE } else { addresses };
        if addresses == ANYWHERE {
            changes.clear();
        }
        changes.push((monotonic_nanos(), addresses));
    }

    /// Whether a sample that was taken at `nanos` has an address whose meaning has since changed.
    pub fn falsifies(&self, nanos: u64, stack: impl Iterator<Item = CodeAddr> + Clone) -> bool {
        let holds = |addresses: &Range<u64>| stack.clone().any(|it| addresses.contains(&it.0));
        lock(&self.changes).iter().any(|(time, addresses)| nanos <= *time && holds(addresses))
    }

    /// Says that every sample from before `start` is out, and how many there were.
    pub fn caught_up(&self, start: u64, samples: u64) {
        lock(&self.changes).retain(|&(time, _)| time >= start);
        if samples > 0 {
            let is_slow = monotonic_nanos() - start > samples * SLOW_SAMPLE_NANOS;
            let before = self.slow_reports.load(Ordering::Relaxed);
            let now = if is_slow { before.saturating_add(1) } else { 0 };
            self.slow_reports.store(now, Ordering::Relaxed);
        }
    }
}
