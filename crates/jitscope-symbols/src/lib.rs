//! The functions of an ELF, PE or Mach-O library, by their offset in it.
//!
//! Node has over 100,000 symbols and a profile needs few, so a name is read and demangled only
//! when it is asked for.
#![forbid(unsafe_code)]

mod demangle;
mod layout;

use std::fs;
use std::ops::Range;
use std::path::Path;

use object::read::macho::{FatArch, MachOFatFile32};
use object::{
    BinaryFormat, File, Object, ObjectSymbol, ObjectSymbolTable, ReadCache, ReadRef, SymbolIndex,
    SymbolKind,
};

use demangle::demangle;
pub use layout::Segments;

/// A library on disk.
pub struct ObjectFile {
    file: ReadCache<fs::File>,
    /// The offset and size of the part of a universal binary that was loaded, or of the whole file.
    slice: (u64, u64),
    segments: Segments,
    /// These are sorted by start. Of several at one address, the last is the best.
    functions: Vec<Function>,
}

struct Function {
    start: u64,
    /// With a size of 0, the function reaches to the next one.
    size: u32,
    name: Name,
}

#[derive(PartialEq)]
enum Name {
    Unknown,
    Exported(Box<[u8]>),
    InSymbolTable(usize),
}

impl ObjectFile {
    /// Returns `None` unless the file is the build that was mapped, whose code had these `ends`.
    pub fn open(path: &Path, ends: &[u64]) -> Option<Self> {
        let file = open_file(path)?;
        let slices = match MachOFatFile32::parse(&file) {
            Ok(universal) => universal.arches().iter().map(FatArch::file_range).collect(),
            Err(_) => vec![(0, file.len().ok()?)],
        };
        let (slice, segments, functions) = slices.into_iter().find_map(|slice| {
            let object = File::parse(file.range(slice.0, slice.1)).ok()?;
            let segments = Segments::of(&object)?;
            ends.iter().find(|&&end| segments.has_code_ending_at(end))?;
            let functions = functions(&object, &segments);
            Some((slice, segments, functions))
        })?;
        Some(Self { file, slice, segments, functions })
    }

    /// The offsets and the name of the function that holds `offset`.
    pub fn find(&self, offset: u64) -> Option<(Range<u64>, String)> {
        let address = self.segments.address_of(offset)?;
        let next = self.functions.partition_point(|function| function.start <= address);
        let function = self.functions.get(next.checked_sub(1)?)?;
        let size = match function.size {
            0 => self.functions.get(next)?.start - function.start,
            size => size.into(),
        };
        let into_function = Some(address - function.start).filter(|&into| into < size)?;
        let start = offset.checked_sub(into_function)?;
        Some((start..start.saturating_add(size), demangle(&self.read_name(&function.name)?)))
    }

    fn read_name(&self, name: &Name) -> Option<String> {
        let bytes = match name {
            Name::Unknown => return None,
            Name::Exported(bytes) => bytes,
            Name::InSymbolTable(index) => {
                // The headers are in the cache, so parsing them again reads nothing.
                let object = File::parse(self.file.range(self.slice.0, self.slice.1)).ok()?;
                let symbol = symbol_table(&object)?.symbol_by_index(SymbolIndex(*index)).ok()?;
                let bytes = symbol.name_bytes().ok()?;
                // Mach-O puts an underscore before every name.
                let is_prefixed = object.format() == BinaryFormat::MachO;
                bytes.strip_prefix(b"_").filter(|_| is_prefixed).unwrap_or(bytes)
            }
        };
        Some(String::from_utf8_lossy(bytes).into_owned())
    }
}

/// Opens a regular file for reading in pieces.
pub fn open_file(path: &Path) -> Option<ReadCache<fs::File>> {
    // A log can name anything, and opening a pipe would block.
    Some(ReadCache::new(fs::File::open(Some(path).filter(|path| path.is_file())?).ok()?))
}

fn symbol_table<'d, 'f, R: ReadRef<'d>>(
    object: &'f File<'d, R>,
) -> Option<object::SymbolTable<'d, 'f, R>> {
    object.symbol_table().or_else(|| object.dynamic_symbol_table())
}

fn functions<'d, R: ReadRef<'d>>(object: &File<'d, R>, segments: &Segments) -> Vec<Function> {
    let mut functions: Vec<_> = (symbol_table(object).iter().flat_map(|table| table.symbols()))
        .filter(|symbol| symbol.kind() == SymbolKind::Text && !symbol.is_undefined())
        .map(|symbol| Function {
            start: symbol.address(),
            size: symbol.size() as u32,
            name: Name::InSymbolTable(symbol.index().0),
        })
        .collect();
    let without_size = |start, name| Function { start, size: 0, name };
    if object.format() == BinaryFormat::Pe {
        let exports = object.exports().unwrap_or_default().into_iter();
        functions
            .extend(exports.map(|it| without_size(it.address(), Name::Exported(it.name().into()))));
    }
    if object.format() != BinaryFormat::Elf {
        let boundaries = layout::function_boundaries(object).into_iter().flatten();
        let boundaries = boundaries.chain(segments.end_addresses());
        functions.extend(boundaries.map(|start| without_size(start, Name::Unknown)));
    }
    functions.sort_unstable_by_key(|it| (it.start, it.size, it.name != Name::Unknown));
    functions
}
