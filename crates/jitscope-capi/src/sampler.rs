//! The sampler, and hooks that are written in C.

#![allow(dead_code, reason = "only C uses the constants")]

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::thread::{self, ThreadId};
use std::time::Duration;

use jitscope::event::{FunctionId, VmState};
use jitscope::sampler::{Hook, Options, Sample, SampledThread, Sampler, Stack};

use crate::code::tier_or_unknown;
use crate::dispatcher::{JitscopeDispatcher, hub};
use crate::foreign::{Context, give, pointer, required};
use crate::status::{Error, JITSCOPE_BAD_VALUE, JitscopeStatus, free, guard};

/// A thread is running the program. The states are the numbers of V8's log.
pub const JITSCOPE_STATE_PROGRAM: u8 = 0;
/// It is collecting garbage.
pub const JITSCOPE_STATE_GC: u8 = 1;
/// It is parsing.
pub const JITSCOPE_STATE_PARSER: u8 = 2;
/// It is generating bytecode.
pub const JITSCOPE_STATE_BYTECODE_COMPILER: u8 = 3;
/// It is generating machine code.
pub const JITSCOPE_STATE_COMPILER: u8 = 4;
/// It is doing other work inside the VM.
pub const JITSCOPE_STATE_OTHER: u8 = 5;
/// It is in the embedder's code.
pub const JITSCOPE_STATE_EXTERNAL: u8 = 6;
/// It is waiting for work.
pub const JITSCOPE_STATE_IDLE: u8 = 8;
/// It is in an interpreter, whether native or generated. The time is the innermost frame's own.
pub const JITSCOPE_STATE_INTERPRETER: u8 = 100;
/// It is serving an inline cache. The time is that of the site which the innermost frame is at.
pub const JITSCOPE_STATE_INLINE_CACHE: u8 = 101;

/// Samples the threads that attach to it, with a real-time signal.
pub struct JitscopeSampler(Sampler);

/// A thread that is attached to a sampler. Only that thread may use it.
pub struct JitscopeThread {
    sampled: SampledThread,
    id: ThreadId,
}

/// A sample that is being taken.
pub struct JitscopeSample<'s, 'r> {
    stack: &'s Stack,
    sample: &'s mut Sample<'r>,
}

/// Pushes a sample's frames, innermost first. It runs in a signal handler, between any two of the
/// thread's instructions, so it may call only what is async-signal-safe, such as jitscope_sample_*.
pub type JitscopeHook =
    Option<extern "C" fn(context: *mut c_void, sample: &mut JitscopeSample<'_, '_>)>;

struct ForeignHook(extern "C" fn(*mut c_void, &mut JitscopeSample<'_, '_>), Context);

// SAFETY: the header asks the same of a hook as the trait does.
unsafe impl Hook for ForeignHook {
    fn fill(&self, stack: &Stack, sample: &mut Sample<'_>) {
        self.0(self.1.pointer, &mut JitscopeSample { stack, sample });
    }
}

/// Starts a sampler that reports to the dispatcher. An interval of 0 is 1 ms. With `on_demand`, it
/// sends no signal unless a recording or a DevTools client wants samples.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_sampler_start(
    dispatcher: Option<&JitscopeDispatcher>,
    interval_nanos: u64,
    on_demand: bool,
    sampler: Option<&mut MaybeUninit<*mut JitscopeSampler>>,
) -> JitscopeStatus {
    let options = Options::new().interval(interval(interval_nanos)).on_demand(on_demand);
    let start = || Ok(JitscopeSampler(Sampler::start(hub(dispatcher)?.clone(), options)?));
    guard(|| give(sampler, start))
}

/// Reports the last samples, and frees the sampler. Its threads must still be detached.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_sampler_free(sampler: Option<Box<JitscopeSampler>>) {
    free(sampler);
}

/// Samples the calling thread until it detaches, which it must before it exits. With a null hook,
/// its stack is walked by frame pointer.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_thread_attach(
    sampler: Option<&JitscopeSampler>,
    hook: JitscopeHook,
    context: *mut c_void,
    thread: Option<&mut MaybeUninit<*mut JitscopeThread>>,
) -> JitscopeStatus {
    let attach = || {
        let sampler = &required(sampler, "the sampler")?.0;
        let context = Context { pointer: context, release: None };
        let sampled = match hook {
            Some(hook) => sampler.sample_this_thread_with(ForeignHook(hook, context))?,
            None => sampler.sample_this_thread()?,
        };
        Ok(JitscopeThread { sampled, id: thread::current().id() })
    };
    guard(|| give(thread, attach))
}

