//! Points in the source, each with the call that it was inlined at.

use rustc_hash::FxHashMap;

use super::{FunctionIdx, Point};

#[derive(Debug, Default)]
pub(crate) struct Positions {
    all: Vec<Position>,
    index: FxHashMap<(FunctionIdx, Point, Option<PositionIdx>), PositionIdx>,
    scratch: Vec<(FunctionIdx, Point)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PositionIdx(u32);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Position {
    pub function: FunctionIdx,
    pub point: Point,
    inlined_at: Option<PositionIdx>,
}

impl Positions {
    pub fn add(
        &mut self,
        innermost_first: impl Iterator<Item = (FunctionIdx, Point)>,
    ) -> PositionIdx {
        self.scratch.extend(innermost_first);
        let innermost = self.scratch.drain(..).rev().fold(None, |inlined_at, (function, point)| {
            Some(*self.index.entry((function, point, inlined_at)).or_insert_with(|| {
                self.all.push(Position { function, point, inlined_at });
                PositionIdx(self.all.len() as u32 - 1)
            }))
        });
        innermost.unwrap_or_default()
    }

    pub fn get(&self, index: PositionIdx) -> Position {
        self.all[index.0 as usize]
    }

    /// A position, and then each call that it was inlined at.
    pub fn chain(&self, innermost: PositionIdx) -> impl Iterator<Item = (PositionIdx, Position)> {
        let indexes = std::iter::successors(Some(innermost), |&it| self.get(it).inlined_at);
        indexes.map(|index| (index, self.get(index)))
    }
}
