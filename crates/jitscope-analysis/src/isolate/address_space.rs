//! What lies at each address of one isolate, as of the latest event.

use std::sync::Arc;

use jitscope::CodeMap;
use jitscope::event::{CodeAddr, CodeMove, Library, Tier};
use jitscope_core::internal::{AddrKind, FrameKind, Instruction, StackFrame};

use super::address_cache::{AddressCache, Cached};
use super::compiled::{Compiled, NO_VERSION};
use super::native::{Libraries, Symbols};
use crate::loading::Stage;
use crate::notation::Origin;
use crate::profile::{FrameIdx, Frames};
use crate::program::{FunctionIdx, Place, Point, PositionIdx, Positions, Program};
use crate::role::Role;

/// The slot whose stamp stands for all native libraries.
const NATIVE_SLOT: u32 = 0;

/// An address, looked up.
#[derive(Clone, Copy, Default)]
pub(crate) struct Resolved {
    pub frame: FrameIdx,
    /// The function whose source holds the address.
    pub function: FunctionIdx,
    /// The function that the code was compiled for.
    pub outer: FunctionIdx,
    pub point: Point,
    /// The function and point again, with the calls that they were inlined at.
    pub position: PositionIdx,
    /// The innermost of those that is in the user's own code.
    pub users_position: Option<PositionIdx>,
    pub version: u32,
    pub tier: Tier,
    pub role: Role,
    pub stage: Stage,
}

/// What a lookup adds its findings to.
pub(crate) struct Tables {
    pub program: Program,
    pub frames: Frames,
    pub positions: Positions,
    pub symbols: Option<Arc<dyn Symbols>>,
}

pub(crate) struct AddressSpace {
    map: CodeMap<u32>,
    slots: Vec<Option<Compiled>>,
    /// A slot's stamp changes when its code moves or goes, which outdates what was cached for it and
    /// nothing else. Each lookup reads one, so they lie close together.
    stamps: Vec<u32>,
    free_slots: Vec<u32>,
    pub(super) libraries: Libraries,
    cache: AddressCache<Resolved>,
    last_stamp: u32,
    /// The history's indexes of the code that has gone, until they are taken.
    pub gone: Vec<u32>,
}

impl Resolved {
    /// The place for which the VM gave this address, line and column. Where those are missing or
    /// only a placeholder, the address alone may tell.
    pub fn place(&self, line: u32, column: u32, program: &Program) -> Option<Place> {
        if line == 0 || program.notation.is_placeholder(line, column, self.tier) {
            return program.place(self.function, self.point);
        }
        Some(Place { function: self.function, line, column })
    }
}

impl StackFrame for Resolved {
    fn kind(&self) -> FrameKind {
        match self.role {
            Role::Program => FrameKind::Program,
            Role::Interpreter => FrameKind::Interpreter,
            Role::Glue => FrameKind::Glue,
            _ => FrameKind::Other,
        }
    }

    fn is_in_function_of(&self, other: &Self) -> bool {
        self.function == other.function
    }
}

impl Default for AddressSpace {
    fn default() -> Self {
        Self {
            map: CodeMap::new(),
            slots: vec![None],
            stamps: vec![1],
            free_slots: Vec::new(),
            libraries: Libraries::default(),
            cache: AddressCache::default(),
            last_stamp: 1,
            gone: Vec::new(),
        }
    }
}

impl AddressSpace {
    /// Changes whenever an address may have come to mean something else.
    pub fn version(&self) -> u32 {
        self.last_stamp
    }

    pub fn add_library(&mut self, library: &Library<'_>) {
        self.libraries.add(library);
        self.restamp(NATIVE_SLOT);
    }

