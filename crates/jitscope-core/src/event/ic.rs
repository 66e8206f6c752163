//! Inline caches.

use super::macros::{record, spelled};
use super::{CodeAddr, ShapeId};
use crate::clock::Timestamp;

record! {
    /// An inline cache missed. Hits are not reported, so a count of these is no measure of time.
    pub struct IcTransition<'a> {
        /// The operation.
        kind: IcKind<'a>,
        /// An address within the operation's bytecode, or the return address of its call.
        pc: CodeAddr,
        /// The state before the miss.
        old_state: IcState,
        /// The state after it.
        new_state: IcState,
    }
    defaults {
        /// From 1; 0 is unknown. With inlining, it is a line of the inlined function's script.
        line: u32,
        /// From 1; 0 is unknown.
        column: u32,
        /// The property or index.
        key: &'a str,
        /// How elements are accessed, such as `.STORE+COW`.
        modifier: &'a str,
        /// Why the cache fell back to a slow handler.
        slow_reason: &'a str,
    }
    options {
        /// When it happened.
        time: Timestamp,
        /// The receiver's shape.
        shape: ShapeId,
    }
}

spelled! {
    /// The operation that an inline cache serves.
    pub enum IcKind {
        /// `o.name`.
        Load = "LoadIC",
        /// `o.name = v`.
        Store = "StoreIC",
        /// `o[k]` and `k in o`.
        KeyedLoad = "KeyedLoadIC",
        /// `o[k] = v`.
        KeyedStore = "KeyedStoreIC",
        /// Reading a global.
        LoadGlobal = "LoadGlobalIC",
        /// Writing a global.
        StoreGlobal = "StoreGlobalIC",
        /// An element of an array literal.
        StoreInArrayLiteral = "StoreInArrayLiteralIC",
    }
}

impl IcKind<'_> {
    /// Whether the key is computed, and so may differ between runs of the same site.
    pub fn is_keyed(self) -> bool {
        self == Self::StoreInArrayLiteral || self.as_str().contains("Keyed")
    }
}

/// How much an inline cache has seen. A greater state is a slower one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum IcState {
    /// A marker that has no variant of its own. Nothing is known of its cost.
    Unknown(char),
    /// The function has no feedback vector yet.
    NoFeedback,
    /// It has not run.
    #[default]
    Uninitialized,
    /// It has run once (V8 7 and older).
    Premonomorphic,
    /// One shape.
    Monomorphic,
    /// A known shape needs a new handler.
    RecomputeHandler,
    /// Many shapes that share one handler.
    Homomorphic,
    /// Up to four shapes.
    Polymorphic,
    /// Many DOM objects that share one accessor.
    MegaDom,
    /// Too many shapes to list: every access searches a shared cache.
    Megamorphic,
    /// No caching at all.
    Generic,
}

impl IcState {
    const SPELLINGS: [(Self, char, &'static str); 10] = [
        (Self::Megamorphic, 'N', "megamorphic"),
        (Self::Monomorphic, '1', "monomorphic"),
        (Self::NoFeedback, 'X', "no-feedback"),
        (Self::Uninitialized, '0', "uninitialized"),
        (Self::Polymorphic, 'P', "polymorphic"),
        (Self::Premonomorphic, '.', "premonomorphic"),
        (Self::RecomputeHandler, '^', "recompute-handler"),
        (Self::Homomorphic, 'H', "homomorphic"),
        (Self::MegaDom, 'D', "mega-dom"),
        (Self::Generic, 'G', "generic"),
    ];

    /// The state that V8 writes as this character.
    pub fn from_marker(marker: char) -> Self {
        let known = Self::SPELLINGS.iter().find(|entry| entry.1 == marker);
        known.map_or(Self::Unknown(marker), |entry| entry.0)
    }

    /// The character that V8 writes for this state.
    pub fn marker(self) -> char {
        self.spellings().0
    }

    /// A lower-case name, as reports print it.
    pub fn as_str(self) -> &'static str {
        self.spellings().1
    }

    fn spellings(self) -> (char, &'static str) {
        match (self, Self::SPELLINGS.iter().find(|entry| entry.0 == self)) {
            (_, Some(&(_, marker, name))) => (marker, name),
            (Self::Unknown(marker), _) => (marker, "unknown"),
            _ => ('?', "unknown"),
        }
    }
}

record! {
    /// A dump of one function's feedback.
    pub struct FeedbackDump<'a> {
        /// The feedback vector's address.
        addr: u64,
        /// Its number of slots.
        length: u32,
        /// The code that it serves.
        code: CodeAddr,
    }
    defaults {
        /// How often the function has been called.
        calls: u32,
        /// The slots, as the VM prints them.
        text: &'a str,
    }
    options {
        /// When it was taken.
        time: Timestamp,
    }
}
