//! What the macros keep at each call site. Not part of the public interface.

use std::sync::{Mutex, OnceLock};

use jitscope_core::internal::lock;

use super::binding::{self, Binding};
use super::category::CachedCategory;
use super::recorder::HOOKED;
use super::{Arg, Category, Phase, Span, Thread, TraceEvent, Value, packed};

/// A span with a fixed name and fixed argument names, which a recorder stores as one number.
pub struct Site {
    /// Tested before the arguments are evaluated.
    pub category: CachedCategory,
    name: &'static str,
    pub(super) arg_names: &'static [&'static str],
    id: OnceLock<SiteId>,
}

/// Counts from 0 in the order in which sites are first reached.
#[derive(Clone, Copy)]
pub(super) struct SiteId(pub(super) u32);

/// The start of a site's span, or the bare end of any span.
#[derive(Clone, Copy)]
pub struct Edge {
    pub(super) time: u64,
    pub(super) begins: Option<Begins>,
}

#[derive(Clone, Copy)]
pub(super) struct Begins {
    #[cfg_attr(not(feature = "perfetto"), expect(dead_code))]
    pub(super) id: SiteId,
    pub(super) site: &'static Site,
    /// The length of its values. Those of a run of edges lie back to back.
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

    /// Begins the span with a value for each argument. The values may be taken.
    #[inline]
    pub fn open_with(&'static self, values: &mut [Value<'_>]) -> Span {
        let (category, id) = (self.category.get(), self.id());
        let flags = category.flags();
        if let Some(words) = packed::words_for(values)
            && !flags.is_empty()
            && !flags.intersects(HOOKED)
        {
            let binding = binding::current();
            if let Binding::Lane(lane) = &*binding {
                let handle = lane.open_packed(id, flags, values, words);
                return Span::new(binding, handle);
            }
        }
        self.open_as_event(category, values)
    }

    /// Begins the span, if its category is on.
    #[inline]
    pub fn open(&'static self) -> Span {
        if self.category.may_be_on() {
            std::hint::cold_path();
            self.open_if_on()
        } else {
            Span::OFF
        }
    }

    pub(super) fn event(&self, phase: Phase) -> TraceEvent<'static> {
        TraceEvent::new(phase, self.category.group, self.name)
    }

    pub(super) fn args<'a>(&self, values: impl Iterator<Item = Value<'a>>) -> Vec<Arg<'a>> {
        self.arg_names.iter().zip(values).map(|(&name, value)| Arg::new(name, value)).collect()
    }

    #[inline(never)]
    fn open_if_on(&'static self) -> Span {
        let (category, id) = (self.category.get(), self.id());
        let flags = category.flags();
        if !flags.is_empty() && !flags.intersects(HOOKED) {
            let binding = binding::current();
            if let Binding::Lane(lane) = &*binding {
                let handle = lane.open_site(id, flags);
                return Span::new(binding, handle);
            }
        }
        self.open_as_event(category, &mut [])
    }

    #[inline(never)]
    fn open_as_event(&self, category: &'static Category, values: &mut [Value<'_>]) -> Span {
        let args = self.args(values.iter_mut().map(|value| std::mem::replace(value, Value::Null)));
        category.add(&self.event(Phase::Complete).args(&args))
    }

    #[inline]
    fn id(&'static self) -> SiteId {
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
            Some(Begins { site, .. }) => site.event(Phase::Begin),
            None => TraceEvent::new(Phase::End, "", ""),
        };
        event.thread(thread).time_nanos(self.time)
    }

    /// Takes its own values off the front of a run's.
    #[inline]
    pub(super) fn take_values<'a>(self, packed: &mut &'a [u8]) -> &'a [u8] {
        let length = self.begins.map_or(0, |begins| begins.packed_bytes as usize);
        packed.split_off(..length).unwrap_or_default()
    }
}

/// Calls `add` if the category is on, and keeps its code out of the VM's own.
#[inline]
pub fn if_on(cached: &'static CachedCategory, add: impl FnOnce(&'static Category) -> Span) -> Span {
    #[inline(never)]
    fn out_of_line(
        cached: &'static CachedCategory,
        add: impl FnOnce(&'static Category) -> Span,
    ) -> Span {
        let category = cached.get();
        if category.is_on() { add(category) } else { Span::OFF }
    }
    if !cached.may_be_on() {
        return Span::OFF;
    }
    std::hint::cold_path();
    out_of_line(cached, add)
}