    pub fn add(&mut self, start: CodeAddr, size: u32, code: Compiled) {
        if code.role != Role::Program && self.libraries.hold(start) {
            self.restamp(NATIVE_SLOT);
        }
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.stamps.push(self.last_stamp);
            self.slots.len() as u32 - 1
        });
        self.slots[slot as usize] = Some(code);
        self.map.insert(start, size, slot).into_iter().for_each(|evicted| self.free(evicted));
    }

    pub fn relocate(&mut self, moved: &CodeMove) {
        if let Some(&slot) = self.map.get(moved.from).map(|entry| entry.value) {
            self.restamp(slot);
        }
        let evicted = self.map.relocate(moved.from, moved.to).unwrap_or_default();
        evicted.into_iter().for_each(|evicted| self.free(evicted));
    }

    pub fn remove(&mut self, start: CodeAddr) {
        if let Some(slot) = self.map.remove(start) {
            self.free(slot);
        }
    }

    pub fn code_mut(&mut self, addr: CodeAddr) -> Option<&mut Compiled> {
        let slot = *self.map.find(addr)?.value;
        self.slots[slot as usize].as_mut()
    }

    #[inline(always)]
    pub fn resolve(
        &mut self,
        addr: CodeAddr,
        kind: AddrKind,
        tables: &mut Tables,
    ) -> Option<Resolved> {
        let cached = self.cache.entry(addr, kind);
        if cached.addr == addr && self.stamps[cached.slot as usize] == cached.stamp {
            return Some(cached.value);
        }
        self.resolve_and_cache(addr, kind, tables)
    }

    /// Makes [`resolve`](Self::resolve) quicker for these.
    pub fn prefetch(&self, return_addresses: &[CodeAddr]) {
        self.cache.prefetch(return_addresses);
    }

    #[inline(never)]
    fn resolve_and_cache(
        &mut self,
        addr: CodeAddr,
        kind: AddrKind,
        tables: &mut Tables,
    ) -> Option<Resolved> {
        let (slot, resolved) = self.look_up(addr, kind, tables)?;
        let stamp = self.stamps[slot as usize];
        self.cache.insert(kind, Cached { addr, slot, stamp, value: resolved });
        Some(resolved)
    }

    fn look_up(
        &self,
        addr: CodeAddr,
        kind: AddrKind,
        tables: &mut Tables,
    ) -> Option<(u32, Resolved)> {
        let code_in = |slot: &u32| self.slots[*slot as usize].as_ref();
        let tier_of = |slot: &u32| code_in(slot).map_or(Tier::Unknown, |code| code.tier);
        let Some(found) = Instruction::find(&self.map, addr, kind, tier_of) else {
            let (function, role) = self.libraries.describe(
                kind.instruction(addr),
                tables.symbols.as_deref(),
                tables.program.notation,
            )?;
            let function = tables.program.add_function(function);
            let frame = tables.frames.add(std::iter::once(function), Tier::Unknown);
            let position = tables.positions.add(std::iter::once((function, Point::Unknown)));
            let resolved = Resolved {
                frame,
                function,
                outer: function,
                position,
                role,
                ..Resolved::default()
            };
            return Some((NATIVE_SLOT, resolved));
        };
        let code = code_in(found.code)?;
        let spot = code.source.spot_at(found.offset);
        let (&function, point) = code.source.chain(spot).next()?;
        let frame = tables.frames.add(code.source.chain(spot).map(|link| *link.0), code.tier);
        let position = tables.positions.add(code.source.chain(spot).map(|(&it, at)| (it, at)));
        let is_users = |function| *tables.program.origin_of(function) == Origin::User;
        let users = tables.positions.chain(position).find(|(_, at)| is_users(at.function));
        Some((
            *found.code,
            Resolved {
                frame,
                function,
                outer: code.function,
                point,
                position,
                users_position: users.map(|(index, _)| index),
                version: code.version,
                tier: code.tier,
                role: code.role,
                stage: stage_of(code.function, &tables.program),
            },
        ))
    }

    pub(super) fn find(&self, addr: CodeAddr) -> Option<(u32, CodeAddr, &Compiled)> {
        let entry = self.map.find(addr)?;
        Some((*entry.value, entry.start, self.slots[*entry.value as usize].as_ref()?))
    }

    fn free(&mut self, slot: u32) {
        let code = self.slots[slot as usize].take();
        self.gone.extend(code.map(|code| code.version).filter(|&version| version != NO_VERSION));
        self.restamp(slot);
        self.free_slots.push(slot);
    }

    fn restamp(&mut self, slot: u32) {
        self.last_stamp = self.last_stamp.wrapping_add(1);
        self.stamps[slot as usize] = self.last_stamp;
    }
}

fn stage_of(function: FunctionIdx, program: &Program) -> Stage {
    match program.script_of(function) {
        Some(script) if script.origin.is_editable() => Stage::Program,
        Some(script) => program.notation.stage_of(&script.name, &program[function].name),
        None => Stage::Other,
    }
}
