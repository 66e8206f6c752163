//! The function symbols of an ELF file, by file offset.
//!
//! An offset goes through the load segments to an address, which is right for shared objects and
//! for executables built with or without PIE. Node has over 100,000 symbols and a profile needs
//! few, so names are read and demangled only when asked for.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use cpp_demangle::DemangleOptions;
use object::elf::{PF_X, PT_LOAD, SHT_DYNSYM, SHT_SYMTAB, STT_FUNC, STT_GNU_IFUNC};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, Sym};
use object::{Endianness, ReadCache, ReadRef};

pub(crate) type Header = object::elf::FileHeader64<Endianness>;

const PAGE_SIZES: [u64; 3] = [4 << 10, 16 << 10, 64 << 10];

pub(crate) struct ElfSymbols {
    file: ReadCache<File>,
    /// By start.
    symbols: Vec<Symbol>,
    names: Range<u64>,
    pub segments: Segments,
}

/// The file offsets and the first address of each executable segment.
pub(crate) struct Segments(Vec<(Range<u64>, u64)>);

struct Symbol {
    start: u64,
    size: u32,
    name: u32,
}

impl ElfSymbols {
    pub fn open(path: &Path) -> Option<Self> {
        let file = open_file(path)?;
        let header = Header::parse(&file).ok()?;
        let endian = header.endian().ok()?;
        let segments = Segments::read(&file)?;
        let sections = header.sections(endian, &file).ok()?;
        let table = [SHT_SYMTAB, SHT_DYNSYM].into_iter().find_map(|kind| {
            sections.symbols(endian, &file, kind).ok().filter(|table| !table.is_empty())
        })?;
        let (names_start, names_size) =
            sections.section(table.string_section()).ok()?.file_range(endian)?;
        let mut symbols: Vec<_> = (table.iter())
            .filter(|symbol| {
                matches!(symbol.st_type(), STT_FUNC | STT_GNU_IFUNC) && !symbol.is_undefined(endian)
            })
            .map(|symbol| Symbol {
                start: symbol.st_value(endian),
                size: symbol.st_size(endian) as u32,
                name: symbol.st_name(endian),
            })
            .collect();
        symbols.sort_unstable_by_key(|symbol| (symbol.start, symbol.size));
        // Starting afresh lets go of the raw table.
        let file = ReadCache::new(file.into_inner());
        Some(Self {
            file,
            symbols,
            names: names_start..names_start.saturating_add(names_size),
            segments,
        })
    }

    /// The file offsets and the name of the function that holds `offset`.
    pub fn find(&self, offset: u64) -> Option<(Range<u64>, String)> {
        let address = self.segments.address_of(offset)?;
        let next = self.symbols.partition_point(|symbol| symbol.start <= address);
        let symbol = self.symbols.get(next.checked_sub(1)?)?;
        let size = match symbol.size {
            0 => self.symbols.get(next)?.start - symbol.start,
            size => size.into(),
        };
        let start =
            offset.checked_sub(Some(address - symbol.start).filter(|&into| into < size)?)?;
        let name = self.names.start.checked_add(symbol.name.into())?..self.names.end;
        let name = (&self.file).read_bytes_at_until(name, 0).ok()?;
        Some((start..start.saturating_add(size), demangle(&String::from_utf8_lossy(name))))
    }
}

impl Segments {
    pub fn read(file: &ReadCache<File>) -> Option<Self> {
        let header = Header::parse(file).ok()?;
        let endian = header.endian().ok()?;
        let segments = (header.program_headers(endian, file).ok()?.iter())
            .filter(|segment| {
                segment.p_type(endian) == PT_LOAD && segment.p_flags(endian) & PF_X != 0
            })
            .map(|segment| {
                let (offset, size) = segment.file_range(endian);
                (offset..offset.saturating_add(size), segment.p_vaddr(endian))
            })
            .collect();
        Some(Self(segments))
    }

    /// Whether a mapping that ends at this file offset can have been made from this file.
    pub fn has_code_ending_at(&self, end: u64) -> bool {
        self.0.iter().any(|(offsets, _)| {
            PAGE_SIZES.iter().any(|&page| offsets.end.checked_next_multiple_of(page) == Some(end))
        })
    }

    pub fn address_of(&self, offset: u64) -> Option<u64> {
        let (offsets, first_address) =
            self.0.iter().find(|(offsets, _)| offsets.contains(&offset))?;
        first_address.checked_add(offset - offsets.start)
    }

    pub fn offset_of(&self, address: u64) -> Option<u64> {
        self.0.iter().find_map(|(offsets, first_address)| {
            let offset = offsets.start.checked_add(address.checked_sub(*first_address)?)?;
            offsets.contains(&offset).then_some(offset)
        })
    }
}

pub(crate) fn open_file(path: &Path) -> Option<ReadCache<File>> {
    // A log can name anything, and opening a pipe would block.
    Some(ReadCache::new(File::open(Some(path).filter(|path| path.is_file())?).ok()?))
}

/// Without parameters, so that overloads and the pieces of a split function share a row.
fn demangle(name: &str) -> String {
    // Rust's names have dots of their own.
    if let Ok(rust) = rustc_demangle::try_demangle(name) {
        return format!("{rust:#}");
    }
    let name = name.split_once('.').map_or(name, |(whole, _)| whole);
    let options = DemangleOptions::new().no_params().no_return_type();
    let symbol = Some(name)
        .filter(|name| name.starts_with("_Z"))
        .and_then(|name| cpp_demangle::Symbol::new(name).ok());
    symbol
        .and_then(|symbol| symbol.demangle_with_options(&options).ok())
        .unwrap_or_else(|| name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::demangle;

    #[test]
    fn suffixes_go_but_the_dots_within_a_rust_name_stay() {
        assert_eq!(demangle("_ZN2v88internal4Heap7CollectEi.cold"), "v8::internal::Heap::Collect");
        assert_eq!(
            demangle("_ZN35_$LT$vm..Heap$u20$as$u20$vm..Gc$GT$3run17h0123456789abcdefE.llvm.12"),
            "<vm::Heap as vm::Gc>::run"
        );
    }
}
