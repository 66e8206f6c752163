use std::ops::{BitAnd, BitOr};

/// What a [`Category`](super::Category) is switched on for. The bits are V8's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u8);

impl Flags {
    /// Off.
    pub const NONE: Self = Self(0);
    /// Events go to the recorder's file or buffer.
    pub const RECORDING: Self = Self(1);
    /// Events go to the ring that is dumped on demand.
    pub const MONITORING: Self = Self(2);
    /// Events go to the embedder's callback.
    pub const CALLBACK: Self = Self(4);
    /// Events go to the operating system's tracing.
    pub const OS_EXPORT: Self = Self(8);
    /// Events go to all four destinations.
    pub const ALL: Self = Self(15);

    pub(super) const EACH: [Self; 4] =
        [Self::RECORDING, Self::MONITORING, Self::CALLBACK, Self::OS_EXPORT];

    /// The flags in a category's byte.
    #[inline]
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits)
    }

    /// The byte.
    #[inline]
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Whether no flag is set.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether any flag of `other` is set.
    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Flags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Flags {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
