//! Samples an isolate's thread: into a file beside its V8 log, or into a light log of our own.

mod heap;
mod heap_profiler;
mod hook;
mod limits;
mod storms;
mod trial;
mod warden;

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io::{self, BufWriter};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use heap::HeapWatch;
use hook::V8Stack;
use jitscope::clock::monotonic_nanos;
use jitscope::event::{ClockOrigin, ShapeDetails, ShapeId};
use jitscope::listeners::V8Log;
use jitscope::sampler::{Options, SampledThread, Sampler};
use jitscope::{Dispatcher, Event};
use limits::Limits;
use warden::{Output, Warden};

use crate::code_ranges::CodeRanges;
use crate::engine_log::EngineLog;
use crate::interrupt::Interrupter;
use crate::isolate::Isolate;
use crate::light::{LightLog, Subject};
use crate::log_positions::LogPositions;
use crate::napi::{Call, Value};
use crate::v8::{self, IsolateId};

const BUFFER_BYTES: usize = 128 << 10;

/// V8's flags are the whole process's, so a worker that starts later has no log.
static LOG_IS_OFF: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// If native code calls `exit`, glibc still drops this.
    static SAMPLING: RefCell<Option<Sampling>> = const { RefCell::new(None) };
    /// Node aborts if it is given the same cleanup hook twice.
    static HAS_CLEANUP_HOOK: Cell<bool> = const { Cell::new(false) };
}

struct Sampling {
    /// Dropped first, so that the sampler's last report holds all of it.
    _thread: SampledThread,
    _sampler: Sampler,
    dispatcher: Arc<Dispatcher>,
    warden: Arc<Warden>,
    isolate: Arc<Isolate>,
    stop_flags: String,
    hold_inode: Option<String>,
}

pub(crate) fn check(_: &Call) -> Result<Value, String> {
    trial::run().map(|()| Value::UNDEFINED)
}

pub(crate) fn start(call: &Call) -> Result<Value, String> {
    stop_if_due();
    if SAMPLING.with_borrow(Option::is_some) {
        return Err("it is already being recorded".into());
    }
    let (folder, micros): (PathBuf, _) =
        (call.field("folder").zip(call.field("intervalMicros")))
            .ok_or("sample takes a folder and an interval in microseconds")?;
    let (limits, light) = (Limits::of(call), call.field::<String>("lightLogOfV8"));
    if limits.have_ended() || (light.is_none() && LOG_IS_OFF.load(Relaxed)) {
        return Ok(Value::UNDEFINED);
    }
    let (id, isolate) = (IsolateId::current()?, Isolate::current(call)?);
    let interrupter = Interrupter::of_this_thread()?;
    if !HAS_CLEANUP_HOOK.replace(true) {
        call.on_teardown(|| drop(stop()))?;
        interrupter.at_exit(|| drop(stop()));
    }
    let mut options = Options::new().interval(Duration::from_micros(micros)).wait_stacks(true);
    (options.from_nanos, options.until_nanos) = (call.field("fromNanos"), call.field("untilNanos"));
    let dispatcher = Arc::new(Dispatcher::new());

    let text = |error: io::Error| error.to_string();
    let (output, descriptor) = if let Some(v8_version) = &light {
        isolate.learn_layout(call)?;
        let file = LightLog::create_file(&folder, id).map_err(text)?;
        let origin_nanos = *options.origin_nanos.insert(monotonic_nanos());
        let subject = Subject {
            isolate: id,
            ranges: CodeRanges::of(id)?,
            v8_version,
            origin_nanos,
            strings: call.strings(),
        };
        let descriptor = crate::system::descriptor_of(&file);
        let log = Arc::new(LightLog::new(file, &subject, &dispatcher).map_err(text)?);
        dispatcher.add(log.clone());
        (Output::Light(log), descriptor)
    } else {
        let log = Arc::new(EngineLog::find(&folder, id)?);
        options.origin_nanos = log.clock_origin(call);
        let file = File::create_new(log.path.with_extension("samples")).map_err(text)?;
        let file = Arc::new(file);
        let writer = BufWriter::with_capacity(BUFFER_BYTES, file.clone());
        dispatcher.add(Arc::new(V8Log::new(writer).map_err(text)?));
        if let Some(origin) = options.origin_nanos {
            dispatcher.emit(|| ClockOrigin::new(origin));
        }
        let descriptor = log.descriptor;
        (Output::Full { log, samples: file }, descriptor)
    };

    let hook = V8Stack::new(id, descriptor, light.is_none())?;
    let engine_log = output.engine_log().cloned();
    let watch = HeapWatch {
        activity: hook.heap.clone(),
        dispatcher: dispatcher.clone(),
        window: options.from_nanos.unwrap_or(0)..options.until_nanos.unwrap_or(u64::MAX),
        origin_nanos: options.origin_nanos.unwrap_or_else(jitscope::clock::origin_nanos),
        log_length: Box::new(move || engine_log.as_ref()?.length()),
    };
    let sampler = Sampler::start(dispatcher.clone(), options.on_demand(true)).map_err(text)?;
    let thread = sampler.sample_this_thread_with(hook).map_err(text)?;
    match &output {
        Output::Light(log) => isolate.observe_all_code(log.clone()),
        Output::Full { log, .. } => {
            isolate.learn_layout(call)?;
            let of_baseline = call.field("logsBaseline").unwrap_or(false);
            isolate.observe_new_code(Arc::new(LogPositions { log: log.clone(), of_baseline }));
        }
    }
    let demand = sampler.demand(None).map_err(text)?;
    let warden = Arc::new(Warden::new(output, limits, demand, interrupter, stop_if_due));
    dispatcher.add(warden.clone());
    let stop_flags = call.field("stopFlags").unwrap_or_default();
    let hold_inode = call.field("holdInode");
    let sampling = Sampling {
        _thread: thread,
        _sampler: sampler,
        dispatcher,
        warden,
        isolate,
        stop_flags,
        hold_inode,
    };
    SAMPLING.set(Some(sampling));
    watch.start(id, call.field("samplesHeap") == Some(true))?;
    Ok(Value::UNDEFINED)
}

