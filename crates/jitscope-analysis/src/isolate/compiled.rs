//! One piece of live code, and the way from an address in it to the source.

use jitscope::event::{CodeAddr, Tier};

use crate::program::{FunctionIdx, Point};
use crate::role::Role;

pub(crate) struct Compiled {
    pub function: FunctionIdx,
    /// Tells apart functions that have the same source but were loaded separately.
    pub instance: u64,
    pub tier: Tier,
    pub role: Role,
    pub positions: Box<[CodePosition]>,
    pub inlinings: Box<[Inlined]>,
    pub deoptimized: bool,
    /// Its index in the history.
    pub version: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct CodePosition {
    pub code_offset: u32,
    pub spot: Spot,
}

/// A point in the outermost function or in one of its inlinings.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spot {
    pub point: Point,
    /// From 1; 0 is the outermost function.
    pub inlining: u32,
}

pub(crate) struct Inlined {
    pub function: FunctionIdx,
    pub call: Spot,
}

/// What an address stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AddrKind {
    /// An instruction that is running.
    Running,
    /// The instruction after a call, which may belong to the next line or the next function.
    Return,
}

impl Compiled {
    pub fn spot_at(&self, start: CodeAddr, addr: CodeAddr) -> Spot {
        let offset = addr.0 - start.0;
        let passed = self.positions.partition_point(|entry| u64::from(entry.code_offset) <= offset);
        passed.checked_sub(1).map_or_else(Spot::default, |last| self.positions[last].spot)
    }

    /// The function and point of `spot`, then of each call that it was inlined at.
    pub fn chain(&self, spot: Spot) -> impl Iterator<Item = (FunctionIdx, Point)> {
        let inlined = |spot: &Spot| self.inlinings.get((spot.inlining as usize).wrapping_sub(1));
        std::iter::successors(Some(spot), move |spot| inlined(spot).map(|inlined| inlined.call))
            // Only damaged input has a cycle.
            .take(self.inlinings.len() + 1)
            .map(move |spot| (inlined(&spot).map_or(self.function, |i| i.function), spot.point))
    }
}

impl From<jitscope::event::SourcePoint> for Spot {
    fn from(point: jitscope::event::SourcePoint) -> Self {
        Self {
            point: point.into(),
            inlining: point.inlining.map_or(0, |index| index.saturating_add(1)),
        }
    }
}
