//! Which thread each V8 log belongs to, and where its time zero lies on the system's clock.

use std::io::Cursor;

use jitscope::Event;
use jitscope::trace::Thread;
use rustc_hash::FxHashSet;

use crate::pipeline::Isolate;

/// Made-up ids start above any that Linux gives.
const FIRST_MADE_UP_ID: u32 = 5_000_000;
const NANOS_PER_MILLI: u64 = 1_000_000;

pub struct Placement {
    pub thread: Thread,
    pub origin_nanos: u64,
    /// Whether the origin is on `CLOCK_MONOTONIC`, as Node's trace events are.
    pub is_on_system_clock: bool,
}

/// Places logs, which must come oldest first.
#[derive(Default)]
pub struct Threads {
    processes: FxHashSet<u32>,
    made_up_ids: u32,
    /// One moment, in milliseconds since 1970 and in the timeline's nanoseconds.
    anchor: Option<(u64, u64)>,
}

#[derive(Default)]
struct SamplesHead {
    tid: Option<u32>,
    origin_nanos: Option<u64>,
}

impl Threads {
    pub fn place(&mut self, isolate: &Isolate<'_>) -> Placement {
        let (log, head) = (isolate.file, SamplesHead::of(isolate.samples_head));
        let manifest = isolate.source.recording().map(|recording| &recording.manifest);
        let pid = isolate.pid.unwrap_or_else(|| self.make_up_id());
        let is_main_thread = self.processes.insert(pid);
        let tid = head.tid.unwrap_or_else(|| if is_main_thread { pid } else { self.make_up_id() });

        let run_start = manifest.and_then(|it| it.started_at.zip(it.started_at_monotonic));
        // V8 starts its clock just after it names the log, and the name's time is rounded down.
        let by_name = |anchor| Some(nanos_at(log.opened_at?, anchor) + NANOS_PER_MILLI / 2);
        let known = head.origin_nanos.or_else(|| run_start.and_then(by_name));
        let origin_nanos = known.or_else(|| self.anchor.and_then(by_name)).unwrap_or(0);
        self.anchor = self.anchor.or(log.opened_at.zip(Some(origin_nanos)));
        Placement {
            thread: Thread::new(pid, tid),
            origin_nanos,
            is_on_system_clock: known.is_some(),
        }
    }

    fn make_up_id(&mut self) -> u32 {
        self.made_up_ids += 1;
        FIRST_MADE_UP_ID + self.made_up_ids
    }
}

impl SamplesHead {
    /// A file that cannot be read is reported when its log is.
    fn of(text: &[u8]) -> Self {
        let mut head = Self::default();
        let _ = jitscope_v8log::read(Cursor::new(text.to_vec()), |event| match event {
            Event::ClockOrigin(origin) => head.origin_nanos = Some(origin.monotonic_nanos),
            Event::Tick(tick) => head.tid = head.tid.or(tick.thread),
            Event::Waited(wait) => head.tid = head.tid.or(wait.thread),
            _ => {}
        });
        head
    }
}

fn nanos_at(millis: u64, (anchor_millis, anchor_nanos): (u64, u64)) -> u64 {
    let since = (i128::from(millis) - i128::from(anchor_millis)) * i128::from(NANOS_PER_MILLI);
    (i128::from(anchor_nanos) + since).clamp(0, i64::MAX.into()) as u64
}
