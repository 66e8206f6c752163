//! What the macros keep at each call site. Not part of the public interface.

use std::sync::{Mutex, OnceLock};

use super::binding::{self, Binding};
use super::recorder::HOOKED;
use super::{Category, Flags, Phase, Span};
use crate::sync::lock;

/// A span with a fixed name and no arguments, which a recorder stores as one number.
pub struct Site {
    group: &'static str,
    name: &'static str,
    registered: OnceLock<(&'static Category, SiteId)>,
}

#[derive(Clone, Copy)]
pub(super) struct SiteId(pub(super) u32);

/// The category group and name of a site.
pub(super) type Title = (&'static str, &'static str);

static TITLES: Mutex<Vec<Title>> = Mutex::new(Vec::new());

/// Brings a copy of the titles, indexed by [`SiteId`], up to date.
pub(super) fn copy_new_titles(known: &mut Vec<Title>) {
    known.extend_from_slice(&lock(&TITLES)[known.len()..]);
}

impl Site {
    /// A site that registers itself when it is first reached.
    pub const fn new(group: &'static str, name: &'static str) -> Self {
        Self { group, name, registered: OnceLock::new() }
    }

    /// Begins the span, if its category is on.
    #[inline]
    pub fn open(&self) -> Span {
        let &(category, id) = self.registered.get_or_init(|| self.register());
        match category.flags() {
            Flags::NONE => Span::OFF,
            flags => self.open_for(category, id, flags),
        }
    }

    fn register(&self) -> (&'static Category, SiteId) {
        let category = Category::get(self.group);
        let mut titles = lock(&TITLES);
        titles.push((self.group, self.name));
        (category, SiteId(titles.len() as u32 - 1))
    }

    #[cold]
    #[inline(never)]
    fn open_for(&self, category: &'static Category, id: SiteId, flags: Flags) -> Span {
        let binding = binding::current();
        if let Binding::Lane(lane) = &*binding
            && !flags.intersects(HOOKED)
        {
            let handle = lane.open_site(id, flags);
            return Span::new(binding, handle);
        }
        binding::add(category, flags, &category.event(Phase::Complete, self.name))
    }
}

/// Moves the building of an event out of the VM's hot code.
#[cold]
#[inline(never)]
pub fn out_of_line(add: impl FnOnce() -> Span) -> Span {
    add()
}
