//! Positions for Maglev code. Node 24 has no table of them, and that of Node 26 is wrong in loops.
//!
//! The code ends in an exit for each way in which it can be deoptimised, and its relocation
//! information gives each exit's place in the source. Two things lead to the exits:
//!
//! - The safepoint table names the exit of each call that can run JavaScript. That exit's place is
//!   the call's own, so time in inline caches, builtins and callees gets its exact position.
//! - Each check jumps to its exit. That has the place at which the interpreter would go on, which
//!   may be some statements earlier, but is in the same function.
//!
//! So without a table, the other instructions get no position, only the inlined function that is on both sides.

use std::iter::successors;

use jitscope::event::{Position, SourcePoint};

use super::bytecode::Layout;
use super::code_object::CodeObject;
use super::decoded::{InlinedCall, Positions};
use super::inlining;
use super::instructions::{EXIT_SIZE, forward_branches, starts_with_exit};
use super::peeled_loops::Loops;
use crate::heap::{self, Object};
use crate::v8::Added;

/// Four records, each after its mode and a distance: script offset, inlining id, reason and exit.
const EXIT_RECORDS_SIZE: usize = 21;
/// Stack slots, entries, the sizes of an entry's fields, and tagged slots.
const SAFEPOINTS_HEADER: usize = 16;
/// The relocation information is among the words that come last before the instructions.
const NEAREST_WORDS: usize = 3;

/// An instruction whose exit is known.
struct Anchor {
    /// Where the next instruction starts.
    end: usize,
    exit: usize,
    is_call: bool,
}

/// The places that the exits give.
pub(super) struct Exits {
    anchors: Vec<Anchor>,
    /// By exit. Those of calls have been corrected.
    places: Vec<SourcePoint>,
    /// Whether each differs from what V8 has.
    is_corrected: Vec<bool>,
    inlinings: Vec<InlinedCall>,
}

impl Exits {
    /// There are at least `inlinings` inlined calls.
    pub fn read(
        code: &Added<'_>,
        object: &CodeObject,
        function: &Object,
        layout: &'static Layout,
        inlinings: usize,
    ) -> Option<Self> {
        let mut arrays =
            object.header[..NEAREST_WORDS].iter().filter_map(|&it| Object::pointed_to(it));
        let given = arrays.find_map(|array| exit_places(array.bytes()?))?;
        let (mut anchors, first_exit) = calls(code, given.len())?;
        let bytecode_offsets = bytecode_offsets(&object.data, given.len(), first_exit)?;
        let count = inlining::count(given.iter().copied()).max(inlinings);
        let mut inlinings = inlining::calls(&object.data, count, function)?;

        let (mut loops, mut places) = (Loops::new(layout, function.address), given.clone());
        loops.correct_calls(&mut inlinings)?;
        for &Anchor { exit, .. } in &anchors {
            places[exit] = loops.correct_exit(given[exit], bytecode_offsets[exit], &inlinings)?;
        }
        let is_corrected = places.iter().zip(given).map(|(place, given)| *place != given).collect();
        anchors.extend(checks(code.bytes.get(..first_exit)?, places.len()));
        anchors.sort_unstable_by_key(|anchor| anchor.end);
        Some(Self { anchors, places, is_corrected, inlinings })
    }

    /// For code that has a table. Other instructions of a peeled loop keep the place of its keyword.
    pub fn correct(self, mut entries: Vec<Position>) -> Positions {
        for Anchor { end, exit, .. } in self.anchors.iter().filter(|it| self.is_corrected[it.exit])
        {
            let (call, next) = (*end as u32 - 1, *end as u32);
            let index = entries.partition_point(|entry| entry.code_offset <= call);
            let after = entries[..index].last().map(|entry| entry.source).unwrap_or_default();
            entries.splice(
                index..index,
                [Position::new(call, self.places[*exit]), Position::new(next, after)],
            );
        }
        Positions { entries, inlinings: self.inlinings }
    }
}

