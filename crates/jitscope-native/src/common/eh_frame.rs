//! Wraps call-frame instructions in the entries of an `.eh_frame` section.
//!
//! gimli writes only instructions that it has built, and ours arrive encoded. The layout is in
//! the Linux Standard Base, chapter "Exception Frames".

use super::cpu::Cpu;

/// `DW_EH_PE_absptr`: 64-bit addresses.
pub(crate) const ABSOLUTE: u8 = 0x00;
/// `DW_EH_PE_pcrel | DW_EH_PE_sdata4`: 32 bits, counted from the field itself.
pub(crate) const RELATIVE: u8 = 0x1b;
/// Where an FDE's start address lies within it.
pub(crate) const FDE_ADDRESS_FIELD: usize = 8;

/// One CIE, and FDEs that refer to it, at the end of a buffer.
pub(crate) struct EhFrame<'b> {
    out: &'b mut Vec<u8>,
    start: usize,
}

impl<'b> EhFrame<'b> {
    pub(crate) fn begin(out: &'b mut Vec<u8>, cpu: &Cpu, pointer_encoding: u8) -> Self {
        const VERSION: u8 = 1;
        const MINUS_EIGHT: u8 = 0x78;
        let mut section = Self { start: out.len(), out };
        let factors = [cpu.code_alignment, MINUS_EIGHT, cpu.return_address_register];
        let augmentation = [1, pointer_encoding];
        section.entry(0, &[&[VERSION], b"zR\0", &factors, &augmentation, cpu.frame_on_entry]);
        section
    }

    pub(crate) fn len(&self) -> usize {
        self.out.len() - self.start
    }

    /// `address` and `size` are in the section's pointer encoding.
    pub(crate) fn add_fde(&mut self, address: &[u8], size: &[u8], instructions: &[u8]) {
        const NO_AUGMENTATION: &[u8] = &[0];
        let distance_to_cie = self.len() as u32 + 4;
        self.entry(distance_to_cie, &[address, size, NO_AUGMENTATION, instructions]);
    }

    /// Ends the section and returns its length.
    pub(crate) fn finish(self) -> usize {
        self.out.extend([0; 4]);
        self.len()
    }

    fn entry(&mut self, id: u32, fields: &[&[u8]]) {
        let length = fields.iter().map(|field| field.len()).sum::<usize>().next_multiple_of(4) + 4;
        self.out.extend((length as u32).to_ne_bytes());
        let end = self.out.len() + length;
        self.out.extend(id.to_ne_bytes());
        fields.iter().for_each(|field| self.out.extend_from_slice(field));
        // Zero is `DW_CFA_nop`.
        self.out.resize(end, 0);
    }
}
