//! What a V8 thread's stack holds.
//!
//! V8's own walk gives the JavaScript frames, with the bytecode that each interpreted one is at. It
//! leaves out the stubs and native functions that run inside them, which are what tells an inline
//! cache's time from other time. Those come from the frame pointers.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::os::fd::RawFd;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use jitscope::event::{CodeAddr, VmState};
use jitscope::sampler::{Frame, Hook, Sample, Stack};

use super::heap::HeapActivity;
use crate::code_ranges::CodeRanges;
use crate::loader::host_functions;
use crate::v8::IsolateId;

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
        stack_sample = c"_ZN2v87Isolate14GetStackSampleERKNS_13RegisterStateEPPvmPNS_10SampleInfoE":
            fn(IsolateId, *const Registers, *mut CodeAddr, usize, *mut SampleInfo);
    }
}

/// `v8::RegisterState`.
#[repr(C)]
struct Registers {
    pc: u64,
    sp: u64,
    fp: u64,
    unused_on_x64: [u64; 2],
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
    log: RawFd,
    is_v8s_log: bool,
    code: CodeRanges,
    pub heap: Arc<HeapActivity>,
}

type Frames = [MaybeUninit<CodeAddr>; Sample::MAX_FRAMES];

impl V8Stack {
    /// `isolate` must be this thread's. Samples have a position only in a log that is V8's.
    pub fn new(isolate: IsolateId, log: RawFd, is_v8s_log: bool) -> Result<Self, String> {
        let (code, heap) = (CodeRanges::of(isolate)?, Arc::default());
        Ok(Self { api: Api::get()?, isolate, log, is_v8s_log, code, heap })
    }

    fn ask_v8<'f>(
        &self,
        pc: u64,
        stack: &Stack,
        frames: &'f mut Frames,
    ) -> (SampleInfo, &'f [CodeAddr]) {
        let registers = Registers { pc, sp: stack.sp(), fp: stack.fp(), unused_on_x64: [0; 2] };
        let (mut info, start) = (SampleInfo::default(), frames.as_mut_ptr().cast());
        // SAFETY: V8 offers this call for signal handlers on the isolate's thread, and sampling
        // stops before the isolate does. It fills `frame_count` entries, within the limit given.
        unsafe {
            (self.api.stack_sample)(self.isolate, &registers, start, frames.len(), &mut info);
            let filled = std::slice::from_raw_parts(start, info.frame_count.min(frames.len()));
            (info, filled)
        }
    }

    /// Whether a sample of a native function that interpreted JavaScript has just called shows what it
    /// must, if V8's structs and frames are laid out as this file assumes.
    pub fn reads_a_callback_right(&self, stack: &Stack) -> bool {
        let mut buffer = [MaybeUninit::uninit(); Sample::MAX_FRAMES];
        let (info, javascript) = self.ask_v8(stack.pc().0, stack, &mut buffer);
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
    fn push_interrupted_javascript(&self, stack: &Stack, sample: &mut Sample<'_>) {
        for frame in stack.frames().filter(|frame| self.is_v8_code(frame.return_address.0)) {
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

    fn is_v8_code(&self, address: u64) -> bool {
        self.code.has_generated(address) || self.code.has_builtin(address)
    }

    /// Where V8's code returns to, if it has not built a frame.
    fn frameless_return(&self, stack: &Stack) -> Option<CodeAddr> {
        let mut word = stack.read(stack.sp())?;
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

// SAFETY: besides its arguments' methods it calls `lseek` and V8's walk, both async-signal-safe.
unsafe impl Hook for V8Stack {
    fn fill(&self, stack: &Stack, sample: &mut Sample<'_>) {
        if self.is_v8s_log {
            // SAFETY: asking for the position changes nothing, whatever the descriptor has become.
            sample.log_position =
                unsafe { libc::lseek(self.log, 0, libc::SEEK_CUR) }.try_into().ok();
        }
        let pc = stack.pc().0;
        let in_v8_code = self.is_v8_code(pc);
        sample.top_of_stack = if in_v8_code { self.frameless_return(stack) } else { None };

        let mut buffer = [MaybeUninit::uninit(); Sample::MAX_FRAMES];
        let (mut info, mut javascript) = self.ask_v8(pc, stack, &mut buffer);
        if in_v8_code && javascript.is_empty() && VmState::from_number(info.state) == VmState::Other
        {
            // V8 gives up where a frame is being built or left. That only makes the innermost
            // frame unsure, which it skips anyway.
            (info, javascript) = self.ask_v8(0, stack, &mut buffer);
            if let Some(caller) = sample.top_of_stack.take() {
                sample.push(caller);
            }
        }
        sample.callback = (info.callback != 0).then_some(CodeAddr(info.callback));
        sample.state = VmState::from_number(info.state);
        // The C library keeps no frame pointers, so no stack would show who is writing.
        let is_writing = stack.system_call_argument() == Some(self.log as u64);
        if is_writing || self.heap.is_being_read.load(Relaxed) {
            sample.state = VmState::Logging;
        }
        sample.is_idle = javascript.is_empty();
        if sample.state == VmState::Gc && self.heap.latest_gc_is_young.load(Relaxed) {
            self.push_interrupted_javascript(stack, sample);
        }
        if matches!(sample.state, VmState::Gc | VmState::Logging) {
            return;
        }

        let (fp, count) = match javascript.first() {
            Some(&innermost) => chain_to(innermost, stack, SLOTS_SEARCHED)
                .or_else(|| self.chain_beyond_a_library(innermost, stack))
                .unwrap_or_default(),
            None => (stack.fp(), MOST_ENGINE_FRAMES),
        };
        // A function such as `memmove` builds no frame, and nor may the builtin that calls it.
        let calling_builtin = stack.read(stack.sp()).filter(|&it| self.code.has_builtin(it));
        calling_builtin
            .filter(|_| !in_v8_code)
            .into_iter()
            .for_each(|it| sample.push(CodeAddr(it)));
        stack.frames_from(fp).take(count).for_each(|frame| sample.push(frame.return_address));
        javascript.iter().for_each(|&frame| sample.push(frame));
    }
}

/// The start and length of the frame-pointer chain that leads to `caller`. A library that uses the
/// register for something else has saved it, near the top of the stack.
fn chain_to(caller: CodeAddr, stack: &Stack, slots: u64) -> Option<(u64, usize)> {
    let saved = (0..slots).map_while(|slot| stack.read(stack.sp() + slot * WORD));
    [stack.fp()].into_iter().chain(saved).find_map(|fp| {
        let mut chain = stack.frames_from(fp).take(MOST_ENGINE_FRAMES);
        Some((fp, chain.position(|frame| returns_to(frame, caller, stack))?))
    })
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
