//! What a V8 thread's stack holds.
//!
//! V8's own walk gives the JavaScript frames, with the bytecode that each interpreted one is at. It
//! leaves out the stubs and native functions that run inside them, which are what tells an inline
//! cache's time from other time. Those come from the frame pointers.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use jitscope::event::{CodeAddr, VmState};
use jitscope::sampler::{Caller, Frame, Hook, Sample, Stack};

use super::heap::HeapActivity;
use crate::code_ranges::CodeRanges;
use crate::loader::host_functions;
use crate::system::{self, Descriptor};
use crate::v8::IsolateId;

const HAS_LINK_REGISTER: bool = cfg!(target_arch = "aarch64");
const WORD: u64 = 8;
/// Below a frame pointer lies a context, which is a tagged pointer, or else a stub's even marker.
const MARKER_SLOT: u64 = WORD;
const BYTECODE_SLOT: u64 = 4 * WORD;
const BYTECODE_OFFSET_SLOT: u64 = 5 * WORD;
/// Leaves room in a sample for the JavaScript outside a deep parser.
const MOST_ENGINE_FRAMES: usize = 256;
const SLOTS_SEARCHED: u64 = 64;
/// ICU, zlib and OpenSSL have several large frames without frame pointers.
const SLOTS_IN_A_LIBRARY: u64 = 4096;

host_functions! {
    struct Api {
        stack_sample = c"_ZN2v87Isolate14GetStackSampleERKNS_13RegisterStateEPPvmPNS_10SampleInfoE"
            | c"?GetStackSample@Isolate@v8@@QEAAXAEBURegisterState@2@PEAPEAX_KPEAUSampleInfo@2@@Z":
            fn(IsolateId, *const Registers, *mut CodeAddr, usize, *mut SampleInfo);
    }
}

/// `v8::RegisterState`.
#[repr(C)]
struct Registers {
    pc: u64,
    sp: u64,
    fp: u64,
    link: u64,
    unused: u64,
}

/// `v8::SampleInfo`. The state is a byte in some versions and an `int` in others.
#[derive(Default)]
#[repr(C)]
struct SampleInfo {
    frame_count: usize,
    callback: u64,
    contexts: [u64; 2],
    state: u8,
    room_for_later_fields: [u64; 8],
}

const _: () = assert!(size_of::<CodeAddr>() == size_of::<usize>());

pub(super) struct V8Stack {
    api: &'static Api,
    isolate: IsolateId,
    log: Descriptor,
    is_v8s_log: bool,
    /// Its length at the last sample.
    logged: AtomicU64,
    code: CodeRanges,
    pub heap: Arc<HeapActivity>,
}

type Frames = [MaybeUninit<CodeAddr>; Sample::MAX_FRAMES];

impl Registers {
    fn of(stack: &Stack) -> Self {
        let link = stack.leaf_return_address().filter(|_| HAS_LINK_REGISTER).unwrap_or_default().0;
        Self { pc: stack.pc().0, sp: stack.sp(), fp: stack.fp(), link, unused: 0 }
    }
}

impl V8Stack {
    /// `isolate` must be this thread's. Samples have a position only in a log that is V8's.
    pub fn new(isolate: IsolateId, log: Descriptor, is_v8s_log: bool) -> Result<Self, String> {
        let (code, heap) = (CodeRanges::of(isolate)?, Arc::default());
        Ok(Self {
            api: Api::get()?,
            isolate,
            log,
            is_v8s_log,
            logged: AtomicU64::new(0),
            code,
            heap,
        })
    }