pub(crate) fn is_sampling(call: &Call) -> Result<Value, String> {
    stop_if_due();
    let is_it = |sampling: &Sampling| sampling.hold_inode == call.string_argument(0);
    call.boolean(SAMPLING.with_borrow(|sampling| sampling.as_ref().is_some_and(is_it)))
}

/// Undoes what only the isolate's own thread can, once the warden has ended the samples.
fn stop_if_due() {
    let is_due = |it: &RefCell<Option<Sampling>>| {
        it.borrow().as_ref().is_some_and(|it| it.warden.has_stopped())
    };
    if SAMPLING.try_with(is_due) == Ok(true)
        && let Some(sampling) = stop()
        && sampling.warden.output.engine_log().is_some()
        && !LOG_IS_OFF.swap(true, Relaxed)
    {
        v8::set_flags(&sampling.stop_flags);
    }
}

fn stop() -> Option<Sampling> {
    let sampling = SAMPLING.take()?;
    heap::stop();
    sampling.isolate.stop_observing();
    Some(sampling)
}

impl Drop for Sampling {
    fn drop(&mut self) {
        self.warden.retire();
        // It holds the sampler, which holds the dispatcher.
        self.dispatcher.remove(&self.warden);
    }
}

/// V8 makes the shapes of arrays and strings before it logs any step, and describing all of its
/// shapes would cost each process a quarter of a second.
pub(crate) fn describe_shape(call: &Call) -> Result<Value, String> {
    let [kind, elements, constructor] =
        [1, 2, 3].map(|index| call.string_argument(index).unwrap_or_default());
    SAMPLING.with_borrow(|sampling| {
        if let Some(Sampling { dispatcher, warden, .. }) = sampling
            && let Some(length) = warden.output.engine_log().and_then(|log| log.length())
            && let Some(shape) = call.first_word_of_argument(0)
        {
            let details = ShapeDetails::new(ShapeId(shape)).instance_type(&kind);
            dispatcher.emit(|| Event::LogPosition(length));
            dispatcher.emit(|| details.elements_kind(&elements).constructor(&constructor));
        }
        Ok(Value::UNDEFINED)
    })
}
