//! The tables for the runtime around the VM.

use std::time::Duration;

use crate::cpu::CpuTable;
use crate::event_loop::{LoopTable, Sampled};
use crate::loading::{Ledger, LoadState};
use crate::profile::Activity;

pub(super) struct Host {
    pub loops: LoopTable,
    pub cpu: CpuTable,
    /// That of the isolate which is being read.
    pub ledger: Ledger,
    /// Each with the index of its isolate.
    pub finished_ledgers: Vec<(usize, Ledger)>,
}

impl Host {
    pub fn new(least_stall: Duration) -> Self {
        let (cpu, ledger, finished_ledgers) = Default::default();
        Self { loops: LoopTable::new(least_stall), cpu, ledger, finished_ledgers }
    }

    #[inline]
    pub fn add_sample(&mut self, sample: Sampled, mut state: LoadState) {
        if matches!(sample.activity, Activity::Gc | Activity::Logging) && !state.is_under_loader() {
            state = self.ledger.state_during_gc(sample.at);
        }
        self.loops.add_sample(Sampled { is_under_loader: state.is_under_loader(), ..sample });
        let (time, cost) = match sample.activity {
            Activity::Logging => (Duration::ZERO, None),
            Activity::Idle => (sample.time, None),
            _ => (sample.time, Some(sample.cost)),
        };
        self.ledger.add_sample(sample.at, time, state, cost);
    }
}
