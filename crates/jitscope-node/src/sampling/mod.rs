//! Samples an isolate's thread into a file beside its V8 log.

mod heap;
mod heap_profiler;
mod hook;
mod trial;

use std::cell::RefCell;
use std::fs::File;
use std::io::BufWriter;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use heap::HeapWatch;
use hook::V8Stack;
use jitscope::event::{ClockOrigin, ShapeDetails, ShapeId};
use jitscope::listeners::V8Log;
use jitscope::sampler::{Options, SampledThread, Sampler};
use jitscope::{Dispatcher, Event};

use crate::engine_log::EngineLog;
use crate::loader;
use crate::napi::{Call, Value};
use crate::v8::IsolateId;

const BUFFER_BYTES: usize = 128 << 10;

thread_local! {
    /// `process.exit` skips Node's cleanup hooks, but the C library's `exit` drops this.
    static SAMPLING: RefCell<Option<Sampling>> = const { RefCell::new(None) };
}

struct Sampling {
    /// Dropped first, so that the sampler's last report holds all of it.
    _thread: SampledThread,
    _sampler: Sampler,
    dispatcher: Arc<Dispatcher>,
    log: EngineLog,
}

pub(crate) fn check(_: &Call) -> Result<Value, String> {
    trial::run().map(|()| Value::UNDEFINED)
}

pub(crate) fn start(call: &Call) -> Result<Value, String> {
    let (folder, micros) = (call.string_argument(0).zip(call.integer_argument(1)))
        .ok_or("sample takes the log's folder and an interval in microseconds")?;
    if SAMPLING.with_borrow(Option::is_some) {
        return Ok(Value::UNDEFINED);
    }
    let isolate = IsolateId::current()?;
    let log = EngineLog::find(Path::new(&folder), isolate)?;
    let hook = V8Stack::new(isolate, log.descriptor)?;
    let mut options =
        Options::new().interval(Duration::from_micros(micros.into())).wait_stacks(true);
    // As text, since a double would round them.
    [options.from_nanos, options.until_nanos] =
        [2, 3].map(|index| call.string_argument(index)?.parse().ok());
    options.origin_nanos = log.clock_origin(call);

    loader::stay_loaded();
    call.on_teardown(|| {
        heap::stop();
        drop(SAMPLING.take());
    })?;
    let activity = hook.heap.clone();
    let path = log.path.with_extension("samples");
    let start = || {
        let file = BufWriter::with_capacity(BUFFER_BYTES, File::create_new(&path)?);
        let dispatcher = Arc::new(Dispatcher::new());
        dispatcher.add(Arc::new(V8Log::new(file)?));
        if let Some(origin) = options.origin_nanos {
            dispatcher.emit(|| ClockOrigin::new(origin));
        }
        let sampler = Sampler::start(dispatcher.clone(), options)?;
        let thread = sampler.sample_this_thread_with(hook)?;
        std::io::Result::Ok(Sampling { _thread: thread, _sampler: sampler, dispatcher, log })
    };
    let sampling = start().map_err(|error| error.to_string())?;
    let watch = HeapWatch {
        activity,
        dispatcher: sampling.dispatcher.clone(),
        window: options.from_nanos.unwrap_or(0)..options.until_nanos.unwrap_or(u64::MAX),
        origin_nanos: options.origin_nanos.unwrap_or_else(jitscope::clock::origin_nanos),
        log_length: Box::new(|| SAMPLING.with_borrow(|it| it.as_ref()?.log.length())),
    };
    SAMPLING.set(Some(sampling));
    watch.start(isolate, call.integer_argument(4) == Some(1))?;
    Ok(Value::UNDEFINED)
}

/// V8 makes the shapes of arrays and strings before it logs any step, and describing all of its
/// shapes would cost each process a quarter of a second.
pub(crate) fn describe_shape(call: &Call) -> Result<Value, String> {
    let [kind, elements, constructor] =
        [1, 2, 3].map(|index| call.string_argument(index).unwrap_or_default());
    SAMPLING.with_borrow(|sampling| {
        let Sampling { dispatcher, log, .. } = sampling.as_ref().ok_or("call sample first")?;
        if let Some((shape, length)) = call.first_word_of_argument(0).zip(log.length()) {
            let details = ShapeDetails::new(ShapeId(shape)).instance_type(&kind);
            dispatcher.emit(|| Event::LogPosition(length));
            dispatcher.emit(|| details.elements_kind(&elements).constructor(&constructor));
        }
        Ok(Value::UNDEFINED)
    })
}
