//! What the macros keep at each call site. Not part of the public interface.

use std::sync::{Mutex, OnceLock};

use jitscope_core::internal::lock;

use super::category::CachedCategory;
use super::packed::SiteId;
use super::{Arg, Phase, Thread, TraceEvent, Value};

/// A span with a fixed name and fixed argument names, which a recorder stores as one number.
pub struct Site {
    /// The macros test this before they evaluate the arguments.
    pub category: CachedCategory,
    name: &'static str,
    pub(super) arg_names: &'static [&'static str],
    id: OnceLock<SiteId>,
}

/// The start of a span from a call site, or the end of any span if that end has no arguments.
#[derive(Clone, Copy)]
pub struct Edge {
    pub(super) time: u64,
    pub(super) begins: Option<SpanStart>,
}

#[derive(Clone, Copy)]
pub(super) struct SpanStart {
    #[cfg_attr(not(feature = "perfetto"), expect(dead_code))]
    pub(super) id: SiteId,
    pub(super) site: &'static Site,
    /// The length of its packed values. The values of consecutive edges lie back to back in one
    /// buffer.
    pub(super) packed_bytes: u32,
}

static SITES: Mutex<Vec<&'static Site>> = Mutex::new(Vec::new());

/// Brings a list that is indexed by [`SiteId`] up to date.
pub(super) fn copy_new_sites(known: &mut Vec<&'static Site>) {
    known.extend_from_slice(&lock(&SITES)[known.len()..]);
}

impl Site {
    /// A site that registers itself when it is first reached.
    pub const fn new(
        group: &'static str,
        name: &'static str,
        arg_names: &'static [&'static str],
    ) -> Self {
        Self { category: CachedCategory::new(group), name, arg_names, id: OnceLock::new() }
    }

    pub(super) fn event(&self, phase: Phase) -> TraceEvent<'static> {
        TraceEvent::new(phase, self.category.group, self.name)
    }

    pub(super) fn args<'a>(&self, values: impl Iterator<Item = Value<'a>>) -> Vec<Arg<'a>> {
        self.arg_names.iter().zip(values).map(|(&name, value)| Arg::new(name, value)).collect()
    }

    #[inline]
    pub(super) fn id(&'static self) -> SiteId {
        *self.id.get_or_init(|| {
            let mut sites = lock(&SITES);
            sites.push(self);
            SiteId(sites.len() as u32 - 1)
        })
    }
}

impl Edge {
    pub(super) fn event(self, thread: Thread) -> TraceEvent<'static> {
        let event = match self.begins {
            Some(SpanStart { site, .. }) => site.event(Phase::Begin),
            None => TraceEvent::new(Phase::End, "", ""),
        };
        event.thread(thread).time_nanos(self.time)
    }

    /// Takes this edge's values off the front of the buffer that consecutive edges share.
    #[inline]
    pub(super) fn take_values<'a>(self, packed: &mut &'a [u8]) -> &'a [u8] {
        let length = self.begins.map_or(0, |begins| begins.packed_bytes as usize);
        packed.split_off(..length).unwrap_or_default()
    }
}
