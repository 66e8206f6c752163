//! The inline-cache state machine.

use jitscope_core::event::IcState;

use super::Shape;

/// The most shapes that a cache lists. One more makes it megamorphic.
pub const MAX_POLYMORPHISM: usize = 4;

/// The shapes seen at one access, each with its handler.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct InlineCache<S, H> {
    first: Entry<S, H>,
    /// Out of line, since most caches never need it.
    others: Others<S, H>,
}

/// The cache of an access whose key is computed. It serves one [`Key`]; a second key makes it
/// megamorphic.
#[derive(Clone, Debug)]
pub struct KeyedCache<S, H> {
    key: Key,
    pub(super) shapes: InlineCache<S, H>,
}

/// What a keyed access asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// Any index.
    Element,
    /// One property, by a number that the VM gives to its name, such as its place among the
    /// interned strings.
    Name(u64),
}

/// The handler comes first, so that a hit returns the cache's own address and saves an addition.
#[derive(Clone, Debug)]
#[repr(C)]
struct Entry<S, H> {
    handler: H,
    shape: S,
}

#[derive(Clone, Debug)]
enum Others<S, H> {
    None,
    #[allow(clippy::box_collection, reason = "it keeps a cache small")]
    Some(Box<Vec<Entry<S, H>>>),
    TooMany,
}

impl<S: Shape, H: Default> InlineCache<S, H> {
    /// The handler for `shape`, if it is listed.
    #[inline]
    pub fn lookup<Q: ?Sized>(&self, shape: &Q) -> Option<&H>
    where
        S: PartialEq<Q>,
    {
        if self.first.shape == *shape {
            return Some(&self.first.handler);
        }
        std::hint::cold_path();
        self.others().iter().find(|entry| entry.shape == *shape).map(|entry| &entry.handler)
    }

    /// The listed shapes and their handlers, oldest first. A megamorphic cache lists none.
    pub fn entries(&self) -> impl Iterator<Item = (&S, &H)> {
        let first = Some(&self.first).filter(|first| first.shape != S::NONE);
        first.into_iter().chain(self.others()).map(|entry| (&entry.shape, &entry.handler))
    }

    /// Uninitialised, monomorphic, polymorphic or megamorphic.
    pub fn state(&self) -> IcState {
        match self.others {
            Others::TooMany => IcState::Megamorphic,
            Others::Some(_) => IcState::Polymorphic,
            Others::None if self.first.shape == S::NONE => IcState::Uninitialized,
            Others::None => IcState::Monomorphic,
        }
    }

    pub(super) fn new() -> Self {
        Self { first: Entry { shape: S::NONE, handler: H::default() }, others: Others::None }
    }

    /// Returns the state that the miss found the cache in.
    pub(super) fn update(&mut self, shape: S, handler: H) -> IcState {
        let before = self.state();
        if before == IcState::Megamorphic || shape == S::NONE {
            return before;
        }
        let mut entries = self.take_entries();
        entries.retain(|entry| entry.shape.is_alive());
        let known = entries.iter().position(|entry| entry.shape == shape);
        match known {
            Some(index) => entries[index].handler = handler,
            None => entries.push(Entry { shape, handler }),
        }
        self.set_entries(entries);
        if known.is_some() { IcState::RecomputeHandler } else { before }
    }

    pub(super) fn retain(&mut self, keep: &mut impl FnMut(&mut S, &mut H) -> bool) {
        match self.state() {
            IcState::Monomorphic if !keep(&mut self.first.shape, &mut self.first.handler) => {
                *self = Self::new();
            }
            IcState::Polymorphic => {
                let mut entries = self.take_entries();
                entries.retain_mut(|entry| keep(&mut entry.shape, &mut entry.handler));
                self.set_entries(entries);
            }
            _ => {}
        }
    }

    pub(super) fn give_up(&mut self) {
        *self = Self { others: Others::TooMany, ..Self::new() };
    }

    #[inline]
    fn others(&self) -> &[Entry<S, H>] {
        if let Others::Some(others) = &self.others { others } else { &[] }
    }

    fn take_entries(&mut self) -> Vec<Entry<S, H>> {
        let Self { first, others } = std::mem::replace(self, Self::new());
        let mut entries = if let Others::Some(others) = others { *others } else { Vec::new() };
        if first.shape != S::NONE {
            entries.insert(0, first);
        }
        entries
    }

    fn set_entries(&mut self, mut entries: Vec<Entry<S, H>>) {
        if entries.len() > MAX_POLYMORPHISM {
            return self.give_up();
        }
        if !entries.is_empty() {
            self.first = entries.remove(0);
        }
        if !entries.is_empty() {
            self.others = Others::Some(Box::new(entries));
        }
    }
}

impl<S: Shape, H: Default> KeyedCache<S, H> {
    /// The handler for `shape`, if it is listed and the cache serves `key`.
    #[inline]
    pub fn lookup<Q: ?Sized>(&self, key: Key, shape: &Q) -> Option<&H>
    where
        S: PartialEq<Q>,
    {
        if self.key == key { self.shapes.lookup(shape) } else { None }
    }

    /// The key that it serves, while it lists any shape.
    pub fn key(&self) -> Option<Key> {
        self.shapes.entries().next().map(|_| self.key)
    }

    /// The shapes seen with that key.
    pub fn shapes(&self) -> &InlineCache<S, H> {
        &self.shapes
    }

    pub(super) fn new() -> Self {
        Self { key: Key::Element, shapes: InlineCache::new() }
    }

    pub(super) fn update(&mut self, key: Key, shape: S, handler: H) -> IcState {
        if self.key != key && self.shapes.entries().any(|(shape, _)| shape.is_alive()) {
            let before = self.shapes.state();
            self.shapes.give_up();
            return before;
        }
        self.key = key;
        self.shapes.update(shape, handler)
    }
}
