use cranelift_codegen::CompiledCode;
use cranelift_codegen::gimli::NativeEndian;
use cranelift_codegen::gimli::write::{Address, DebugFrame, EndianVec, FrameTable};
use cranelift_codegen::ir::SourceLoc;
use cranelift_codegen::isa::{TargetIsa, unwind};
use jitscope::event::{Position, SourcePoint, UnwindInfo};

/// The source positions and unwind data of one compiled function, as a code event takes them.
#[derive(Clone, Debug)]
pub struct CodeInfo {
    positions: Vec<Position>,
    unwind: Option<Vec<u8>>,
}

impl CodeInfo {
    /// `locate` says what each location that was given to `set_srcloc` stands for.
    pub fn new(
        compiled: &CompiledCode,
        isa: &dyn TargetIsa,
        locate: impl Fn(SourceLoc) -> SourcePoint,
    ) -> Self {
        Self { positions: positions(compiled, locate), unwind: frame_instructions(compiled, isa) }
    }

    /// For [`SourceInfo::positions`](jitscope::event::SourceInfo::positions).
    pub fn positions(&self) -> &[Position] {
        &self.positions
    }

    /// For [`Code::unwind`](jitscope::event::Code::unwind), once you have set the padding that you
    /// left. Absent if Cranelift's `unwind_info` setting is off, or the target does not use DWARF.
    pub fn unwind(&self) -> Option<UnwindInfo<'_>> {
        self.unwind.as_deref().map(UnwindInfo::new)
    }
}

fn positions(compiled: &CompiledCode, locate: impl Fn(SourceLoc) -> SourcePoint) -> Vec<Position> {
    let ranges = compiled.buffer.get_srclocs_sorted().iter();
    let located = ranges.filter(|range| !range.loc.is_default());
    // The code between two ranges is spills and jumps, which are counted with the instruction
    // before them.
    let mut positions: Vec<_> =
        located.map(|range| Position::new(range.start, locate(range.loc))).collect();
    positions.dedup_by_key(|position| position.source);
    positions
}

/// Cranelift keeps the instructions private, so they are cut from an encoded `.debug_frame`.
fn frame_instructions(compiled: &CompiledCode, isa: &dyn TargetIsa) -> Option<Vec<u8>> {
    const LENGTH_FIELD: usize = 4;
    const CIE_POINTER: usize = 4;
    let unwind::UnwindInfo::SystemV(info) = compiled.create_unwind_info(isa).ok()?? else {
        return None;
    };
    let mut table = FrameTable::default();
    let cie = table.add_cie(isa.create_systemv_cie()?);
    table.add_fde(cie, info.to_fde(Address::Constant(0)));
    let mut section = DebugFrame(EndianVec::new(NativeEndian::default()));
    table.write_debug_frame(&mut section).ok()?;

    let bytes = section.0.slice();
    let fde = LENGTH_FIELD + u32::from_ne_bytes(*bytes.first_chunk()?) as usize;
    let address_and_size = 2 * usize::from(isa.pointer_bytes());
    bytes.get(fde + LENGTH_FIELD + CIE_POINTER + address_and_size..).map(<[u8]>::to_vec)
}
