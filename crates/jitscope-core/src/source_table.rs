//! The way from an address to the functions and source positions that it stands for.

use crate::CodeMap;
use crate::event::{CodeAddr, Function, FunctionId, SourceInfo, SourcePoint, Tier};

/// The name of an inlined function that was never reported, such as one from a snapshot.
pub const UNNAMED_INLINING: &str = "(inlined)";

/// What an address stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddrKind {
    /// An instruction that is running.
    Running,
    /// The instruction after a call, which may belong to the next line or the next function.
    Return,
}

/// An instruction in reported code.
#[derive(Debug)]
pub struct Instruction<'m, T> {
    /// What the code map holds for that code.
    pub code: &'m T,
    /// Where the code starts.
    pub start: CodeAddr,
    /// The instruction's offset from there.
    pub offset: u32,
}

/// The source positions and inlined calls of one piece of code. Its owner chooses how to keep a
/// function (`F`) and a position (`P`).
#[derive(Debug)]
pub struct SourceTable<F, P> {
    function: F,
    /// By code offset.
    positions: Box<[(u32, Spot<P>)]>,
    /// Each callee, with the call that it was inlined at.
    inlinings: Box<[(F, Spot<P>)]>,
}

/// A position in the outermost function or in one of its inlinings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spot<P> {
    point: P,
    /// This counts from 1, and 0 is the outermost function.
    inlining: u32,
}

impl AddrKind {
    /// An address within the machine instruction that is meant: for a return address, the call.
    pub fn instruction(self, addr: CodeAddr) -> CodeAddr {
        CodeAddr(addr.0.wrapping_sub(u64::from(self == Self::Return)))
    }
}

impl<'m, T> Instruction<'m, T> {
    /// Finds the instruction that `addr` stands for.
    pub fn find(
        map: &'m CodeMap<T>,
        addr: CodeAddr,
        kind: AddrKind,
        tier_of: impl FnOnce(&T) -> Tier,
    ) -> Option<Self> {
        let at = |addr: CodeAddr| {
            let entry = map.find(addr)?;
            let offset = (addr.0 - entry.start.0) as u32;
            Some(Self { code: entry.value, start: entry.start, offset })
        };
        match at(addr) {
            exact if kind == AddrKind::Running => exact,
            // An interpreted frame gives its current bytecode, not the one after.
            Some(exact) if tier_of(exact.code) == Tier::Interpreted => Some(exact),
            Some(exact) if exact.offset > 0 => Some(Self { offset: exact.offset - 1, ..exact }),
            exact => at(kind.instruction(addr)).or(exact),
        }
    }
}

impl<F: Clone, P: Copy + Default + From<SourcePoint>> SourceTable<F, P> {
    /// The table of code that was compiled for `function`. `callee` finds each inlined function.
    pub fn new(
        function: F,
        source: &SourceInfo<'_>,
        mut callee: impl FnMut(&Function<'_>) -> F,
    ) -> Self {
        let positions = source.positions.iter().map(|it| (it.code_offset, it.source.into()));
        let inlinings = source.inlinings.iter().map(|inlining| {
            let inlined = &inlining.function;
            let is_recursive = inlined.id == FunctionId(0) && inlined.name.is_empty();
            let inlined = if is_recursive { function.clone() } else { callee(inlined) };
            (inlined, inlining.call_site.into())
        });
        Self { positions: positions.collect(), inlinings: inlinings.collect(), function }
    }

    /// The function that the code was compiled for.
    pub fn function(&self) -> &F {
        &self.function
    }

    /// The callee of each inlined call.
    pub fn inlined(&self) -> impl Iterator<Item = &F> {
        self.inlinings.iter().map(|(callee, _)| callee)
    }

    /// Where the instruction at this offset came from.
    pub fn spot_at(&self, offset: u32) -> Spot<P> {
        let passed = self.positions.partition_point(|&(start, _)| start <= offset);
        self.positions[..passed].last().map_or_else(Spot::default, |&(_, spot)| spot)
    }

    /// The function and position of `spot`, then those of each call that it was inlined at.
    pub fn chain(&self, spot: Spot<P>) -> impl Iterator<Item = (&F, P)> {
        let inlined = |spot: &Spot<P>| self.inlinings.get((spot.inlining as usize).wrapping_sub(1));
        std::iter::successors(Some(spot), move |spot| inlined(spot).map(|&(_, call)| call))
            // Only damaged input has a cycle.
            .take(self.inlinings.len() + 1)
            .map(move |spot| (inlined(&spot).map_or(&self.function, |it| &it.0), spot.point))
    }
}

impl<P: From<SourcePoint>> From<SourcePoint> for Spot<P> {
    fn from(point: SourcePoint) -> Self {
        Self { point: point.into(), inlining: point.inlining.map_or(0, |it| it.saturating_add(1)) }
    }
}
