//! The body of an unwind record.
//!
//! perf builds an ELF file in which `.eh_frame` follows the code at the next multiple of 8, and
//! `.eh_frame_hdr` follows that. The specification gives the opposite order, which does not unwind.

use jitscope_core::event::UnwindInfo;

use crate::common::cpu::Cpu;
use crate::common::eh_frame::{self, EhFrame};

const SIZE_FIELDS: usize = 24;
const HEADER_SIZE: usize = 20;
/// The version, and the encodings of the pointer to `.eh_frame`, the count and the table.
const HEADER_FORMAT: [u8; 4] = [1, eh_frame::RELATIVE, 0x03, 0x3b];

pub(super) fn push(out: &mut Vec<u8>, code_size: u32, info: UnwindInfo<'_>, cpu: &Cpu) {
    let sizes_at = out.len();
    out.extend([0; SIZE_FIELDS]);

    // Places are counted from the start of the code.
    let frame = (code_size as usize).next_multiple_of(8);
    let relative = |to: usize, from: usize| (to.wrapping_sub(from) as u32).to_ne_bytes();
    let mut section = EhFrame::begin(out, cpu, eh_frame::RELATIVE);
    let fde = frame + section.len();
    let code = relative(0, fde + eh_frame::FDE_ADDRESS_FIELD);
    section.add_fde(&code, &code_size.to_ne_bytes(), info.instructions);
    let header = frame + section.finish();

    let (to_frame, count) = (relative(frame, header + 4), 1u32.to_ne_bytes());
    let fields = [HEADER_FORMAT, to_frame, count, relative(0, header), relative(fde, header)];
    out.extend_from_slice(fields.as_flattened());

    let end = header + HEADER_SIZE;
    let size = end - frame;
    // Mapped tables would hide a neighbour. Unmapped, they leave perf to follow frame pointers.
    let mapped_size = if end - code_size as usize <= info.padding as usize { size } else { 0 };
    let sizes = [size, HEADER_SIZE, mapped_size].map(|size| (size as u64).to_ne_bytes());
    out[sizes_at..][..SIZE_FIELDS].copy_from_slice(sizes.as_flattened());
}
