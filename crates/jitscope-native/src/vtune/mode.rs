use std::ops::BitOr;

/// What the collector is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// Nothing, or there is none.
    Off = 0,
    /// Sampling.
    Sampling = 1,
    /// Recording every call. Only collectors of the old API do this.
    CallGraph = 2,
}

/// The set of things that a VM should report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Notifications(u8);

impl Mode {
    /// What a collector in this mode needs to hear.
    pub fn notifications(self) -> Notifications {
        let code = Notifications::LOAD | Notifications::UNLOAD;
        match self {
            Self::Off => Notifications::NONE,
            Self::Sampling => code,
            Self::CallGraph => code | Notifications::ENTRY | Notifications::EXIT,
        }
    }
}

impl Notifications {
    /// Nothing.
    pub const NONE: Self = Self(0);
    /// Methods that are loaded.
    pub const LOAD: Self = Self(1);
    /// Methods that are about to be freed.
    pub const UNLOAD: Self = Self(2);
    /// Every entry to a method.
    pub const ENTRY: Self = Self(4);
    /// Every exit from a method.
    pub const EXIT: Self = Self(8);

    /// Whether all of `other` is in this set.
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The value of Intel's `iJIT_ModeFlags`.
    pub fn bits(self) -> u32 {
        self.0.into()
    }

    /// The inverse of [`bits`](Self::bits). Unknown bits are dropped.
    pub fn from_bits(bits: u32) -> Self {
        Self((bits & 0xf) as u8)
    }
}

impl BitOr for Notifications {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
