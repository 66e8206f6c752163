//! The facts about a CPU that ELF and DWARF need.

use std::io;

pub(crate) struct Cpu {
    pub(crate) elf_machine: u16,
    pub(crate) code_alignment: u8,
    pub(crate) return_address_register: u8,
    /// The call-frame instructions that describe a function's first instruction.
    pub(crate) frame_on_entry: &'static [u8],
}

const X86_64: Cpu = Cpu {
    elf_machine: 62,
    code_alignment: 1,
    return_address_register: 16,
    // CFA = rsp + 8; the return address is at CFA - 8.
    frame_on_entry: &[0x0c, 7, 8, 0x90, 1],
};

const AARCH64: Cpu = Cpu {
    elf_machine: 183,
    code_alignment: 4,
    return_address_register: 30,
    // CFA = sp.
    frame_on_entry: &[0x0c, 31, 0],
};

impl Cpu {
    pub(crate) fn host() -> io::Result<&'static Self> {
        match std::env::consts::ARCH {
            "x86_64" => Ok(&X86_64),
            "aarch64" => Ok(&AARCH64),
            other => {
                Err(io::Error::new(io::ErrorKind::Unsupported, format!("{other} is not supported")))
            }
        }
    }
}
