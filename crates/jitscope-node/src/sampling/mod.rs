//! Samples an isolate's thread: into a file beside its V8 log, or into a light log of our own.

mod heap;
mod heap_profiler;
mod hook;
mod jobs;
mod limits;
mod storms;
mod throttle;
mod trial;
mod warden;

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use heap::HeapWatch;
use hook::V8Stack;
pub(crate) use hook::javascript_frames;
use jitscope::clock::{Timestamp, monotonic_nanos};
use jitscope::event::{ClockOrigin, Engine, ShapeDetails, ShapeId, ThreadName};
use jitscope::sampler::{Options, SampledThread, Sampler};
use jitscope::{Dispatcher, Event};
use jobs::Jobs;
use limits::Limits;
use warden::{Output, Warden};

use crate::activity::{self, Activity, Clock, Role};
use crate::code_ranges::CodeRanges;
use crate::engine_log::EngineLog;
use crate::interrupt::Interrupter;
use crate::isolate::Isolate;
use crate::light::{LightLog, Subject};
use crate::log_positions::LogPositions;
use crate::napi::{Call, Value};
use crate::system;
use crate::v8::IsolateId;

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
    origin_nanos: u64,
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
    let limits = Limits::of(call);
    let is_light = call.field("isLight") == Some(true) || throttle::has_ended_the_log();
    if limits.have_ended() || (!is_light && EngineLog::is_off()) {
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
    isolate.learn_layout(call)?;
    let engine_log = (!is_light).then(|| EngineLog::find(&folder, id).map(Arc::new)).transpose()?;
    let file = match &engine_log {
        Some(log) => File::create_new(log.path.with_extension("samples")),
        None => LightLog::create_file(&folder, id),
    };
    let file = file.map_err(text)?;
    options.origin_nanos =
        engine_log.as_ref().map_or_else(|| Some(monotonic_nanos()), |log| log.clock_origin(call));
    let origin_nanos = options.origin_nanos.unwrap_or_else(jitscope::clock::origin_nanos);
    let window = options.from_nanos.unwrap_or(0)..options.until_nanos.unwrap_or(u64::MAX);
    let descriptor = engine_log.as_ref().map_or(system::descriptor_of(&file), |log| log.descriptor);
    let subject =
        Subject { isolate: id, ranges: CodeRanges::of(id)?, origin_nanos, strings: call.strings() };
    let own_log = Arc::new(LightLog::new(file, &subject, &dispatcher).map_err(text)?);
    let clock = Clock { window: window.clone(), origin_nanos };
    let activity = Activity::new(own_log.clone(), &dispatcher, clock);
    dispatcher.add(activity.clone());
    dispatcher.add(own_log.clone());
    if let Some(version) = call.field::<String>("v8Version").filter(|_| is_light) {
        dispatcher.emit(|| Engine::new("V8", &version));
    }
    options.origin_nanos.inspect(|&origin| dispatcher.emit(|| ClockOrigin::new(origin)));
    call.field::<String>("threadName").inspect(|name| dispatcher.emit(|| ThreadName::new(name)));
    dispatcher.flush();

    let hook = V8Stack::new(id, descriptor, !is_light)?;
    let measured_log = engine_log.clone();
    let watch = HeapWatch {
        activity: hook.heap.clone(),
        dispatcher: dispatcher.clone(),
        window,
        origin_nanos,
        log_length: Box::new(move || measured_log.as_ref()?.length()),
    };
    let role = Role {
        is_main_thread: call.field("isMainThread") == Some(true),
        is_attached: call.field("isAttached") == Some(true),
        knows_idle_time: system::keep_idle_time_true(),
    };
    let sampler = Sampler::start(dispatcher.clone(), options.on_demand(true)).map_err(text)?;
    let thread = sampler.sample_this_thread_with(hook).map_err(text)?;
    match engine_log.clone() {
        None => isolate.observe_all_code(own_log.clone()),
        Some(log) => {
            let of_baseline = call.field("logsBaseline").unwrap_or(false);
            isolate.observe_new_code(Arc::new(LogPositions { log, of_baseline }));
        }
    }
    let demand = sampler.demand(None).map_err(text)?;
    let output = Output { engine_log: engine_log.clone(), own_log, activity: activity.clone() };
    let jobs = Jobs { interrupter, after_stop: stop_if_due, go_on_light };
    let warden = Arc::new(Warden::new(output, limits, demand, jobs));
    dispatcher.add(warden.clone());
    let stop_flags = call.field("stopFlags").unwrap_or_default();
    let hold_inode = call.field("holdInode");
    let sampling = Sampling {
        _thread: thread,
        _sampler: sampler,
        dispatcher,
        warden,
        isolate: isolate.clone(),
        stop_flags,
        origin_nanos,
        hold_inode,
    };
    SAMPLING.set(Some(sampling));
    watch.start(id, call.field("samplesHeap") == Some(true))?;
    activity.watch(&isolate, engine_log, &role)?;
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
        && sampling.warden.output.engine_log.is_some()
    {
        EngineLog::turn_off(&sampling.stop_flags);
    }
}

/// V8 cannot leave out some of the code, so after a storm of it the addon logs what samples touch.
fn go_on_light() {
    _ = SAMPLING.try_with(|sampling| {
        if let Ok(Some(Sampling { dispatcher, warden, isolate, stop_flags, .. })) =
            sampling.try_borrow().as_deref()
        {
            // The samples so far belong among V8's records, where no code of ours may come between.
            dispatcher.tick_sources().report();
            EngineLog::turn_off(stop_flags);
            isolate.observe_all_code(warden.output.own_log.clone());
        }
    });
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
        self.warden.output.activity.finish();
        activity::stop();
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
        if let Some(Sampling { dispatcher, warden, origin_nanos, .. }) = sampling
            && let Some(length) = warden.output.engine_log.as_ref().and_then(|log| log.length())
            && let Some(shape) = call.first_word_of_argument(0)
        {
            let time = Timestamp(monotonic_nanos().saturating_sub(*origin_nanos) / 1000);
            let details = ShapeDetails::new(ShapeId(shape)).time(time).instance_type(&kind);
            dispatcher.emit(|| Event::LogPosition(length));
            dispatcher.emit(|| details.elements_kind(&elements).constructor(&constructor));
        }
        Ok(Value::UNDEFINED)
    })
}
