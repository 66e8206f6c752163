//! The kinds of storm.

use crate::cause::Cause;

/// What a line did without end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StormKind {
    /// It made new shapes.
    Shapes,
    /// It compiled new code.
    Code,
    /// It missed its inline cache.
    Misses,
}

impl StormKind {
    /// The cause for the time of such a line that has no other.
    pub const fn cause(self) -> &'static Cause {
        match self {
            Self::Shapes => &Cause::SHAPE_STORM,
            Self::Code => &Cause::CODE_STORM,
            Self::Misses => &Cause::MISS_STORM,
        }
    }
}
