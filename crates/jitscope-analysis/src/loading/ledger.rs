//! Keeps the time of loading in accounts, until it is known which module each is of.

use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::stage::LoadStep;
use super::state::LoadState;
use crate::costs::CostIdx;
use crate::program::{FunctionIdx, PositionIdx, ScriptIdx};

/// A wait for the next of several modules that load together is no longer than this.
const LONGEST_GAP: Duration = Duration::from_millis(250);
/// A collection this soon after a sample is taken to interrupt what that showed.
const SAME_WORK: Duration = Duration::from_millis(20);

/// One for each thread.
#[derive(Default)]
pub(crate) struct Ledger {
    pub(super) marks: Vec<Mark>,
    pub(super) entries: FxHashMap<(Account, Option<CostIdx>), Entry>,
    /// When a function of each script was last compiled in order to run it.
    pub(super) first_calls: FxHashMap<ScriptIdx, Duration>,
    latest: (Duration, LoadState),
}

/// A module was compiled.
pub(super) struct Mark {
    pub name: Arc<str>,
    pub script: Option<ScriptIdx>,
    pub at: Duration,
    pub is_es_module: bool,
    pub state: LoadState,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Account {
    /// The top level of a module.
    Run(FunctionIdx),
    /// The loader, for this call within this top level, before the mark with the index `next`.
    Loader { step: LoadStep, caller: Option<PositionIdx>, within: Option<FunctionIdx>, next: usize },
    /// The runtime alone, or nothing, before that mark.
    Gap { next: usize },
}

#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub time: Duration,
    pub ticks: u64,
    /// The time of its last sample.
    pub until: Duration,
}

impl Ledger {
    /// A script that no loader has compiled is no module, as when a program calls `vm`.
    pub fn add_module(&mut self, name: &str, at: Duration, is_es_module: bool, state: LoadState) {
        if state.step.is_some() {
            self.marks.push(Mark { name: name.into(), script: None, at, is_es_module, state });
        }
    }

    /// `cost` is `None` for a wait.
    #[inline]
    pub fn add_sample(
        &mut self,
        at: Duration,
        time: Duration,
        state: LoadState,
        cost: Option<CostIdx>,
    ) {
        self.latest = (at, state);
        let (next, LoadState { module, caller, step, .. }) = (self.marks.len(), state);
        let account = match (step, module) {
            (Some(step), within) => Account::Loader { step, caller, within, next },
            (None, Some(module)) if next > 0 => Account::Run(module),
            (None, None) if caller.is_none() && self.awaits_a_module(at) => Account::Gap { next },
            _ => return,
        };
        let entry = self.entries.entry((account, cost)).or_default();
        entry.time = entry.time.saturating_add(time);
        entry.ticks += u64::from(cost.is_some());
        entry.until = at.saturating_add(time);
    }

    pub fn add_first_call(&mut self, script: Option<ScriptIdx>, at: Duration) {
        self.first_calls.extend(script.filter(|_| !self.marks.is_empty()).zip(Some(at)));
    }

    /// Most of the collector's ticks have no stack.
    pub fn state_during_gc(&self, at: Duration) -> LoadState {
        let (time, state) = self.latest;
        if at.saturating_sub(time) < SAME_WORK { state } else { LoadState::default() }
    }

    /// The thread did nothing, perhaps while other threads read its modules.
    pub fn add_idle_time(&mut self, at: Duration, time: Duration) {
        if time < LONGEST_GAP && self.awaits_a_module(at.saturating_add(time)) {
            self.add_sample(at, time, LoadState::default(), None);
        }
    }

    pub fn find_scripts(&mut self, script_named: impl Fn(&str) -> Option<ScriptIdx>) {
        self.marks.iter_mut().for_each(|mark| mark.script = script_named(&mark.name));
    }

    fn awaits_a_module(&self, at: Duration) -> bool {
        self.marks
            .last()
            .is_some_and(|it| it.is_es_module && at.saturating_sub(it.at) < LONGEST_GAP)
    }
}