/// Says what the thread is doing from now on: a JITSCOPE_STATE_ constant. A null thread is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_thread_set_state(thread: Option<&JitscopeThread>, state: u8) {
    if let Some(thread) = thread {
        thread.sampled.set_state(VmState::from_number(state));
    }
}

/// Stops sampling the calling thread, and frees its handle. On any other thread, it fails.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_thread_detach(thread: Option<Box<JitscopeThread>>) -> JitscopeStatus {
    guard(|| match thread {
        Some(thread) if thread.id != thread::current().id() => {
            let _still_the_callers = Box::into_raw(thread);
            Err(Error::new(JITSCOPE_BAD_VALUE, "a thread can only detach itself"))
        }
        _ => Ok(()),
    })
}

/// The instruction that was about to run.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_sample_pc(sample: Option<&JitscopeSample<'_, '_>>) -> *const c_void {
    pointer(sample.map(|it| it.stack.pc()).unwrap_or_default())
}

/// The stack pointer.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_sample_sp(sample: Option<&JitscopeSample<'_, '_>>) -> u64 {
    sample.map_or(0, |it| it.stack.sp())
}

/// The frame pointer register, which may hold anything.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_sample_fp(sample: Option<&JitscopeSample<'_, '_>>) -> u64 {
    sample.map_or(0, |it| it.stack.fp())
}

/// The `ucontext_t` of the signal, for a stack walker such as HotSpot's AsyncGetCallTrace.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_sample_context(sample: Option<&JitscopeSample<'_, '_>>) -> *mut c_void {
    sample.map_or(std::ptr::null_mut(), |it| it.stack.signal_context())
}

/// The word at this address, or 0 unless that is aligned and in the used part of the running stack.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_sample_read(
    sample: Option<&JitscopeSample<'_, '_>>,
    address: u64,
) -> u64 {
    sample.and_then(|it| it.stack.read(address)).unwrap_or(0)
}

/// Adds the next frame out: a return address, or the bytecode that an interpreted frame is at.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_sample_push(
    sample: Option<&mut JitscopeSample<'_, '_>>,
    frame: *const c_void,
) {
    if let Some(it) = sample {
        it.sample.push(frame.into());
    }
}

/// Adds the next frame out, for a VM that knows no address for it: a function that was given to
/// jitscope_declare_function, the line or offset in it, and a JITSCOPE_TIER_ constant.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_sample_push_function(
    sample: Option<&mut JitscopeSample<'_, '_>>,
    function_id: u64,
    position: u32,
    tier: u32,
) {
    if let Some(it) = sample {
        it.sample.push_function(FunctionId(function_id), position, tier_or_unknown(tier));
    }
}

/// Adds the chain of frames that starts at this frame pointer.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_sample_push_chain(sample: Option<&mut JitscopeSample<'_, '_>>, fp: u64) {
    if let Some(JitscopeSample { stack, sample }) = sample {
        let frames = stack.frames_from(fp).take(Sample::MAX_FRAMES);
        frames.for_each(|frame| sample.push(frame.return_address));
    }
}

/// Replaces the state that the thread last set, in this sample.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_sample_set_state(
    sample: Option<&mut JitscopeSample<'_, '_>>,
    state: u8,
) {
    if let Some(it) = sample {
        it.sample.state = VmState::from_number(state);
    }
}

/// Says that the first frame is the code that was running. That then takes the place of the sampled
/// pc, which would show as one more call.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_sample_replace_pc(sample: Option<&mut JitscopeSample<'_, '_>>) {
    if let Some(it) = sample {
        it.sample.is_complete = true;
    }
}

/// Says that the frames hold every caller, so that none is guessed from the top of the stack.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_sample_ignore_top_of_stack(sample: Option<&mut JitscopeSample<'_, '_>>) {
    if let Some(it) = sample {
        it.sample.top_of_stack = None;
    }
}

pub(crate) fn interval(nanos: u64) -> Option<Duration> {
    (nanos != 0).then(|| Duration::from_nanos(nanos))
}
