//! What a VM reports by function and line: its own profiler's ticks, aborts and side exits.

use std::ffi::c_void;

use jitscope::Event;
use jitscope::clock::Timestamp;
use jitscope::event::*;

use crate::about::or_caller;
use crate::code::{JitscopePosition, tier};
use crate::dispatcher::{JitscopeDispatcher, emit, hub};
use crate::foreign::{JitscopeText, growable, read, read_all, required};
use crate::sampler::interval;
use crate::status::{Error, JITSCOPE_BAD_LENGTH, JitscopeStatus, Result, guard};

/// A count above this was not initialised.
const MAX_COUNT: u32 = 1_000_000;

/// A place in a function. Describe a function in the same way wherever it is reported.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeFrame {
    pub size: usize,
    /// The function, as in JitscopeCode.
    pub name: JitscopeText,
    pub script: JitscopeText,
    pub function_id: u64,
    /// In a tick, an address in reported code can take the place of all the other fields.
    pub address: *const c_void,
    /// Where the function starts.
    pub function_line: u32,
    /// The place in it.
    pub line: u32,
    pub column: u32,
    /// In a tick, how the function is being run: a JITSCOPE_TIER_ constant.
    pub tier: u32,
}
growable!(JitscopeFrame, first size 56);

/// A sample from the VM's own profiler.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeOwnTick {
    pub size: usize,
    /// The whole stack, from the code that was running outwards. There is at least one frame.
    pub frames: *const JitscopeFrame,
    pub frame_count: usize,
    /// How many intervals it stands for. 0 is one.
    pub count: u32,
    /// The system's id for the sampled thread. 0 is the calling thread.
    pub thread: u32,
    /// A JITSCOPE_STATE_ constant.
    pub state: u32,
    /// Zero.
    pub reserved: u32,
}
growable!(JitscopeOwnTick, first size 40);

/// The compiler gave up, as when a tracing JIT aborts a trace. Its cost is the time that the
/// abandoned lines, and the function that the compiler had reached, spend in the slow tiers.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeAbort {
    pub size: usize,
    /// What the compiler could not get past.
    pub place: *const JitscopeFrame,
    /// The VM's own words.
    pub reason: JitscopeText,
    /// The function that was being compiled, or null if it is that of `place`.
    pub root: *const JitscopeFrame,
    /// The lines of the loop that was being compiled, or 0 for a whole function.
    pub first_line: u32,
    pub last_line: u32,
}
growable!(JitscopeAbort, first size 40);

/// Says that the VM's own profiler has started, with this time between ticks, or with 0 has stopped.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_report_sampling(
    dispatcher: Option<&JitscopeDispatcher>,
    interval_nanos: u64,
) -> JitscopeStatus {
    let started = interval(interval_nanos).map(|it| Sampling::new(it).call_sites(true).into());
    guard(|| emit(dispatcher, started.unwrap_or(Event::SamplingStopped)))
}

/// Reports a sample that the VM's own profiler has just taken. Do not call it in a signal handler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_report_tick(
    dispatcher: Option<&JitscopeDispatcher>,
    tick: *const JitscopeOwnTick,
) -> JitscopeStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let (tick, frames) =
            unsafe { read(tick).and_then(|it| Ok((it, read_all(it.frames, it.frame_count)?))) }?;
        if tick.count > MAX_COUNT {
            return Err(Error::new(
                JITSCOPE_BAD_LENGTH,
                format_args!("a tick's count is over {MAX_COUNT}"),
            ));
        }
        let state = tick.state.try_into().map_err(|_| Error::unknown("state", tick.state))?;
        let address = |frame: &JitscopeFrame| match frame.address.is_null() {
            true => frame.lend(|frame| Ok(hub(dispatcher)?.address_of(frame))),
            false => Ok(frame.address.into()),
        };
        let stack = frames
            .iter()
            .take(jitscope::reading::MAX_FRAMES)
            .map(address)
            .collect::<Result<Vec<_>>>()?;
        let (&pc, callers) = required(stack.split_first(), "the first frame")?;
        let event =
            Tick::new(pc, VmState::from_number(state)).frames(callers).time(Timestamp::now());
        (0..tick.count.max(1))
            .try_for_each(|_| emit(dispatcher, event.thread(or_caller(tick.thread))))
    })
}

/// Describes a function that a hook will give to jitscope_sample_push_function by its id. Nothing
/// is reported until it is sampled. With `positions`, the hook gives an offset into the function's
/// bytecode. Without, it gives a line.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_declare_function(
    dispatcher: Option<&JitscopeDispatcher>,
    function: *const JitscopeFrame,
    positions: *const JitscopePosition,
    position_count: usize,
) -> JitscopeStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let (function, positions) =
            unsafe { (read(function)?, read_all(positions, position_count)?) };
        let position = |it: &JitscopePosition| {
            Position::new(it.code_offset, SourcePoint::at_line(it.line).column(it.column))
        };
        let (dispatcher, positions) =
            (hub(dispatcher)?, Vec::from_iter(positions.iter().map(position)));
        function.lend(|frame| {
            dispatcher.declare_function(frame.function, &positions);
            Ok(())
        })
    })
}

/// Reports that the compiler gave up. No code need exist.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_report_abort(
    dispatcher: Option<&JitscopeDispatcher>,
    aborted: *const JitscopeAbort,
) -> JitscopeStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let (it, place, root) = unsafe {
            let it = read(aborted)?;
            (it, read(it.place)?, read(if it.root.is_null() { it.place } else { it.root })?)
        };
        let reason = it.reason.required("the reason")?;
        place.lend(|place| {
            let abort =
                CompileAbort::new(place, &reason).first_line(it.first_line).last_line(it.last_line);
            root.lend(|root| emit(dispatcher, abort.root(root.function)))
        })
    })
}

/// Reports how often compiled code was left at this place since the last report, and stayed valid.
/// The cost is the time that the function spends in the slow tiers. `reason` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_report_exits(
    dispatcher: Option<&JitscopeDispatcher>,
    place: *const JitscopeFrame,
    count: u64,
    reason: JitscopeText,
) -> JitscopeStatus {
    let report = |place: SourceFrame<'_>| {
        emit(dispatcher, SideExits::new(place, count).reason(&reason.or_empty()))
    };
    // SAFETY: the header's rule for pointers.
    guard(|| unsafe { read(place) }?.lend(report))
}

impl JitscopeFrame {
    fn lend<R>(&self, borrower: impl FnOnce(SourceFrame<'_>) -> Result<R>) -> Result<R> {
        let (name, script) = (self.name.or_empty(), self.script.or_empty());
        let function = Function::new(FunctionId(self.function_id), &name).script(&script);
        let frame = SourceFrame::new(function.line(self.function_line)).tier(tier(self.tier)?);
        borrower(frame.line(self.line).column(self.column))
    }
}
