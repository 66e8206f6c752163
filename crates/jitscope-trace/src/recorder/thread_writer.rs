//! The part of a recorder that runs on one of the VM's threads.
//!
//! A span reserves the room for its end when it begins, so it is kept or dropped whole.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::Duration;

use super::hooks::{HOOKED, HookCaller};
use super::pool::Writer;
use super::record::{BUFFERED, HEAD_WORDS, Header, Kind, MAX_BODY_WORDS};
use super::shared::Shared;
use super::ticks::TickSource;
use crate::packed::SiteId;
use crate::{Category, Flags, Handle, Phase, Thread, TraceEvent, Value, codec, packed};

/// Bounds the memory that spans which never end can take. Further ones are dropped.
const MAX_OPEN_SPANS: usize = 1 << 14;
/// Events up to this size are encoded without allocating.
const SCRATCH_BYTES: usize = 4096;

pub(crate) struct ThreadWriter {
    pub(super) shared: Arc<Shared>,
    writer: Writer,
    ticks: TickSource,
    last_serial: Cell<u32>,
    open_spans: Cell<usize>,
    /// The `Begin` events that await their `End`.
    begun: RefCell<Vec<Begun>>,
    scratch: Cell<Vec<u8>>,
    hooks: HookCaller,
}

struct Begun {
    category: &'static Category,
    thread: Option<Thread>,
    span: SpanId,
}

/// The meaning of a recorder's [`Handle`].
#[derive(Clone, Copy)]
struct SpanId {
    serial: u32,
    /// The destinations that took the span's start, and must therefore get its end.
    flags: Flags,
}

impl ThreadWriter {
    pub(super) fn new(shared: Arc<Shared>, writer: Writer) -> Self {
        Self {
            ticks: shared.ticks,
            shared,
            writer,
            last_serial: Cell::new(0),
            open_spans: Cell::new(0),
            begun: RefCell::new(Vec::with_capacity(64)),
            scratch: Cell::new(Vec::with_capacity(SCRATCH_BYTES)),
            hooks: HookCaller::default(),
        }
    }

    /// `flags` must have no hooks in it.
    #[inline]
    pub(crate) fn open_site(&self, site: SiteId, flags: Flags) -> Handle {
        let Some(span) = self.reserve_span(flags, 0) else { return Handle::default() };
        let header = Header::new(Kind::OpenSite, flags, site.0 as usize, span.serial);
        self.put_bare(header, self.ticks.now());
        span.into()
    }

