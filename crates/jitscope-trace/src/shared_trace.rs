//! Lets several recordings trace at once, though the process has one tracer.
//!
//! One recorder takes what any of them wants, and its thread gives each its own part.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use jitscope_core::internal::lock;

use super::codec::EventLog;
use super::own_trace::OwnTrace;
use super::recorder::DROPS_COUNTER;
use super::{Filter, Phase, Recorder, Sink, TraceEvent};

/// Past this, a recording that joins late lacks the names of some threads.
const MAX_METADATA_BYTES: usize = 1 << 20;

static RUNNING: Mutex<Option<Arc<Running>>> = Mutex::new(None);

/// One recording's part in the tracing of the process.
pub struct SharedTrace {
    id: u64,
    running: Arc<Running>,
}

struct Running {
    trace: OwnTrace,
    shares: Shares,
    process: u32,
}

#[derive(Clone, Default)]
struct Shares(Arc<Mutex<ShareList>>);

#[derive(Default)]
struct ShareList {
    all: Vec<Share>,
    /// The names of the process and its threads, which are written only once.
    metadata: EventLog,
}

struct Share {
    id: u64,
    filter: Filter,
    sink: Box<dyn Sink + Send>,
    /// One full disk must not end the others' traces.
    status: io::Result<()>,
}

impl SharedTrace {
    /// Fails if anything but a recording is tracing.
    pub fn join(sink: impl Sink + Send + 'static, filter: &str) -> io::Result<Self> {
        static IDS: AtomicU64 = AtomicU64::new(0);
        let id = IDS.fetch_add(1, Ordering::Relaxed);
        let mut share = Share { id, filter: filter.into(), sink: Box::new(sink), status: Ok(()) };
        let mut current = lock(&RUNNING);
        let is_live =
            |it: &Arc<Running>| it.process == std::process::id() && it.trace.is_installed();
        let Some(running) = current.clone().filter(is_live) else {
            let shares = Shares::default();
            lock(&shares.0).all.push(share);
            let trace = OwnTrace::start(Recorder::stream(shares.clone()), filter)?;
            let running = Arc::new(Running { trace, shares, process: std::process::id() });
            return Ok(Self { id, running: current.insert(running).clone() });
        };
        running.trace.recorder().flush()?;
        {
            let list = &mut *lock(&running.shares.0);
            share.status = list.metadata.iter().try_for_each(|it| share.sink.write(&it.event()));
            list.all.push(share);
        }
        running.follow_shares();
        Ok(Self { id, running })
    }

    /// Ends this recording's trace, and the tracing if it was the last.
    pub fn leave(self) -> io::Result<()> {
        let (mut current, running) = (lock(&RUNNING), &self.running);
        let is_last = lock(&running.shares.0).all.len() == 1;
        let written = if is_last {
            current.take_if(|it| Arc::ptr_eq(it, running));
            running.trace.end();
            running.trace.recorder().finish()
        } else {
            running.trace.recorder().flush()
        };
        let share = lock(&running.shares.0).all.extract_if(.., |it| it.id == self.id).next();
        running.follow_shares();
        written.and(share.map_or(Ok(()), |mut share| share.status.and(share.sink.finish())))
    }
}

impl Running {
    fn follow_shares(&self) {
        let wanted = Filter::any_of(lock(&self.shares.0).all.iter().map(|it| it.filter.clone()));
        self.trace.set_filter(&wanted);
    }
}

impl Share {
    fn attempt(&mut self, call: impl FnOnce(&mut dyn Sink) -> io::Result<()>) {
        if self.status.is_ok() {
            self.status = call(&mut *self.sink);
        }
    }
}

impl Sink for Shares {
    fn write(&mut self, event: &TraceEvent<'_>) -> io::Result<()> {
        let list = &mut *lock(&self.0);
        let is_metadata = event.phase == Phase::Metadata;
        if is_metadata && list.metadata.size() < MAX_METADATA_BYTES {
            list.metadata.push(event);
        }
        let is_for_all = is_metadata || event.name == DROPS_COUNTER;
        for share in
            list.all.iter_mut().filter(|it| is_for_all || it.filter.matches(event.category))
        {
            share.attempt(|sink| sink.write(event));
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        lock(&self.0).all.iter_mut().for_each(|share| share.attempt(|sink| sink.flush()));
        Ok(())
    }
}
