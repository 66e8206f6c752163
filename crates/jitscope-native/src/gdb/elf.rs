//! An ELF image that describes code at its final addresses, without holding the code.

use jitscope_core::ListenerError;
use object::write::elf::{FileHeader, SectionHeader, Sym, Writer};
use object::{Endianness, elf};

use super::dwarf;
use super::symbol::PlacedSymbol;
use crate::common::cpu::Cpu;
use crate::common::eh_frame::{self, EhFrame};

/// A gap this large could hold a library, which a section must not cover.
const PAGE_SIZE: u64 = 4096;

/// `code` is in address order.
pub(super) fn image(code: &[PlacedSymbol<'_>], cpu: &Cpu) -> Result<Vec<u8>, ListenerError> {
    let runs: Vec<_> = code.chunk_by(|a, b| b.addr - a.end() < PAGE_SIZE).collect();
    let mut tables = dwarf::sections(code).map_err(|error| error.to_string())?;
    tables.push((".eh_frame", unwind_table(code, cpu)));

    let mut image = Vec::new();
    let mut writer = Writer::new(Endianness::default(), true, &mut image);
    writer.reserve_file_header();
    writer.reserve_null_section_index();
    writer.reserve_null_symbol_index();
    let text = Some(writer.add_section_name(b".text"));
    let (mut headers, mut symbols) = (Vec::new(), Vec::new());
    for run in runs {
        let section = Some(writer.reserve_section_index());
        headers.push(SectionHeader {
            name: text,
            sh_type: elf::SHT_NOBITS,
            sh_flags: (elf::SHF_ALLOC | elf::SHF_EXECINSTR).into(),
            sh_addr: run[0].addr,
            sh_size: run[run.len() - 1].end() - run[0].addr,
            ..PLAIN_SECTION
        });
        for placed in run {
            writer.reserve_symbol_index(section);
            symbols.push(Sym {
                name: Some(writer.add_string(&placed.symbol.name)),
                section,
                st_info: elf::STB_GLOBAL << 4 | elf::STT_FUNC,
                st_other: elf::STV_DEFAULT,
                st_shndx: 0,
                st_value: placed.addr,
                st_size: placed.size.into(),
            });
        }
    }
    for (name, data) in &tables {
        writer.reserve_section_index();
        headers.push(SectionHeader {
            name: Some(writer.add_section_name(name.as_bytes())),
            sh_offset: writer.reserve(data.len(), 1) as u64,
            sh_size: data.len() as u64,
            ..PLAIN_SECTION
        });
    }
    writer.reserve_symtab_section_index();
    writer.reserve_strtab_section_index();
    writer.reserve_shstrtab_section_index();
    writer.reserve_symtab();
    writer.require_strtab();
    writer.reserve_strtab();
    writer.reserve_shstrtab();
    writer.reserve_section_headers();

    let header = FileHeader {
        os_abi: elf::ELFOSABI_GNU,
        abi_version: 0,
        e_type: elf::ET_EXEC,
        e_machine: cpu.elf_machine,
        e_entry: 0,
        e_flags: 0,
    };
    writer.write_file_header(&header).map_err(|error| error.to_string())?;
    tables.iter().for_each(|(_, data)| writer.write(data));
    writer.write_null_symbol();
    symbols.iter().for_each(|symbol| writer.write_symbol(symbol));
    writer.write_strtab();
    writer.write_shstrtab();
    writer.write_null_section_header();
    headers.iter().for_each(|header| writer.write_section_header(header));
    writer.write_symtab_section_header(1);
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
    Ok(image)
}

const PLAIN_SECTION: SectionHeader = SectionHeader {
    name: None,
    sh_type: elf::SHT_PROGBITS,
    sh_flags: 0,
    sh_addr: 0,
    sh_offset: 0,
    sh_size: 0,
    sh_link: 0,
    sh_info: 0,
    sh_addralign: 1,
    sh_entsize: 0,
};

fn unwind_table(code: &[PlacedSymbol<'_>], cpu: &Cpu) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut section = EhFrame::begin(&mut bytes, cpu, eh_frame::ABSOLUTE);
    for placed in code {
        if let Some(instructions) = &placed.symbol.unwind {
            let size = u64::from(placed.size);
            section.add_fde(&placed.addr.to_ne_bytes(), &size.to_ne_bytes(), instructions);
        }
    }
    section.finish();
    bytes
}
