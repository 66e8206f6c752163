//! Native functions as `nm -C -n -S` lists them, which is how Node's tick processor names them:
//! with parameters and symbol versions, and by the first of their aliases.

use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jitscope_analysis::NativeLibrary;
use jitscope_symbols::{Segments, open_file};
use object::elf::{
    ELF_NOTE_GNU, NT_GNU_BUILD_ID, SHF_EXECINSTR, SHT_DYNSYM, SHT_SYMTAB, STT_FUNC, STT_NOTYPE,
};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::{ReadCache, ReadRef};

use crate::full_name::full_name;

type Header = object::elf::FileHeader64<object::Endianness>;

const DEBUG_FILES: &str = "/usr/lib/debug/.build-id";

/// Finds native functions in the libraries on disk, each of which is opened on first use.
#[derive(Default)]
pub struct SymbolLists {
    /// Holds copies of the libraries, for a log from another machine.
    folder: Option<PathBuf>,
    /// The library inside an Android package.
    in_apk: Option<PathBuf>,
    lists: BTreeMap<Arc<str>, Option<SymbolList>>,
}

struct SymbolList {
    segments: Segments,
    /// Where several have a symbol at one address, the first names it.
    tables: Vec<Table>,
}

struct Table {
    file: ReadCache<File>,
    names: Range<u64>,
    /// These are sorted by their start.
    symbols: Vec<Symbol>,
    /// The version of each symbol that has one, such as `@@GLIBC_2.2.5`, by the symbol's index.
    versions: BTreeMap<u32, String>,
}

struct Symbol {
    start: u64,
    size: u64,
    name: u32,
    index: u32,
}

impl SymbolLists {
    /// Libraries are looked for in `folder` if there is one, and `in_apk` stands for any `.apk`.
    pub fn new(folder: Option<PathBuf>, in_apk: Option<PathBuf>) -> Self {
        Self { folder, in_apk, lists: BTreeMap::new() }
    }

    /// The file offsets and the name of the function that holds `offset`.
    pub fn find(&mut self, library: &NativeLibrary, offset: u64) -> Option<(Range<u64>, String)> {
        self.list(library)?.find(offset)
    }

    /// Every function of a library, in the order of its file.
    pub fn all(&mut self, library: &NativeLibrary) -> Vec<(Range<u64>, String)> {
        let Some(list) = self.list(library) else { return Vec::new() };
        let symbols = list.tables.iter().flat_map(|table| &table.symbols);
        let mut starts: Vec<_> =
            symbols.filter_map(|symbol| list.segments.offset_of(symbol.start)).collect();
        starts.sort_unstable();
        starts.dedup();
        let function_at = |start| list.find(start).filter(|(offsets, _)| offsets.start == start);
        starts.into_iter().filter_map(function_at).collect()
    }

    /// The libraries that were asked for, but are not on this machine or are another build here.
    pub fn unreadable(&self) -> Vec<Arc<str>> {
        let missing = self.lists.iter().filter(|(_, list)| list.is_none());
        missing.map(|(path, _)| path.clone()).filter(|path| !path.starts_with('[')).collect()
    }

    fn list(&mut self, library: &NativeLibrary) -> Option<&SymbolList> {
        let open = || {
            let embedded = self.in_apk.as_deref().filter(|_| library.path.ends_with(".apk"));
            let path = embedded.unwrap_or(Path::new(&*library.path));
            let list = match &self.folder {
                Some(folder) => SymbolList::open(&folder.join(path.file_name()?))?,
                None => SymbolList::open(path)?,
            };
            // A package's mappings say nothing of the library inside it.
            let is_same_build = embedded.is_some()
                || library.code_ends.iter().any(|&end| list.segments.has_code_ending_at(end));
            is_same_build.then_some(list)
        };
        self.lists.entry(library.path.clone()).or_insert_with(open).as_ref()
    }
}

impl SymbolList {
    fn open(path: &Path) -> Option<Self> {
        let file = open_file(path)?;
        let tables = [
            Table::read(path, SHT_SYMTAB),
            Table::read(path, SHT_DYNSYM),
            debug_file(&file).and_then(|path| Table::read(&path, SHT_SYMTAB)),
        ];
        Some(Self {
            segments: Segments::read(&file)?,
            tables: tables.into_iter().flatten().collect(),
        })
    }