    fn ask_v8<'f>(
        &self,
        registers: &Registers,
        frames: &'f mut Frames,
    ) -> (SampleInfo, &'f [CodeAddr]) {
        let (mut info, start) = (SampleInfo::default(), frames.as_mut_ptr().cast());
        // SAFETY: V8 offers this call for signal handlers on the isolate's thread, and sampling
        // stops before the isolate does. It fills `frame_count` entries, within the limit given.
        unsafe {
            (self.api.stack_sample)(self.isolate, registers, start, frames.len(), &mut info);
            let filled = std::slice::from_raw_parts(start, info.frame_count.min(frames.len()));
            (info, filled)
        }
    }

    /// Whether a sample of a native function that interpreted JavaScript has just called shows what it
    /// must, if V8's structs and frames are laid out as this file assumes.
    pub fn reads_a_callback_right(&self, stack: &Stack) -> bool {
        let mut buffer = [MaybeUninit::uninit(); Sample::MAX_FRAMES];
        let (info, javascript) = self.ask_v8(&Registers::of(stack), &mut buffer);
        // The addon keeps no frame pointers, so the chain may start anywhere in its frames.
        let saved = (0..SLOTS_IN_A_LIBRARY).map_while(|slot| stack.read(stack.sp() + slot * WORD));
        let mut frames = saved.flat_map(|fp| stack.frames_from(fp).take(MOST_ENGINE_FRAMES));
        let is_in_javascript = |at: CodeAddr| javascript.contains(&at);
        // From V8 12, a callback no longer changes the state.
        [VmState::External, VmState::Js].contains(&VmState::from_number(info.state))
            && info.room_for_later_fields.ends_with(&[0; 4])
            && frames.any(|frame| bytecode_of_caller(frame, stack).is_some_and(is_in_javascript))
    }

    /// V8 walks no stack during a collection, but the frame pointers still lead to its own code.
    fn push_interrupted_javascript(&self, fp: u64, stack: &Stack, sample: &mut Sample<'_>) {
        for frame in stack.frames_from(fp).filter(|frame| self.is_v8_code(frame.return_address.0)) {
            sample.push(frame.return_address);
            // A builtin's frame can look like the interpreter's. The address then lies in no code.
            if self.code.has_builtin(frame.return_address.0) {
                bytecode_of_caller(frame, stack).into_iter().for_each(|at| sample.push(at));
            }
        }
    }

    /// So deep a search can meet what is left of older frames. It counts only if it adds no JavaScript.
    fn chain_beyond_a_library(&self, caller: CodeAddr, stack: &Stack) -> Option<(u64, usize)> {
        let is_native = |frame: Frame| !self.code.has_generated(frame.return_address.0);
        let chain = (!self.is_v8_code(stack.pc().0))
            .then(|| chain_to(caller, stack, SLOTS_IN_A_LIBRARY))?;
        chain.filter(|&(fp, count)| stack.frames_from(fp).take(count).all(is_native))
    }

    /// On Windows, unwinds native code up to the code of V8's that called it, and returns that.
    fn unwind_native(&self, stack: &Stack, mut each: impl FnMut(CodeAddr)) -> Option<Caller> {
        stack.native_callers().take(MOST_ENGINE_FRAMES).find(|caller| {
            let is_v8s = self.is_v8_code(caller.return_address.0);
            if !is_v8s {
                each(caller.return_address);
            }
            is_v8s
        })
    }

    /// glibc keeps no frame pointers on x86-64, so no stack would show who is writing. Where the call's
    /// descriptor is not known, the log has grown and the program itself is in no call to Node.
    fn is_writing_log(&self, stack: &Stack, sample: &Sample<'_>) -> bool {
        let has_grown = sample.log_position.is_some_and(|it| self.logged.swap(it, Relaxed) != it);
        let seems_to = has_grown && sample.callback.is_none() && sample.state == VmState::Js;
        let argument = stack.system_call_argument();
        argument.map_or(stack.is_in_system_call() && seems_to, |it| it == self.log as u64)
    }

    fn is_v8_code(&self, address: u64) -> bool {
        self.code.has_generated(address) || self.code.has_builtin(address)
    }

    /// Where V8's code returns to, if it has not built a frame.
    fn frameless_return(&self, stack: &Stack) -> Option<CodeAddr> {
        let mut word = stack.leaf_return_address()?.0;
        if HAS_LINK_REGISTER {
            // A call that has returned leaves an address in the running code, never in its caller.
            return self.is_v8_code(word).then_some(CodeAddr(word));
        }
        if word == stack.fp() {
            // Between `push rbp` and `mov rbp, rsp`.
            word = stack.read(stack.sp() + WORD)?;
        }
        // In a stub's frame the word is a spill slot, which may hold an old return address.
        let in_stub = stack.read(stack.fp().wrapping_sub(MARKER_SLOT)).is_none_or(|m| m & 1 == 0);
        let returns_to_javascript = self.code.has_generated(word);
        (self.is_v8_code(word) && !(in_stub && returns_to_javascript)).then_some(CodeAddr(word))
    }
}

