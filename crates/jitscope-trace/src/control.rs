//! Switching tracing on and off.

use std::sync::{Arc, LazyLock, Mutex};

use jitscope_core::internal::lock;

use super::category::{self, Filters};
use super::{Filter, Flags, Tracer, binding, names, observers};

/// Installs `tracer` and records the categories that `filter` chooses. Returns the tracer that it
/// replaces.
pub fn start(tracer: Arc<dyn Tracer>, filter: impl Into<Filter>) -> Option<Arc<dyn Tracer>> {
    let filter = filter.into();
    change(|settings| {
        settings.tracer = Some(tracer.clone());
        settings.set_filter(Flags::RECORDING, &filter);
    })
}

/// Switches every category off, and removes and returns the tracer.
pub fn stop() -> Option<Arc<dyn Tracer>> {
    change(|settings| *settings = Settings::default())
}

/// Installs `tracer`, keeping the filters as they are. Returns the tracer that it replaces.
pub fn install(tracer: Arc<dyn Tracer>) -> Option<Arc<dyn Tracer>> {
    change(|settings| settings.tracer = Some(tracer.clone()))
}

/// Sets the filter for each of `flags`. Categories stay off while no tracer is installed.
pub fn enable(flags: Flags, filter: impl Into<Filter>) {
    let filter = filter.into();
    change(|settings| settings.set_filter(flags, &filter));
}

/// Clears `flags` in every category.
pub fn disable(flags: Flags) {
    enable(flags, Filter::default());
}

/// Works like [`start`], but does nothing if a trace is running already. Returns whether it
/// started.
pub(super) fn start_alone(tracer: Arc<dyn Tracer>, filter: &Filter) -> bool {
    change(|settings| {
        if !settings.is_running() {
            settings.tracer = Some(tracer.clone());
            settings.set_filter(Flags::RECORDING, filter);
        }
    });
    is_installed(&*tracer)
}

pub(super) fn is_installed(tracer: &dyn Tracer) -> bool {
    lock(&SETTINGS).has(tracer)
}

/// Changes what is recorded, unless `tracer` is no longer the installed one.
pub(super) fn set_own_filter(tracer: &dyn Tracer, filter: &Filter) {
    change(|settings| {
        if settings.has(tracer) {
            settings.set_filter(Flags::RECORDING, filter);
        }
    });
}

/// Works like [`stop`], but does nothing if `tracer` is no longer the installed one.
pub(super) fn stop_own(tracer: &dyn Tracer) {
    change(|settings| {
        if settings.has(tracer) {
            *settings = Settings::default();
        }
    });
}

#[derive(Clone, Default)]
struct Settings {
    tracer: Option<Arc<dyn Tracer>>,
    filters: Filters,
}

static SETTINGS: LazyLock<Mutex<Settings>> = LazyLock::new(Mutex::default);

impl Settings {
    fn set_filter(&mut self, flags: Flags, new: &Filter) {
        for (filter, flag) in self.filters.iter_mut().zip(Flags::EACH) {
            if flags.intersects(flag) {
                filter.clone_from(new);
            }
        }
    }

    fn is_running(&self) -> bool {
        self.tracer.is_some() && !self.filters.iter().all(Filter::is_empty)
    }

    fn has_tracer_of(&self, other: &Self) -> bool {
        other.tracer.as_deref().map_or(self.tracer.is_none(), |tracer| self.has(tracer))
    }

    fn has(&self, tracer: &dyn Tracer) -> bool {
        self.tracer.as_deref().is_some_and(|own| std::ptr::addr_eq(own, tracer))
    }
}

/// Applies `edit` to the settings, and returns the tracer from before.
fn change(edit: impl Fn(&mut Settings)) -> Option<Arc<dyn Tracer>> {
    // An observer may change the settings in between, so each step reads them afresh.
    let edited = || {
        let old = lock(&SETTINGS).clone();
        let mut new = old.clone();
        edit(&mut new);
        (old, new)
    };
    let ends_trace = || {
        let (old, new) = edited();
        !new.is_running() || !new.has_tracer_of(&old)
    };
    observers::around_change(ends_trace, || {
        let (old, new) = edited();
        *lock(&SETTINGS) = new.clone();
        observers::set_running(new.is_running());
        if !new.has_tracer_of(&old) {
            binding::set_tracer(new.tracer.clone());
            names::introduce_process();
        }
        category::set_filters(if new.is_running() { new.filters } else { Filters::default() });
        old.tracer
    })
}