/// For code that has no table.
pub(super) fn recover(Exits { anchors, places, inlinings, .. }: Exits) -> Positions {
    let callers = |inlining| {
        successors(inlining, |&index: &u32| inlinings.get(index as usize)?.site.inlining)
    };
    let mut entries: Vec<Position> = Vec::new();
    let mut add = |start: usize, point| {
        if entries.last().is_none_or(|last| last.source != point) {
            entries.push(Position::new(start as u32, point));
        }
    };
    let (mut start, mut before) = (0, None);
    for Anchor { end, exit, is_call } in anchors {
        let place = places[exit];
        let on_both_sides = callers(place.inlining).find(|it| callers(before).any(|to| to == *it));
        add(start, SourcePoint::new().inlining(on_both_sides));
        if is_call {
            add(end - 1, place);
        }
        (start, before) = (end, place.inlining);
    }
    add(start, SourcePoint::new());
    Positions { entries, inlinings }
}

/// The information is written backwards, and ends in the exits, which are numbered from zero. The
/// modes' numbers differ between versions, but these four are in a row.
fn exit_places(mut information: Vec<u8>) -> Option<Vec<SourcePoint>> {
    information.reverse();
    let mut places = Vec::new();
    for records in information.windows(EXIT_RECORDS_SIZE) {
        let mode = |index: u8| [records[0].wrapping_add(index << 2), 0];
        if records[6..8] != mode(1) || records[12..14] != mode(2) || records[15..17] != mode(3) {
            continue;
        }
        let number =
            |at: usize| u32::try_from(i32::from_le_bytes(*records[at..].first_chunk()?)).ok();
        // An exit for on-stack replacement is listed even when the others are not.
        number(17).filter(|&exit| exit as usize == places.len())?;
        places.push(SourcePoint::new().offset(number(2)).inlining(number(8)));
    }
    Some(places).filter(|places| !places.is_empty())
}

/// Reads the safepoint table, which follows the instructions. Also returns where the exits start,
/// on which all of its entries must agree.
fn calls(code: &Added<'_>, exits: usize) -> Option<(Vec<Anchor>, usize)> {
    let table = code.addr.0 + code.bytes.len() as u64;
    let header = heap::bytes(table, SAFEPOINTS_HEADER)?;
    let (count, format) = (number(&header[4..8]), number(&header[8..12]));
    let [registers, pc, index] = [1, 4, 7].map(|shift| format >> shift & 7);
    if format & 1 == 0 || count > code.bytes.len() {
        return None;
    }
    // A return address, its exit's number and address plus one, spill slots and registers.
    let entry_size = pc + index + pc + 1 + registers;
    let entries = heap::bytes(table + SAFEPOINTS_HEADER as u64, count * entry_size)?;
    let (mut anchors, mut first_exit) = (Vec::new(), None);
    for entry in entries.chunks(entry_size) {
        let Some(exit) = number(&entry[pc..][..index]).checked_sub(1) else { continue };
        let (end, address) =
            (number(&entry[..pc]), number(&entry[pc + index..][..pc]).checked_sub(1)?);
        let first = address.checked_sub(exit * EXIT_SIZE)?;
        let is_sound = exit < exits
            && (1..=first).contains(&end)
            && *first_exit.get_or_insert(first) == first
            && starts_with_exit(code.bytes.get(address..)?);
        anchors.push(is_sound.then_some(Anchor { end, exit, is_call: true })?);
    }
    Some((anchors, first_exit?))
}

/// The deoptimisation data ends in three numbers for each exit: its bytecode offset, where its frames
/// are described, and its own offset.
fn bytecode_offsets(data: &Object, exits: usize, first_exit: usize) -> Option<Vec<u32>> {
    let fields = data.elements(data.length()?)?;
    let entries = fields[fields.len().checked_sub(3 * exits)?..].as_chunks().0.iter();
    let offset = |(exit, &[bytecode, _, own]): (usize, &[u64; 3])| {
        heap::small_integer(own).filter(|&own| own == first_exit + exit * EXIT_SIZE)?;
        Some(heap::small_integer(bytecode)? as u32)
    };
    entries.enumerate().map(offset).collect()
}

/// The conditional jumps from `body` to the exits that follow it.
fn checks(body: &[u8], exits: usize) -> impl Iterator<Item = Anchor> {
    forward_branches(body).filter_map(move |(end, target)| {
        let target = target.checked_sub(body.len())?;
        let exit = target / EXIT_SIZE;
        (target % EXIT_SIZE == 0 && exit < exits).then_some(Anchor { end, exit, is_call: false })
    })
}

fn number(little_endian: &[u8]) -> usize {
    little_endian.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte))
}
