//! The spans of a trace: added up by name, and the longest of them one by one.

use std::cmp::Reverse;
use std::time::Duration;

use jitscope::trace::{Phase, Thread, TraceEvent, Value};
use rustc_hash::FxHashMap;

use crate::analyzer::TimeRange;

/// How many spans are kept one by one.
pub const MAX_SPANS: usize = 20_000;

/// What [`SpanCollector`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Spans {
    /// Every kind of span.
    pub kinds: Vec<SpanKind>,
    /// The name of each thread.
    pub threads: Vec<String>,
    /// The longest [`MAX_SPANS`], longest first.
    pub longest: Vec<Span>,
    /// How many began and never ended, or ended and never began.
    pub unmatched: u64,
}

/// All spans of one name and category.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SpanKind {
    /// Their name.
    pub name: String,
    /// Their category.
    pub category: String,
    /// How many.
    pub count: u64,
    /// The sum of their lengths.
    pub total: Duration,
    /// The greatest length.
    pub longest: Duration,
}

/// One span.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Span {
    /// An index into `kinds`.
    pub kind: usize,
    /// An index into `threads`.
    pub thread: usize,
    /// From the start of the run.
    pub start: Duration,
    /// Its length.
    pub duration: Duration,
}

/// Takes trace events, with those of each thread in order.
#[derive(Default)]
pub struct SpanCollector {
    range: TimeRange,
    spans: Spans,
    kinds: FxHashMap<(String, String), usize>,
    threads: FxHashMap<Thread, usize>,
    open: FxHashMap<Pairing, Vec<Span>>,
}

/// What a span's two ends have in common.
#[derive(PartialEq, Eq, Hash)]
enum Pairing {
    Thread(usize),
    Id { pid: u32, kind: usize, id: Option<u64> },
}

impl SpanCollector {
    /// A collector that keeps only the part of each span that lies in `range`.
    pub fn within(range: TimeRange) -> Self {
        Self { range, ..Self::default() }
    }

    /// Takes the next event. The run started at `origin_nanos` on its clock.
    pub fn add(&mut self, event: &TraceEvent<'_>, origin_nanos: u64) {
        let Some(id) = event.thread else { return };
        let thread = *self.threads.entry(id).or_insert_with(|| {
            self.spans.threads.push(format!("thread {} of process {}", id.tid, id.pid));
            self.spans.threads.len() - 1
        });
        let start =
            Duration::from_nanos(event.time_nanos.unwrap_or(0).saturating_sub(origin_nanos));
        let duration = Duration::from_nanos(event.duration_nanos.unwrap_or(0));
        let mut span = || Span { kind: self.kind_of(event), thread, start, duration };
        let by_id = |kind| Pairing::Id { pid: id.pid, kind, id: event.id };
        match event.phase {
            Phase::Complete => {
                let span = span();
                self.keep(span)
            }
            Phase::Begin => {
                let span = span();
                self.open.entry(Pairing::Thread(thread)).or_default().push(span)
            }
            Phase::AsyncBegin => {
                let span = span();
                self.open.entry(by_id(span.kind)).or_default().push(span)
            }
            Phase::End => self.close(&Pairing::Thread(thread), start),
            Phase::AsyncEnd => {
                let pairing = by_id(span().kind);
                self.close(&pairing, start)
            }
            Phase::Metadata if event.name == "thread_name" => {
                if let Some(Value::Str(name)) = event.args.first().map(|arg| &arg.value) {
                    self.spans.threads[thread] = format!("{name} of process {}", id.pid);
                }
            }
            _ => {}
        }
    }

    /// Ends the collection.
    pub fn finish(mut self) -> Spans {
        self.drop_shortest();
        self.spans.unmatched += self.open.values().map(|open| open.len() as u64).sum::<u64>();
        self.spans
    }

    fn kind_of(&mut self, event: &TraceEvent<'_>) -> usize {
        let key = (event.name.to_owned(), event.category.to_owned());
        *self.kinds.entry(key).or_insert_with_key(|key| {
            let (name, category) = key.clone();
            self.spans.kinds.push(SpanKind { name, category, ..SpanKind::default() });
            self.spans.kinds.len() - 1
        })
    }

    fn close(&mut self, pairing: &Pairing, end: Duration) {
        let Some(open) = self.open.get_mut(pairing) else { return self.spans.unmatched += 1 };
        let span = open.pop().expect("an empty list is removed");
        if open.is_empty() {
            self.open.remove(pairing);
        }
        self.keep(Span { duration: end.saturating_sub(span.start), ..span });
    }

    fn keep(&mut self, span: Span) {
        let start = span.start.max(self.range.from.unwrap_or_default());
        let end =
            span.start.saturating_add(span.duration).min(self.range.to.unwrap_or(Duration::MAX));
        let Some(duration) = end.checked_sub(start) else { return };
        let span = Span { start, duration, ..span };
        let kind = &mut self.spans.kinds[span.kind];
        kind.count += 1;
        kind.total = kind.total.saturating_add(span.duration);
        kind.longest = kind.longest.max(span.duration);
        self.spans.longest.push(span);
        if self.spans.longest.len() == 2 * MAX_SPANS {
            self.drop_shortest();
        }
    }

    fn drop_shortest(&mut self) {
        self.spans.longest.sort_by_key(|span| Reverse(span.duration));
        self.spans.longest.truncate(MAX_SPANS);
    }
}
