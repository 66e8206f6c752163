//! Code coming into being, moving and going away.

use std::ffi::c_void;
use std::ptr;

use jitscope::event::*;

use crate::dispatcher::{JitscopeDispatcher, emit};
use crate::foreign::{
    Growable, JitscopeText, Texts, address, check_length, growable, items, pointer, read, read_all,
};
use crate::status::{Error, JITSCOPE_BAD_LENGTH, JitscopeStatus, Result, guard};

/// The VM does not say which compiler made the code, or it is no function.
pub const JITSCOPE_TIER_UNKNOWN: u32 = 0;
/// Bytecode.
pub const JITSCOPE_TIER_INTERPRETED: u32 = 1;
/// Machine code that does not speculate.
pub const JITSCOPE_TIER_BASELINE: u32 = 2;
/// Quickly optimised code.
pub const JITSCOPE_TIER_MID: u32 = 3;
/// Fully optimised code.
pub const JITSCOPE_TIER_OPTIMIZED: u32 = 4;

const TIERS: [(u32, Tier); 5] = [
    (JITSCOPE_TIER_UNKNOWN, Tier::Unknown),
    (JITSCOPE_TIER_INTERPRETED, Tier::Interpreted),
    (JITSCOPE_TIER_BASELINE, Tier::Baseline),
    (JITSCOPE_TIER_MID, Tier::MidTier),
    (JITSCOPE_TIER_OPTIMIZED, Tier::Optimized),
];

/// The code is entered from a running loop.
pub const JITSCOPE_CODE_OSR: u32 = 1;
/// The code was compiled from WebAssembly.
pub const JITSCOPE_CODE_WASM: u32 = 2;

/// New machine code or bytecode. Only `address` and `code_size` are needed. Lines and columns count
/// from 1, and 0 is unknown.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeCode {
    pub size: usize,
    pub address: *const c_void,
    pub code_size: usize,
    /// The bare name of the function or stub.
    pub name: JitscopeText,
    /// The path or URL of its script. With this or a `function_id`, it is a function of the program.
    pub script: JitscopeText,
    /// The same for every compiled version of a function. If it is 0, the address stands in.
    pub function_id: u64,
    /// What it is for, in V8's spelling, such as "Builtin" or "RegExp". Null is "Function" or "Stub".
    pub tag: JitscopeText,
    /// Its `code_size` bytes, for profilers that keep a copy. Usually `address`.
    pub bytes: *const c_void,
    /// Sorted by code offset. Each holds until the next.
    pub positions: *const JitscopePosition,
    pub position_count: usize,
    pub inlinings: *const JitscopeInlining,
    pub inlining_count: usize,
    /// DWARF call-frame instructions: the body of an FDE under the platform's usual CIE.
    pub unwind: *const u8,
    pub unwind_size: usize,
    /// How many bytes after the code hold no other code. perf unwinds only given `unwind_size` + 80.
    pub padding: u32,
    /// A JITSCOPE_TIER_ constant.
    pub tier: u32,
    /// Where the function starts.
    pub line: u32,
    pub column: u32,
    /// The id of its JitscopeScript, or 0.
    pub script_id: u32,
    /// JITSCOPE_CODE_ bits.
    pub flags: u32,
}
growable!(JitscopeCode, first size 136);

/// The instructions from `code_offset` on come from this place.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopePosition {
    pub size: usize,
    pub code_offset: u32,
    pub line: u32,
    pub column: u32,
    /// The inlined call whose function holds the place, from 1. In the outermost function, 0.
    pub inlining: u32,
}
growable!(JitscopePosition, first size 24);

/// A call that the compiler inlined.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeInlining {
    pub size: usize,
    /// The callee, as in JitscopeCode.
    pub name: JitscopeText,
    pub script: JitscopeText,
    pub function_id: u64,
    pub line: u32,
    /// The call, as in JitscopePosition. It can lie only in an earlier inlining.
    pub call_line: u32,
    pub call_column: u32,
    pub call_inlining: u32,
}
growable!(JitscopeInlining, first size 48);

/// Reports code before it runs. It replaces all code that it overlaps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_report_code(
    dispatcher: Option<&JitscopeDispatcher>,
    code: *const JitscopeCode,
) -> JitscopeStatus {
    // SAFETY: the header's rule for pointers.
    guard(|| unsafe { read(code) }?.report(dispatcher))
}

/// Reports that the code which started at `from` now starts at `to`.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_report_move(
    dispatcher: Option<&JitscopeDispatcher>,
    from: *const c_void,
    to: *const c_void,
) -> JitscopeStatus {
    guard(|| emit(dispatcher, CodeMove::new(address(from, "from")?, address(to, "to")?)))
}

/// Reports that the code which starts here is about to be freed.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_report_delete(
    dispatcher: Option<&JitscopeDispatcher>,
    start: *const c_void,
) -> JitscopeStatus {
    guard(|| emit(dispatcher, CodeDelete::new(address(start, "the start")?)))
}

/// Reports that a function's id has changed, as when it is an address and a collector moves it.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_report_function_move(
    dispatcher: Option<&JitscopeDispatcher>,
    from: u64,
    to: u64,
) -> JitscopeStatus {
    guard(|| emit(dispatcher, FunctionMove::new(FunctionId(from), FunctionId(to))))
}

