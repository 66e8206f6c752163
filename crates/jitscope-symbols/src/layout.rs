//! Where a library's code lies, and where its functions start, in each format of object file.
//!
//! A log gives a place in a library as an offset from the library's start. What that start is
//! depends on the system:
//!
//! | Format | Offsets count from | The logged range ends with |
//! |---|---|---|
//! | ELF | the start of the file | the last page of an executable segment |
//! | Mach-O | the section `__text` | that section |
//! | PE | the base of the loaded image | the image |

use std::ops::Range;

use object::macho::{LC_FUNCTION_STARTS, LinkeditDataCommand};
use object::read::macho::MachOFile64;
use object::read::pe::{ImageNtHeaders, ImageOptionalHeader};
use object::{
    Architecture, Endianness, File, Object, ObjectSection, ObjectSegment, ReadCache, ReadRef,
};

const PAGE_SIZES: [u64; 3] = [4 << 10, 16 << 10, 64 << 10];

/// Converts between a log's offsets and the addresses in a library's symbols.
pub struct Segments {
    /// The offsets and the first address of each run of code.
    code: Vec<(Range<u64>, u64)>,
    /// The offsets at which a log of this very build can say that the library ends.
    ends: Vec<u64>,
}

impl Segments {
    /// Those of a whole file.
    pub fn read(file: &ReadCache<std::fs::File>) -> Option<Self> {
        // Every caller parses a range, so that the three parsers are compiled only once.
        Self::of(&File::parse(file.range(0, file.len().ok()?)).ok()?)
    }

    pub(crate) fn of<'d, R: ReadRef<'d>>(file: &File<'d, R>) -> Option<Self> {
        let executable = || file.segments().filter(|segment| segment.permissions().executable());
        let run = |offset: u64, size, address| (offset..offset.saturating_add(size), address);
        let loaded_image = |size: u32| {
            let offset = |address: u64| address.wrapping_sub(file.relative_address_base());
            let code = executable().map(|it| run(offset(it.address()), it.size(), it.address()));
            Self { code: code.collect(), ends: vec![size.into()] }
        };
        Some(match file {
            File::Pe32(pe) => loaded_image(pe.nt_headers().optional_header().size_of_image()),
            File::Pe64(pe) => loaded_image(pe.nt_headers().optional_header().size_of_image()),
            File::MachO32(_) | File::MachO64(_) => {
                let text = file.section_by_name("__text")?;
                Self { code: vec![run(0, text.size(), text.address())], ends: vec![text.size()] }
            }
            _ => {
                let code: Vec<_> = executable()
                    .map(|it| run(it.file_range().0, it.file_range().1, it.address()))
                    .collect();
                let ends = code.iter().flat_map(|(offsets, _)| {
                    PAGE_SIZES.iter().filter_map(|&page| offsets.end.checked_next_multiple_of(page))
                });
                Self { ends: ends.collect(), code }
            }
        })
    }

    /// Whether a mapping that ends at this offset can have been made from this file.
    pub fn has_code_ending_at(&self, end: u64) -> bool {
        self.ends.contains(&end)
    }

    /// The address of the code at an offset.
    pub fn address_of(&self, offset: u64) -> Option<u64> {
        let (offsets, first_address) =
            self.code.iter().find(|(offsets, _)| offsets.contains(&offset))?;
        first_address.checked_add(offset - offsets.start)
    }

    /// The offset of the code at an address.
    pub fn offset_of(&self, address: u64) -> Option<u64> {
        self.code.iter().find_map(|(offsets, first_address)| {
            let offset = offsets.start.checked_add(address.checked_sub(*first_address)?)?;
            offsets.contains(&offset).then_some(offset)
        })
    }

    /// The address just past each run of code.
    pub fn end_addresses(&self) -> impl Iterator<Item = u64> {
        self.code.iter().map(|(offsets, first)| first.saturating_add(offsets.end - offsets.start))
    }
}

/// The addresses at which some function starts or ends, whether or not it has a symbol.
///
/// PE and Mach-O symbols have no size, and a shipped library names only what it exports. Without
/// these, an exported function would be blamed for all the unnamed code after it.
pub(super) fn function_boundaries<'d, R: ReadRef<'d>>(file: &File<'d, R>) -> Option<Vec<u64>> {
    match file {
        File::MachO64(macho) => function_starts(macho),
        File::Pe64(_) => unwind_table_boundaries(file),
        _ => None,
    }
}

fn function_starts<'d, R: ReadRef<'d>>(file: &MachOFile64<'d, Endianness, R>) -> Option<Vec<u64>> {
    let text = file.segments().find(|segment| segment.name() == Ok(Some("__TEXT")))?;
    let mut commands = file.macho_load_commands().ok()?.map_while(Result::ok);
    let command = commands.find(|command| command.cmd() == LC_FUNCTION_STARTS)?;
    let command: &LinkeditDataCommand<_> = command.data().ok()?;
    let starts = command.function_starts(file.endian(), file.data(), text.address()).ok()?;
    Some(starts.map_while(Result::ok).collect())
}

/// An entry of `.pdata` is a start, an end and unwind data on x86-64. On ARM64 it has no end.
fn unwind_table_boundaries<'d, R: ReadRef<'d>>(file: &File<'d, R>) -> Option<Vec<u64>> {
    let entry_words = if file.architecture() == Architecture::X86_64 { 3 } else { 2 };
    let (words, _) = file.section_by_name(".pdata")?.data().ok()?.as_chunks();
    let offsets = words.chunks_exact(entry_words).flat_map(|entry| &entry[..entry_words - 1]);
    let base = file.relative_address_base();
    Some(offsets.map(|&word| base.wrapping_add(u32::from_le_bytes(word).into())).collect())
}
