use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::sync::{LazyLock, Mutex, OnceLock};

use foldhash::HashMap;
use jitscope_core::internal::lock;

use super::{Filter, Flags, Phase, TraceEvent};

/// A category group, such as `gc` or `gc,heap`, with the byte that says whether it is on.
///
/// Categories are never freed, so do not make them from unbounded input. The byte comes first, so
/// foreign code may treat a pointer to a category as a pointer to its byte, and the reverse.
#[derive(Debug)]
// Aligned so that no writer shares the cache line that every event reads.
#[repr(C, align(64))]
pub struct Category {
    flags: AtomicU8,
    name: Box<str>,
}

/// A call site's link to its category. It has a copy of "is on", so that being off costs one load.
pub struct CachedCategory {
    pub(super) group: &'static str,
    /// This starts as true, so that the first use takes the slow path and looks the category up.
    may_be_on: AtomicBool,
    category: OnceLock<&'static Category>,
}

/// One filter for each of [`Flags::EACH`].
pub(super) type Filters = [Filter; 4];

#[derive(Default)]
struct Registry {
    by_name: HashMap<&'static str, &'static Category>,
    copies: Vec<(&'static AtomicBool, &'static Category)>,
    filters: Filters,
}

static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);

impl Category {
    /// The category with this name, made on first use. This takes a lock, so keep the result, as
    /// [`category!`](super::category!) does.
    pub fn get(group: &str) -> &'static Self {
        let mut registry = lock(&REGISTRY);
        if let Some(category) = registry.by_name.get(group) {
            return category;
        }
        let flags = AtomicU8::new(registry.flags_of(group).bits());
        let category: &'static Self = Box::leak(Box::new(Self { flags, name: group.into() }));
        registry.by_name.insert(&category.name, category);
        category
    }

    /// Every category that has been used so far, by name.
    pub fn all() -> Vec<&'static Self> {
        let mut all: Vec<_> = lock(&REGISTRY).by_name.values().copied().collect();
        all.sort_by_key(|category| category.name());
        all
    }

    /// The category whose [`flag_byte`](Self::flag_byte) lies at `address`. This is a search.
    pub fn from_flag_byte(address: *const u8) -> Option<&'static Self> {
        let owns = |category: &&Self| std::ptr::eq(category.flags.as_ptr(), address);
        lock(&REGISTRY).by_name.values().copied().find(owns)
    }

    /// The group as it was given.
    #[inline]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The address of the [`Flags`], for C or generated code to test. It never changes.
    pub fn flag_byte(&self) -> *const u8 {
        self.flags.as_ptr()
    }

    /// What it is on for at this moment.
    #[inline]
    pub fn flags(&self) -> Flags {
        Flags::from_bits(self.flags.load(Ordering::Relaxed))
    }

    /// Whether it is on for anything.
    #[inline]
    pub fn is_on(&self) -> bool {
        !self.flags().is_empty()
    }

    /// An event of this category, to fill in and [`add`](Self::add).
    #[inline]
    pub fn event<'a>(&'a self, phase: Phase, name: &'a str) -> TraceEvent<'a> {
        TraceEvent::new(phase, &self.name, name)
    }
}

impl CachedCategory {
    /// The category is looked up when it is first needed.
    pub const fn new(group: &'static str) -> Self {
        Self { group, may_be_on: AtomicBool::new(true), category: OnceLock::new() }
    }

    /// Whether it is worth asking the category.
    #[inline]
    pub fn may_be_on(&self) -> bool {
        self.may_be_on.load(Ordering::Relaxed)
    }

    /// The category.
    #[inline]
    pub fn get(&'static self) -> &'static Category {
        self.category.get_or_init(|| {
            let category = Category::get(self.group);
            let mut registry = lock(&REGISTRY);
            self.may_be_on.store(category.is_on(), Ordering::Relaxed);
            registry.copies.push((&self.may_be_on, category));
            category
        })
    }
}

impl Registry {
    fn flags_of(&self, group: &str) -> Flags {
        let chosen = self.filters.iter().zip(Flags::EACH).filter(|(it, _)| it.matches(group));
        chosen.fold(Flags::NONE, |flags, (_, flag)| flags | flag)
    }
}

pub(super) fn set_filters(filters: Filters) {
    let mut registry = lock(&REGISTRY);
    registry.filters = filters;
    for category in registry.by_name.values() {
        category.flags.store(registry.flags_of(&category.name).bits(), Ordering::Relaxed);
    }
    for (copy, category) in &registry.copies {
        copy.store(category.is_on(), Ordering::Relaxed);
    }
}
