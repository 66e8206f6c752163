//! How an event gets from a macro or a category to the installed tracer.

use super::binding::{self, Binding};
use super::category::CachedCategory;
use super::recorder::HOOKED;
use super::site::Site;
use super::{Category, Phase, Span, TraceEvent, Value, packed};

impl Category {
    /// Gives the event to the installed tracer, if this category is on.
    ///
    /// A [`Phase::Complete`] event without a duration lasts as long as the result. For any other
    /// event the result does nothing.
    pub fn add(&'static self, event: &TraceEvent<'_>) -> Span {
        let flags = self.flags();
        if flags.is_empty() {
            return Span::OFF;
        }
        let binding = binding::current();
        match binding.add(self, flags, event) {
            Some(handle) if event.is_unfinished() => Span::new(binding, handle),
            _ => Span::OFF,
        }
    }
}

impl Site {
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
            if let Binding::Recorder(writer) = &*binding {
                let handle = writer.open_packed(id, flags, values, words);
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

    #[inline(never)]
    fn open_if_on(&'static self) -> Span {
        let (category, id) = (self.category.get(), self.id());
        let flags = category.flags();
        if !flags.is_empty() && !flags.intersects(HOOKED) {
            let binding = binding::current();
            if let Binding::Recorder(writer) = &*binding {
                let handle = writer.open_site(id, flags);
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
