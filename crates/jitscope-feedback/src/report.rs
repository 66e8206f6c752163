//! Turns a vector's misses into events.

use std::sync::Arc;

use jitscope_core::Dispatcher;
use jitscope_core::clock::Timestamp;
use jitscope_core::event::{CodeAddr, FeedbackDump, IcState, IcTransition, ShapeId};

use super::vector::Reporter;
use super::{FeedbackVector, Slot, Vm};

impl<V: Vm> FeedbackVector<V> {
    /// Reports every miss from now on to `dispatcher`, as happening in the code that starts at
    /// `code`. Call it again if that code moves.
    pub fn report_to(&mut self, dispatcher: Arc<Dispatcher>, code: CodeAddr) {
        self.reporter = Some(Reporter { dispatcher, code });
    }

    /// Reports the printed vector as an [`Event::FeedbackDumped`](jitscope_core::Event::FeedbackDumped).
    pub fn dump(&self) {
        if let Some(Reporter { dispatcher, code }) = &self.reporter
            && dispatcher.is_active()
        {
            let (addr, length) = (std::ptr::from_ref(self).addr(), self.metadata().len());
            let (dump, text) =
                (FeedbackDump::new(addr as u64, length as u32, *code), self.to_string());
            dispatcher.emit(|| dump.text(&text).time(Timestamp::now()));
        }
    }

    /// Returns the slot's new state. `before` is `None` if there is no such slot.
    #[cold]
    #[inline(never)]
    pub(super) fn missed(
        &self,
        slot: Slot,
        before: Option<IcState>,
        shape: Option<ShapeId>,
        key: Option<&str>,
    ) -> IcState {
        let after = self.state(slot);
        if let Some(Reporter { dispatcher, code }) = &self.reporter
            && dispatcher.is_active()
            && let Some(before) = before
            && let Some(kind) = self.metadata().kind(slot).and_then(|kind| kind.ic_kind())
            && let Some(site) = self.metadata().site(slot)
        {
            let pc = CodeAddr(code.0.wrapping_add(site.code_offset.into()));
            let miss = IcTransition::new(kind, pc, before, after).key(key.unwrap_or(site.key));
            let miss = miss.line(site.line).column(site.column).shape(shape);
            dispatcher.emit(|| miss.time(Timestamp::now()));
        }
        after
    }
}
