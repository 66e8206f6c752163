use rustc_hash::{FxBuildHasher, FxHashMap};

/// It is emptied when it reaches this size.
const MOST_ENTRIES: usize = 100_000;
const PLACES: usize = 1 << 14;

/// A map of bounded size, whose recent keys take one load to find.
pub(super) struct Table<V> {
    all: FxHashMap<u64, V>,
    /// A key's low bits are its place.
    recent: Vec<(u64, Option<V>)>,
}

impl<V: Copy> Table<V> {
    pub const EMPTY: Self = Self { all: FxHashMap::with_hasher(FxBuildHasher), recent: Vec::new() };

    #[inline]
    pub fn get(&mut self, key: u64) -> Option<V> {
        match self.recent.get(key as usize % PLACES) {
            Some(&(known, value)) if known == key => value,
            _ => self.fetch(key),
        }
    }

    pub fn insert(&mut self, key: u64, value: V) {
        if self.all.len() >= MOST_ENTRIES {
            self.clear();
        }
        self.all.insert(key, value);
        self.fetch(key);
    }

    pub fn clear(&mut self) {
        self.all.clear();
        self.recent.clear();
    }

    #[cold]
    fn fetch(&mut self, key: u64) -> Option<V> {
        let value = *self.all.get(&key)?;
        self.recent.resize(PLACES, (0, None));
        self.recent[key as usize % PLACES] = (key, Some(value));
        Some(value)
    }
}