    fn find(&self, offset: u64) -> Option<(Range<u64>, String)> {
        let address = self.segments.address_of(offset)?;
        let candidates =
            self.tables.iter().filter_map(|table| Some((table, table.before(address)?)));
        let (table, (symbol, size)) =
            candidates.min_by_key(|(_, (symbol, _))| address - symbol.start)?;
        let start =
            offset.checked_sub(Some(address - symbol.start).filter(|&into| into < size)?)?;
        let version = table.versions.get(&symbol.index).map_or("", String::as_str);
        let name = full_name(&String::from_utf8_lossy(table.name(symbol)?)) + version;
        Some((start..start.saturating_add(size), name))
    }
}

impl Table {
    fn read(path: &Path, kind: u32) -> Option<Self> {
        let file = open_file(path)?;
        let header = Header::parse(&file).ok()?;
        let endian = header.endian().ok()?;
        let sections = header.sections(endian, &file).ok()?;
        let table = sections.symbols(endian, &file, kind).ok().filter(|table| !table.is_empty())?;
        let (names, names_size) =
            sections.section(table.string_section()).ok()?.file_range(endian)?;
        let version_table =
            (kind == SHT_DYNSYM).then(|| sections.versions(endian, &file).ok()?).flatten();
        let (mut symbols, mut versions) = (Vec::new(), BTreeMap::new());
        for (index, symbol) in table.enumerate() {
            let section = table.symbol_section(endian, symbol, index).ok().flatten();
            let is_code = section
                .and_then(|section| sections.section(section).ok())
                .is_some_and(|section| section.sh_flags(endian) & u64::from(SHF_EXECINSTR) != 0);
            if !is_code || !matches!(symbol.st_type(), STT_FUNC | STT_NOTYPE) {
                continue;
            }
            if let Some(table) = &version_table
                && let number = table.version_index(endian, index)
                && let Ok(Some(version)) = table.version(number)
            {
                let at = if number.is_hidden() { "@" } else { "@@" };
                let name = String::from_utf8_lossy(version.name());
                versions.insert(index.0 as u32, format!("{at}{name}"));
            }
            symbols.push(Symbol {
                start: symbol.st_value(endian),
                size: symbol.st_size(endian),
                name: symbol.st_name(endian),
                index: index.0 as u32,
            });
        }
        symbols.sort_unstable_by_key(|symbol| symbol.start);
        drop_inner_labels(&mut symbols);
        // A new cache frees the raw symbol table, which the old one holds.
        let file = ReadCache::new(file.into_inner());
        Some(Self { file, names: names..names.saturating_add(names_size), symbols, versions })
    }

    /// The last symbol to start at or before `address`, and its size.
    fn before(&self, address: u64) -> Option<(&Symbol, u64)> {
        let next = self.symbols.partition_point(|symbol| symbol.start <= address);
        let start = self.symbols[..next].last()?.start;
        let aliases = self.symbols[..next].iter().rev().take_while(|alias| alias.start == start);
        let order = |alias: &&Symbol| (self.name(alias), alias.index);
        match aliases.clone().filter(|alias| alias.size != 0).min_by_key(order) {
            Some(sized) => Some((sized, sized.size)),
            None => Some((aliases.max_by_key(order)?, self.symbols.get(next)?.start - start)),
        }
    }

    fn name(&self, symbol: &Symbol) -> Option<&[u8]> {
        let name = self.names.start.checked_add(symbol.name.into())?..self.names.end;
        (&self.file).read_bytes_at_until(name, 0).ok()
    }
}

/// A symbol with no size reaches to the next, so one inside a function would take the rest of it.
fn drop_inner_labels(by_start: &mut Vec<Symbol>) {
    let mut end = 0;
    by_start.retain(|symbol| {
        if symbol.size != 0 {
            end = symbol.start.saturating_add(symbol.size);
        }
        symbol.start >= end || symbol.size != 0
    });
}

/// Where a distribution puts the symbols that it stripped from a library.
fn debug_file(file: &ReadCache<File>) -> Option<PathBuf> {
    let header = Header::parse(file).ok()?;
    let endian = header.endian().ok()?;
    let sections = header.sections(endian, file).ok()?;
    let mut notes = sections.iter().filter_map(|section| section.notes(endian, file).ok()?);
    let id = notes.find_map(|notes| {
        let mut notes = notes.map_while(Result::ok);
        notes.find(|note| note.name() == ELF_NOTE_GNU && note.n_type(endian) == NT_GNU_BUILD_ID)
    })?;
    let (first, rest) = id.desc().split_first()?;
    let rest: String = rest.iter().map(|byte| format!("{byte:02x}")).collect();
    Some(format!("{DEBUG_FILES}/{first:02x}/{rest}.debug").into())
}
