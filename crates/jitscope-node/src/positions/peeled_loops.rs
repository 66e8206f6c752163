//! Corrects the places that Maglev gets wrong.
//!
//! It compiles an inner loop twice: the first iteration, and then the rest. All of the second copy gets
//! the position of the loop's last bytecode, which is that of its keyword. But its exits still have
//! the right bytecode offsets.

use std::collections::hash_map::Entry;

use jitscope::event::{Position, SourcePoint};
use rustc_hash::FxHashMap;

use super::bytecode::Layout;
use super::decoded::InlinedCall;
use super::table;
use crate::heap::Object;

pub(super) struct Loops {
    layout: &'static Layout,
    outer: u64,
    /// By the address of each function's `SharedFunctionInfo`.
    functions: FxHashMap<u64, Function>,
}

struct Function {
    positions: Vec<Position>,
    loop_ends: Vec<Position>,
}

impl Loops {
    pub fn new(layout: &'static Layout, outer: u64) -> Self {
        Self { layout, outer, functions: FxHashMap::default() }
    }

    /// An exit into a builtin has another number for its offset, which seldom has a position.
    pub fn correct_exit(
        &mut self,
        place: SourcePoint,
        bytecode_offset: u32,
        calls: &[InlinedCall],
    ) -> Option<SourcePoint> {
        let function = self.function_of(place, calls)?;
        let Some(mut body) = function.loop_at(place) else { return Some(place) };
        let exact = body.find(|it| it.code_offset == bytecode_offset);
        Some(
            SourcePoint::new()
                .offset(exact.and_then(|it| it.source.offset))
                .inlining(place.inlining),
        )
    }

    /// A call is where the first iteration calls the same function, if it does so in one place.
    pub fn correct_calls(&mut self, calls: &mut [InlinedCall]) -> Option<()> {
        for index in 0..calls.len() {
            let InlinedCall { site, callee } = calls[index];
            let Some(body) = self.function_of(site, calls)?.loop_at(site) else { continue };
            let body: Vec<_> =
                body.map(|it| it.source.offset).filter(|&it| it != site.offset).collect();
            let twins = calls[..index]
                .iter()
                .filter(|it| it.callee == callee && it.site.inlining == site.inlining);
            let mut offsets = twins.map(|it| it.site.offset).filter(|offset| body.contains(offset));
            let offset = offsets.next().filter(|&first| offsets.all(|other| other == first));
            calls[index].site.offset = offset.flatten();
        }
        Some(())
    }

    fn function_of(&mut self, place: SourcePoint, calls: &[InlinedCall]) -> Option<&Function> {
        let address =
            place.inlining.map_or(Some(self.outer), |it| Some(calls.get(it as usize)?.callee))?;
        Some(match self.functions.entry(address) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Function::read(address, self.layout)?),
        })
    }
}

impl Function {
    fn read(address: u64, layout: &Layout) -> Option<Self> {
        let array = layout.array_of_function(&Object::at(address)?)?;
        let (bytecodes, jump_loop) = (layout.bytecodes(&array)?, layout.jump_loop?);
        let positions =
            table::decode(&layout.position_table(&array)?, layout.dialect, bytecodes.len())?;
        // Opcodes 0 and 1 are prefixes.
        let opcode =
            |at: &Position| bytecodes[at.code_offset as usize..].iter().find(|&&it| it > 1);
        let loop_ends =
            positions.iter().filter(|at| opcode(at) == Some(&jump_loop)).copied().collect();
        Some(Self { positions, loop_ends })
    }

    /// The positions within the loop whose keyword is at `place`, if one is.
    fn loop_at(&self, place: SourcePoint) -> Option<impl Iterator<Item = &Position>> {
        let end = *self.loop_ends.iter().rfind(|end| end.source.offset == place.offset)?;
        let is_within = move |it: &&Position| {
            it.code_offset <= end.code_offset && it.source.offset >= end.source.offset
        };
        Some(self.positions.iter().filter(is_within))
    }
}
