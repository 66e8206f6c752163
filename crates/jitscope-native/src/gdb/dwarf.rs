//! The DWARF of an image: a compilation unit for each function that has lines.

use std::collections::BTreeSet;
use std::ops::Range;

use gimli::write::{
    Address, AttributeValue, DebuggingInformationEntry, Dwarf, EndianVec, LineProgram, LineString,
    Result, Sections, Unit, UnitEntryId,
};
use gimli::{Encoding, Format, LineEncoding, NativeEndian};

use super::symbol::PlacedSymbol;

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

/// The sections that are not empty, by name.
pub(super) fn sections(code: &[PlacedSymbol<'_>]) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let mut dwarf = Dwarf::new();
    for placed in code {
        if let Some(file) = placed.symbol.files.first() {
            dwarf.units.add(unit(placed, file));
        }
    }
    let mut sections = Sections::new(EndianVec::new(NativeEndian::default()));
    dwarf.write(&mut sections)?;
    let mut named = Vec::new();
    sections.for_each_mut(|id, section| {
        named.push((id.name(), section.take()));
        Result::Ok(())
    })?;
    named.retain(|(_, data)| !data.is_empty());
    Ok(named)
}

fn unit(placed: &PlacedSymbol<'_>, file: &[u8]) -> Unit {
    let mut unit = Unit::new(ENCODING, line_program(placed, file));
    let root = unit.root();
    let function = unit.add(root, gimli::DW_TAG_subprogram);
    for (id, name) in [(root, file), (function, &placed.symbol.name)] {
        unit.get_mut(id).set(gimli::DW_AT_name, AttributeValue::String(name.to_vec()));
        set_extent(unit.get_mut(id), placed, 0..placed.size);
    }
    unit.get_mut(function).set(gimli::DW_AT_external, AttributeValue::Flag(true));
    unit.get_mut(root).set(gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_C));
    add_blocks_for_repeated_lines(&mut unit, function, placed);
    unit
}

/// GDB breaks only at a line's first address in each block, and would miss the other copies that
/// a compiler made, as by peeling a loop. It drops a block that declares nothing, hence the label.
fn add_blocks_for_repeated_lines(
    unit: &mut Unit,
    function: UnitEntryId,
    placed: &PlacedSymbol<'_>,
) {
    let rows = &placed.symbol.rows;
    let ends = rows.iter().skip(1).map(|next| next.start).chain([placed.size]);
    let mut seen = BTreeSet::new();
    for (row, end) in rows.iter().zip(ends) {
        if row.line != 0 && !seen.insert((row.file, row.line)) {
            let block = unit.add(function, gimli::DW_TAG_lexical_block);
            set_extent(unit.get_mut(block), placed, row.start..end);
            let label = unit.add(block, gimli::DW_TAG_label);
            unit.get_mut(label).set(gimli::DW_AT_name, AttributeValue::String(b"copy".to_vec()));
        }
    }
}

fn set_extent(
    entry: &mut DebuggingInformationEntry,
    placed: &PlacedSymbol<'_>,
    offsets: Range<u32>,
) {
    let start = Address::Constant(placed.addr.wrapping_add(offsets.start.into()));
    entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(start));
    entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(offsets.len() as u64));
}

fn line_program(placed: &PlacedSymbol<'_>, file: &[u8]) -> LineProgram {
    let text = |bytes: &[u8]| LineString::String(bytes.to_vec());
    let mut program =
        LineProgram::new(ENCODING, LineEncoding::default(), text(b"."), None, text(file), None);
    let folder = program.default_directory();
    let files: Vec<_> =
        placed.symbol.files.iter().map(|file| program.add_file(text(file), folder, None)).collect();
    program.begin_sequence(Some(Address::Constant(placed.addr)));
    for row in &placed.symbol.rows {
        let next = program.row();
        (next.address_offset, next.file, next.line) =
            (row.start.into(), files[row.file], row.line.into());
        program.generate_row();
    }
    program.end_sequence(placed.size.into());
    program
}