impl JitscopeCode {
    fn report(&self, dispatcher: Option<&JitscopeDispatcher>) -> Result {
        let start = address(self.address, "the code's address")?;
        let size = match check_length(self.code_size, "the code")? {
            0 => return Err(Error::new(JITSCOPE_BAD_LENGTH, "code_size is 0")),
            size => size,
        };
        let byte_count = if self.bytes.is_null() { 0 } else { self.code_size };
        // SAFETY: the header's rule for pointers.
        let (positions, inlinings, bytes, unwind) = unsafe {
            (
                read_all(self.positions, self.position_count)?,
                read_all(self.inlinings, self.inlining_count)?,
                items(self.bytes.cast::<u8>(), byte_count, "bytes")?,
                items(self.unwind, self.unwind_size, "unwind")?,
            )
        };
        let positions = (positions.iter())
            .map(|it| {
                let source = point(it.line, it.column, it.inlining, inlinings.len())?;
                Ok(Position::new(it.code_offset, source))
            })
            .collect::<Result<Vec<_>>>()?;
        let names: Vec<_> =
            inlinings.iter().map(|it| (it.name.or_empty(), it.script.or_empty())).collect();
        let inlinings = (inlinings.iter().zip(&names).enumerate())
            .map(|(index, (it, (name, script)))| {
                let callee = Function::new(FunctionId(it.function_id), name).script(script);
                let call = point(it.call_line, it.call_column, it.call_inlining, index)?;
                Ok(Inlining::new(callee.line(it.line), call))
            })
            .collect::<Result<Vec<_>>>()?;

        let (name, script, tag) =
            (self.name.or_empty(), self.script.or_empty(), self.tag.optional());
        let tag = tag.as_deref().map(CodeTag::from_spelling);
        let (tag, description) = if self.function_id != 0 || !script.is_empty() {
            let id = FunctionId(if self.function_id == 0 { start.0 } else { self.function_id });
            let function = Function::new(id, &name).script(&script).line(self.line);
            (tag.unwrap_or(CodeTag::Function), Description::Function(function.column(self.column)))
        } else if tag == Some(CodeTag::RegExp) {
            (CodeTag::RegExp, Description::RegExp(&name))
        } else {
            (tag.unwrap_or(CodeTag::Stub), Description::Name(&name))
        };
        let script = (self.script_id != 0).then_some(ScriptId(self.script_id));
        let code = Code::new(start, size, tag, description)
            .tier(tier(self.tier)?)
            .osr(self.flags & JITSCOPE_CODE_OSR != 0)
            .wasm(self.flags & JITSCOPE_CODE_WASM != 0)
            .source(SourceInfo::new().positions(&positions).inlinings(&inlinings).script(script))
            .bytes((!bytes.is_empty()).then_some(bytes))
            .unwind(
                (!self.unwind.is_null()).then(|| UnwindInfo::new(unwind).padding(self.padding)),
            );
        emit(dispatcher, code)
    }

    pub(crate) fn lend<R>(code: &Code<'_>, borrower: impl FnOnce(&Self) -> R) -> R {
        let texts = &mut Texts::default();
        let numbered = |point: SourcePoint| point.inlining.map_or(0, |index| index + 1);
        let positions: Vec<_> = (code.source.positions.iter())
            .map(|&Position { code_offset, source, .. }| JitscopePosition {
                code_offset,
                line: source.line,
                column: source.column,
                inlining: numbered(source),
                ..Growable::empty()
            })
            .collect();
        let inlinings: Vec<_> = (code.source.inlinings.iter())
            .map(|&Inlining { function, call_site, .. }| JitscopeInlining {
                name: texts.keep(function.name),
                script: texts.keep(function.script),
                function_id: function.id.0,
                line: function.line,
                call_line: call_site.line,
                call_column: call_site.column,
                call_inlining: numbered(call_site),
                ..Growable::empty()
            })
            .collect();
        let whole_name = code.description.to_string();
        let function = match code.description {
            Description::Function(function) => function,
            _ => Function::new(FunctionId(0), &whole_name),
        };
        borrower(&Self {
            address: pointer(code.addr),
            code_size: code.size as usize,
            name: texts.keep(function.name),
            script: texts.keep(function.script),
            function_id: function.id.0,
            tag: texts.keep(code.tag.as_str()),
            bytes: code.bytes.map_or(ptr::null(), |bytes| bytes.as_ptr().cast()),
            positions: positions.as_ptr(),
            position_count: positions.len(),
            inlinings: inlinings.as_ptr(),
            inlining_count: inlinings.len(),
            unwind: code.unwind.map_or(ptr::null(), |unwind| unwind.instructions.as_ptr()),
            unwind_size: code.unwind.map_or(0, |unwind| unwind.instructions.len()),
            padding: code.unwind.map_or(0, |unwind| unwind.padding),
            tier: TIERS.iter().find(|it| it.1 == code.tier).map_or(0, |it| it.0),
            line: function.line,
            column: function.column,
            script_id: code.source.script.map_or(0, |id| id.0),
            flags: (u32::from(code.osr) * JITSCOPE_CODE_OSR)
                | (u32::from(code.wasm) * JITSCOPE_CODE_WASM),
            ..Self::empty()
        })
    }
}

pub(crate) fn tier(number: u32) -> Result<Tier> {
    let found = TIERS.iter().find(|it| it.0 == number);
    found.map(|it| it.1).ok_or_else(|| Error::unknown("tier", number))
}

/// Like [`tier`], for a signal handler, which cannot make an error.
pub(crate) fn tier_or_unknown(number: u32) -> Tier {
    TIERS.iter().find(|it| it.0 == number).map_or(Tier::Unknown, |it| it.1)
}

fn point(line: u32, column: u32, inlining: u32, inlinings: usize) -> Result<SourcePoint> {
    if inlining as usize > inlinings {
        return Err(Error::unknown("inlining", inlining));
    }
    Ok(SourcePoint::at_line(line).column(column).inlining(inlining.checked_sub(1)))
}