// SAFETY: besides its arguments' methods it asks for the log's length and V8's walk, neither of which locks.
unsafe impl Hook for V8Stack {
    fn fill(&self, stack: &Stack, sample: &mut Sample<'_>) {
        if self.is_v8s_log {
            sample.log_position = system::written_length(self.log);
        }
        let mut registers = Registers::of(stack);
        let in_v8_code = self.is_v8_code(registers.pc);
        let entry = (!in_v8_code).then(|| self.unwind_native(stack, drop)).flatten();
        if let Some(Caller { return_address: CodeAddr(pc), sp, fp, .. }) = entry {
            // V8 reads the code at an address among its generated code. Unwinding can go astray, and
            // most of that range has no memory behind it.
            let pc = if self.code.has_builtin(pc) { pc } else { 0 };
            registers = Registers { pc, sp, fp, ..registers };
        }
        sample.top_of_stack = if in_v8_code { self.frameless_return(stack) } else { None };

        let mut buffer = [MaybeUninit::uninit(); Sample::MAX_FRAMES];
        let (mut info, mut javascript) = self.ask_v8(&registers, &mut buffer);
        if in_v8_code && javascript.is_empty() && VmState::from_number(info.state) == VmState::Other
        {
            // V8 gives up where a frame is being built or left. That only makes the innermost
            // frame unsure, which it skips anyway.
            (info, javascript) = self.ask_v8(&Registers { pc: 0, ..registers }, &mut buffer);
            if let Some(caller) = sample.top_of_stack.take() {
                sample.push(caller);
            }
        }
        sample.callback = (info.callback != 0).then_some(CodeAddr(info.callback));
        sample.state = VmState::from_number(info.state);
        if self.is_writing_log(stack, sample) || self.heap.is_being_read.load(Relaxed) {
            sample.state = VmState::Logging;
        }
        sample.is_idle = javascript.is_empty();
        if sample.state == VmState::Gc && self.heap.latest_gc_is_young.load(Relaxed) {
            self.push_interrupted_javascript(registers.fp, stack, sample);
        }
        if matches!(sample.state, VmState::Gc | VmState::Logging) {
            return;
        }

        if !in_v8_code {
            self.unwind_native(stack, |caller| sample.push(caller));
        }
        let (fp, count) = match javascript.first() {
            Some(&innermost) if entry.is_some_and(|it| it.return_address == innermost) => (0, 0),
            Some(&innermost) if entry.is_some() => {
                (registers.fp, frames_before(innermost, registers.fp, stack).unwrap_or(0))
            }
            Some(&innermost) => chain_to(innermost, stack, SLOTS_SEARCHED)
                .or_else(|| self.chain_beyond_a_library(innermost, stack))
                .unwrap_or_default(),
            None => (registers.fp, MOST_ENGINE_FRAMES),
        };
        // A function such as `memmove` builds no frame, and nor may the builtin that calls it.
        let calling_code = entry.map(|it| it.return_address).or_else(|| {
            let is_in_chain =
                |at| HAS_LINK_REGISTER && stack.frames().take(1).any(|it| it.return_address == at);
            stack
                .leaf_return_address()
                .filter(|&at| self.code.has_builtin(at.0) && !is_in_chain(at))
        });
        let is_listed = |at: &CodeAddr| entry.is_some() && javascript.first() == Some(at);
        calling_code
            .filter(|at| !in_v8_code && !is_listed(at))
            .into_iter()
            .for_each(|at| sample.push(at));
        stack.frames_from(fp).take(count).for_each(|frame| sample.push(frame.return_address));
        javascript.iter().for_each(|&frame| sample.push(frame));
    }
}

/// The JavaScript that has called into native code on this thread, as a sample would show it.
pub(crate) fn javascript_frames(isolate: IsolateId) -> Vec<CodeAddr> {
    let (mut info, mut frames) = (SampleInfo::default(), Vec::with_capacity(Sample::MAX_FRAMES));
    // V8 starts from the frame by which JavaScript was left, and needs only a bound below that.
    let here = (&raw const info).addr() as u64;
    let registers = Registers { pc: 0, sp: here, fp: here, link: 0, unused: 0 };
    if let Ok(api) = Api::get() {
        // SAFETY: the isolate is this thread's. V8 fills `frame_count` entries, within the limit given.
        unsafe {
            (api.stack_sample)(
                isolate,
                &registers,
                frames.as_mut_ptr(),
                Sample::MAX_FRAMES,
                &mut info,
            );
            frames.set_len(info.frame_count.min(Sample::MAX_FRAMES));
        }
    }
    frames
}

/// The start and length of the frame-pointer chain that leads to `caller`. A library that uses the
/// register for something else has saved it, near the top of the stack.
fn chain_to(caller: CodeAddr, stack: &Stack, slots: u64) -> Option<(u64, usize)> {
    let saved = (0..slots).map_while(|slot| stack.read(stack.sp() + slot * WORD));
    [stack.fp()]
        .into_iter()
        .chain(saved)
        .find_map(|fp| Some((fp, frames_before(caller, fp, stack)?)))
}

fn frames_before(caller: CodeAddr, fp: u64, stack: &Stack) -> Option<usize> {
    stack
        .frames_from(fp)
        .take(MOST_ENGINE_FRAMES)
        .position(|frame| returns_to(frame, caller, stack))
}

/// `caller` is as V8 gives it: a return address, or the address of a bytecode.
fn returns_to(frame: Frame, caller: CodeAddr, stack: &Stack) -> bool {
    frame.return_address == caller || bytecode_of_caller(frame, stack) == Some(caller)
}

/// The bytecode that the frame outside this one is at, if that has the form of the interpreter's.
fn bytecode_of_caller(frame: Frame, stack: &Stack) -> Option<CodeAddr> {
    let slot = |below| stack.read(stack.read(frame.fp)?.wrapping_sub(below));
    let (context, array, offset) =
        (slot(MARKER_SLOT)?, slot(BYTECODE_SLOT)?, slot(BYTECODE_OFFSET_SLOT)?);
    (context & array & 1 == 1 && offset as u32 == 0)
        .then(|| CodeAddr(array.wrapping_add(offset >> 32)))
}
