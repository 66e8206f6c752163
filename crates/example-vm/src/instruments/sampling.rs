//! Tells the sampler what the thread is doing, and which of the program's functions are running.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use jitscope::event::{CodeAddr, VmState};
use jitscope::sampler::{Hook, Sample, Stack};

use super::{COMPILED_IN, Instruments};
use crate::call_stack::CallStack;

/// Puts the thread back to running the program when it is dropped.
pub struct InState<'i>(&'i Instruments);

struct ProgramFrames {
    calls: Arc<CallStack>,
    machine_code: Range<u64>,
}

impl Instruments {
    pub fn sample_this_thread(
        &mut self,
        calls: Arc<CallStack>,
        machine_code: Range<u64>,
    ) -> Result<(), String> {
        let attach = || self.sampler.sample_this_thread_with(ProgramFrames { calls, machine_code });
        self.thread = COMPILED_IN.then(attach).transpose().map_err(|error| error.to_string())?;
        Ok(())
    }

    #[inline]
    pub fn enter(&self, state: VmState) -> InState<'_> {
        self.set_state(state);
        InState(self)
    }

    /// This is on a hot path, so it does not even store the state while nobody listens.
    #[inline]
    pub fn serving_cache<T>(&self, serve: impl FnOnce() -> T) -> T {
        if !self.is_active() {
            return serve();
        }
        let _state = self.enter(VmState::InlineCache);
        serve()
    }

    #[inline]
    fn set_state(&self, state: VmState) {
        if let Some(thread) = self.thread.as_ref().filter(|_| COMPILED_IN) {
            thread.set_state(state);
        }
    }
}

impl Drop for InState<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.set_state(VmState::Js);
    }
}

#[allow(unsafe_code)]
// SAFETY: it only loads atomics and calls the methods of its arguments.
unsafe impl Hook for ProgramFrames {
    fn fill(&self, stack: &Stack, sample: &mut Sample<'_>) {
        let is_in_machine_code = self.machine_code.contains(&stack.pc().0);
        if sample.state == VmState::Js && !is_in_machine_code {
            sample.state = VmState::Interpreter;
        }
        // The frames below are complete, so there is no caller to guess from this word.
        sample.top_of_stack = None;
        // Machine code that is running is known by the sample's own address.
        for frame in self.calls.frames().skip(is_in_machine_code.into()) {
            // A call leaves its return address just below the caller's stack pointer.
            let slot = frame.machine_sp.load(Ordering::Relaxed).checked_sub(8);
            let call =
                slot.and_then(|it| stack.read(it)).filter(|it| self.machine_code.contains(it));
            sample.push(call.map_or(frame.instruction(), CodeAddr));
        }
    }
}