    /// `flags` must have no hooks in it, and `words` is what the values take when packed.
    #[inline]
    pub(crate) fn open_packed(
        &self,
        site: SiteId,
        flags: Flags,
        values: &[Value<'_>],
        words: usize,
    ) -> Handle {
        let Some(span) = self.reserve_span(flags, words) else { return Handle::default() };
        self.writer
            .push([Header::new(Kind::OpenPacked, flags, words, span.serial).0, self.ticks.now()]);
        packed::pack(site, values, |word| self.writer.push([word]));
        self.writer.publish();
        span.into()
    }

    pub(crate) fn add(
        &self,
        category: &'static Category,
        flags: Flags,
        event: &TraceEvent<'_>,
    ) -> Handle {
        if event.is_unfinished() {
            return self.open(flags, event).into();
        }
        match event.phase {
            Phase::Begin => self.begin(category, flags, event),
            Phase::End => self.end(category, event),
            _ => {
                if flags.intersects(BUFFERED) && !self.put(Kind::Event, flags, 0, event) {
                    self.shared.count_dropped(flags);
                }
                self.hooks.call(&self.shared.hooks, flags, event);
            }
        }
        Handle::default()
    }

    #[inline(always)]
    pub(crate) fn complete(&self, handle: Handle, duration: Option<Duration>) {
        let SpanId { serial, flags } = handle.into();
        let duration = duration.map(|it| u64::try_from(it.as_nanos()).unwrap_or(u64::MAX));
        if self.release_reservation(flags) {
            match duration {
                None => self.put_bare(Header::new(Kind::Close, flags, 0, serial), self.ticks.now()),
                Some(nanos) => {
                    self.put_bare(Header::new(Kind::CloseAfter, flags, 0, serial), nanos)
                }
            }
        }
        if flags.intersects(HOOKED) {
            self.hooks.close(&self.shared.hooks, flags, serial, duration, None);
        }
    }

    fn open(&self, mut flags: Flags, event: &TraceEvent<'_>) -> SpanId {
        let serial = self.next_serial();
        if flags.intersects(HOOKED) && self.hooks.open_spans() < MAX_OPEN_SPANS {
            self.hooks.open(&self.shared.hooks, flags, serial, event);
        }
        if flags.intersects(BUFFERED) {
            self.open_spans.set(self.open_spans.get() + 1);
            let fits = self.open_spans.get() <= MAX_OPEN_SPANS;
            if !(fits && self.put(Kind::Open, flags, serial, event)) {
                self.release_reservation(flags);
                self.shared.count_dropped(flags);
                flags = flags & HOOKED;
            }
        }
        SpanId { serial, flags }
    }

    fn begin(&self, category: &'static Category, flags: Flags, event: &TraceEvent<'_>) {
        if self.begun.borrow().len() >= MAX_OPEN_SPANS {
            return self.shared.count_dropped(flags);
        }
        let span = self.open(flags, event);
        self.begun.borrow_mut().push(Begun { category, thread: event.thread, span });
    }

    /// An `End` is ignored if it has no `Begin`, as when its category was switched on between the
    /// two.
    fn end(&self, category: &'static Category, event: &TraceEvent<'_>) {
        let mut begun = self.begun.borrow_mut();
        let is_ended =
            |it: &Begun| std::ptr::eq(it.category, category) && it.thread == event.thread;
        let Some(index) = begun.iter().rposition(is_ended) else { return };
        let SpanId { serial, flags } = begun.remove(index).span;
        drop(begun);

        let has_body = !event.args.is_empty() || event.time_nanos.is_some();
        if self.release_reservation(flags)
            && !(has_body && self.put(Kind::Close, flags, serial, event))
        {
            self.put_bare(Header::new(Kind::Close, flags, 0, serial), self.ticks.now());
        }
        if flags.intersects(HOOKED) {
            self.hooks.close(&self.shared.hooks, flags, serial, None, Some(event));
        }
    }

    /// Makes room for both ends of a span, or counts it as dropped.
    #[inline]
    fn reserve_span(&self, flags: Flags, body_words: usize) -> Option<SpanId> {
        let is_allowed = self.open_spans.get() < MAX_OPEN_SPANS && body_words <= MAX_BODY_WORDS;
        if !is_allowed || !self.has_room(2 * HEAD_WORDS + body_words) {
            self.shared.count_dropped(flags);
            return None;
        }
        self.open_spans.set(self.open_spans.get() + 1);
        Some(SpanId { serial: self.next_serial(), flags })
    }

    /// Returns whether the span had a reservation, whose room is now there to use.
    #[inline]
    fn release_reservation(&self, flags: Flags) -> bool {
        let reserved = flags.intersects(BUFFERED) && self.open_spans.get() > 0;
        self.open_spans.set(self.open_spans.get() - usize::from(reserved));
        reserved
    }

    #[inline]
    fn next_serial(&self) -> u32 {
        self.last_serial.set(self.last_serial.get().wrapping_add(1));
        self.last_serial.get()
    }

    #[inline]
    fn has_room(&self, words: usize) -> bool {
        let needed = words + self.open_spans.get() * HEAD_WORDS;
        self.writer.room() >= needed || self.grow_to(needed)
    }

    #[cold]
    #[inline(never)]
    fn grow_to(&self, words: usize) -> bool {
        let before = self.writer.room();
        let grown = self.writer.grow_to(words);
        self.shared.add_backlog(self.writer.room().max(words) - before);
        grown
    }

    #[inline]
    fn put_bare(&self, header: Header, time: u64) {
        self.writer.push([header.0, time]);
        self.writer.publish();
    }

    fn put(&self, kind: Kind, flags: Flags, serial: u32, event: &TraceEvent<'_>) -> bool {
        let mut body = self.scratch.take();
        codec::encode(event, &mut body);
        body.extend_from_slice(&[0; 7]);
        let (words, _padding) = body.as_chunks();
        let fits = words.len() <= MAX_BODY_WORDS && self.has_room(HEAD_WORDS + words.len());
        if fits {
            self.writer.push([Header::new(kind, flags, words.len(), serial).0, self.ticks.now()]);
            words.iter().for_each(|&word| self.writer.push([u64::from_ne_bytes(word)]));
            self.writer.publish();
        }
        body.clear();
        body.shrink_to(SCRATCH_BYTES);
        self.scratch.set(body);
        fits
    }
}

impl From<SpanId> for Handle {
    #[inline]
    fn from(span: SpanId) -> Self {
        Self(u64::from(span.serial) << 32 | u64::from(span.flags.bits()))
    }
}

impl From<Handle> for SpanId {
    #[inline]
    fn from(handle: Handle) -> Self {
        Self { serial: (handle.0 >> 32) as u32, flags: Flags::from_bits(handle.0 as u8) }
    }
}
